"""Tables and JSON with a text, or a list of tokens, in each row or record."""
