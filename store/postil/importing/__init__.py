"""From files to documents in a corpus."""
