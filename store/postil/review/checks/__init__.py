"""One module a kind of fault. Each has `check(evidence)`, which yields tables of findings."""
