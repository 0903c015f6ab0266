"""Rebuilding text that PDF extraction has shattered into a letter or two a line."""

from postil.text.repair.rebuilding import Repair, repair

__all__ = ["Repair", "repair"]
