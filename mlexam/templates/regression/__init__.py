"""Families on regression."""
