"""Verticals, as Corpus Workbench and Sketch Engine read them."""
