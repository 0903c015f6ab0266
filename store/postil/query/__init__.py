"""Finding tokens: grammar, then tree, then executor, then matches."""
