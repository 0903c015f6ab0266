"""Passing corrections between copies of a corpus."""
