"""Finding likely mistakes."""
