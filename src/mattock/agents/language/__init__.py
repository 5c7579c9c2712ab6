"""Agents that a language model directs: Voyager, and one that sets the declarative planner its goals."""
