"""Hits as lines: their text, their order, and the steps that narrow them."""
