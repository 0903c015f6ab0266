"""TEI with `<w>` and `<pc>` tokens."""
