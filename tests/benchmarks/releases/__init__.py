"""Timing this version beside an earlier release, on the same tasks in one run."""
