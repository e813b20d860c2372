"""Exact numbers, answer kinds, the step graph, and the document and figure model."""
