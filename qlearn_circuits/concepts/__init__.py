"""Concept classes: each one's rule and geometry, and the tasks that can be set on it."""
