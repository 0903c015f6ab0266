"""What each column of the statistics is called, and what it means."""

TITLES = {
    "count": ("count", "How many times it occurs. Click a row to see them all."),
    "per_million": (
        "per million",
        "The count for every million tokens, so that sizes can be compared.",
    ),
    "all_hits": ("all hits", "The hits that the sample was drawn from. The rate is theirs."),
    "documents": ("documents", "How many documents it occurs in."),
    "dp": (
        "DP",
        "Deviation of proportions: 0 is spread like the text itself, near 1 is all in one place.",
    ),
    "dp_norm": ("DP norm", "DP, stretched so that the most uneven spread possible is 1."),
    "juilland_d": (
        "Juilland's D",
        "1 is perfectly even over the documents; 0 is all in one of them.",
    ),
    "log_dice": (
        "logDice",
        "How strongly they go together, in a corpus of any size. 14 is always; 7 is notable.",
    ),
    "mi": ("MI", "How many doublings more often than chance. It favours rare words."),
    "mi3": ("MI3", "MI with the count cubed, which gives frequent words more weight."),
    "t": ("t", "How sure it is that they meet more than by chance. It favours frequent words."),
    "log_likelihood": (
        "log-likelihood",
        "How sure the difference is: above 15.13, p < 0.0001. Negative means rarer here.",
    ),
    "log_ratio": ("log ratio", "How large the difference is: each 1 is twice as frequent."),
    "simple_maths": ("simple maths", "The rate here over the rate there, with 1 added to each."),
    "expected": ("expected", "The count that chance would give."),
    "frequency": ("in all", "Its count in the whole scope."),
    "reference_count": ("count there", "Its count in what this is compared with."),
    "reference_per_million": ("rate there", "Its count per million in what this is compared with."),
    "mattr": ("MATTR", "Lexical diversity: the mean share of different items in every run of 100."),
    "types": ("types", "How many different items."),
    "tokens": ("tokens", "All tokens, before anything is left out."),
    "ngram": ("n-gram", ""),
}
