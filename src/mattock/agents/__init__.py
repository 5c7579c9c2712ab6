"""Agents that reason instead of learning."""
