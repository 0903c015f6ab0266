"""Checks of the text itself, and of how it was split."""
