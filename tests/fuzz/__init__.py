"""Fuzzers, run by hand. Hypothesis damages sound inputs, and shrinks those that fail."""
