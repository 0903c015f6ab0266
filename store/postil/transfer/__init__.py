"""Importing files into a corpus, and exporting it."""
