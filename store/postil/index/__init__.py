"""Finding values in a lexicon, and their positions in the corpus."""
