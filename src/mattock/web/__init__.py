"""Frames out and input in: the pages for playing and replaying, and the client for other programs."""
