"""Minecraft's commands, as `World.command` runs them.

Each command is a function that reads its words, checks everything without touching the world, and returns
the change to make. So one that fails has changed nothing.
"""

from mattock.world.commands.dispatch import run_command as run_command
