"""Scenarios, and the Gymnasium faces that all of them get."""
