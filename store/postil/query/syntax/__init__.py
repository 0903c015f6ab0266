"""From what a user types to one syntax tree. Nothing here reads a corpus."""
