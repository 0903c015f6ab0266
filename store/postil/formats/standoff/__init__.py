"""Formats that give annotation by offsets into a text."""
