"""Checks of tags and lemmas."""
