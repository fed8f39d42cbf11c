"""How gates are built: sketches, cost models, adders, counters and Fourier transforms."""
