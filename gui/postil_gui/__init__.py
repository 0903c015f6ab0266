"""The Postil window."""
