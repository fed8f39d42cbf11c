"""Proved upper bounds on the success of every learner with a given number of queries."""
