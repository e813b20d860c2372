"""Reads handwritten answer sheets."""
