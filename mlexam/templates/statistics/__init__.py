"""Families on descriptive statistics."""
