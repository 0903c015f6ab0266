"""Corrections that travel between two copies of a corpus."""
