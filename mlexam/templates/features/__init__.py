"""Families on features."""
