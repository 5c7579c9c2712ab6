"""Bots whose code is not trusted: they get plain data, give plain data, and run only in the sandbox."""
