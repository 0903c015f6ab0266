"""The tree of corpora, documents and sentences."""
