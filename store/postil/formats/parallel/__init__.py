"""Texts with their translations, aligned segment by segment."""
