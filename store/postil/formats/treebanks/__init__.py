"""Formats that hold syntax."""
