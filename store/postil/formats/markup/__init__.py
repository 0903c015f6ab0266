"""Formats that mark regions with tags."""
