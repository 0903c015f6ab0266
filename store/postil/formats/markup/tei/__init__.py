"""TEI, with or without tokens."""
