"""Token tables: a row a token, under a header."""
