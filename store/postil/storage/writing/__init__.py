"""Writing tokens, values, lexicons and documents, inside a transaction."""
