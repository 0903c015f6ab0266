"""From a corpus to files."""
