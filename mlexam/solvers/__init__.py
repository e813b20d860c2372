"""Exact mathematics, one module per method: no I/O, wording or randomness."""
