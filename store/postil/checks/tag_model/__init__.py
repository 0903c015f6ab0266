"""Likely tagging mistakes, found from the corpus's own statistics.

A log-linear model predicts each token's tag from the rest of the corpus. Its factors come from the
word (`words`) and from its neighbours (`contexts`), and `weights` fits how much each one counts.
`candidates` picks the tokens that are worth the full model, and `ranking` scores them.
"""
