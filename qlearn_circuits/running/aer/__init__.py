"""Simulations on Aer, with and without noise."""
