"""Sizes and spacing on paper, decided once so that both engines print the same pages without measuring."""
