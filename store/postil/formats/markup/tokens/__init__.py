"""XML in which each token is an element."""
