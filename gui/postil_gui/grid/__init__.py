"""The token grid and its filters."""
