"""Edits, their history, and the rules that keep annotation well formed."""
