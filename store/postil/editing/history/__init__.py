"""The changes that have been made to a corpus: how each is stored, read and taken back."""
