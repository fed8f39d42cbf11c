"""The search for the best learner: for any table, and for any class with a shift symmetry."""
