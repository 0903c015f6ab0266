"""Finding mistakes, correcting them, and taking corrections back."""
