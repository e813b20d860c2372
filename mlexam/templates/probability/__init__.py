"""Families on probability."""
