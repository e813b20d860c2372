"""Families on clustering and patterns."""
