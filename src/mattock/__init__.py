"""Voxel worlds for agent research, in Python."""
