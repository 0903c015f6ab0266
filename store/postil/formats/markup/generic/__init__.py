"""XML in a vocabulary that Postil does not know."""
