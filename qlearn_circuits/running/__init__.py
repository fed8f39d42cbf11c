"""Run a learner on any kind of backend, and read the result."""
