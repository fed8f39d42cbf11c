"""Oracles, classical queries and confirmation."""
