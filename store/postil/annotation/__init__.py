"""The annotation that stored columns stand for: single features, and relations between tokens."""
