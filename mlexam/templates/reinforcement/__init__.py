"""Families on reinforcement learning."""
