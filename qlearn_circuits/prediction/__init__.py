"""What a device should give, and the plan that is best on it."""
