"""Proof that a corpus stored by the released version shows the same once it is upgraded."""
