"""Giving tokens their lemmas and tags."""
