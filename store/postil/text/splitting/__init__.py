"""Splitting text into words and sentences."""
