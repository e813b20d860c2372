"""Families on evaluation."""
