"""Formats that have a token a row, and what they share."""
