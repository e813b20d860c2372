"""Families on classifiers."""
