"""Rebuilding text that PDF extraction has shattered into a letter or two a line."""
