"""Recognising a text that has one sentence on each line, as against verse or wrapped prose."""

import re
from itertools import accumulate, pairwise
from statistics import fmean, quantiles

_STOP = re.compile(r"""[.!?…。！？؟।॥։።۔]\s?["'”’“»«」』)\]]*$""")
_PAUSES = tuple(",;，、；،-—")
_FEWEST_LINES, _FEWEST_WITHOUT_STOPS, _SAMPLE = 5, 20, 1000


def sentence_ends(text: str) -> list[int]:
    """The ends of such a text's lines, counted in characters that are not white space."""
    if text.count("\n") < _FEWEST_LINES:
        return []
    lines = [line.strip() for line in text.split("\n")]
    # The last line of a paragraph ends a sentence in any text, so it shows nothing.
    pairs = [pair for pair in pairwise(lines) if all(pair)]
    if len(pairs) < _FEWEST_LINES:
        return []
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    stops = fmean(bool(_STOP.search(line[-6:])) for line, _ in sample)
    pauses = fmean(line.endswith(_PAUSES) for line, _ in sample)
    running_on = fmean(_runs_on(*pair) for pair in sample)
    is_bare = stops + pauses <= 0.02
    if not (stops >= 0.5 and running_on <= 0.1):
        is_long = len(pairs) >= max(_FEWEST_WITHOUT_STOPS, 0.9 * len(lines))
        if not (is_long and (is_bare or running_on <= 0.02) and _is_ragged(sample)):
            return []
    ends = accumulate(sum(map(len, line.split())) for line in lines)
    return [
        end
        for end, pair in zip(ends, pairwise(lines), strict=False)
        if all(pair) and (is_bare or not _runs_on(*pair))
    ]


def _runs_on(line: str, following: str) -> bool:
    return line.endswith(_PAUSES) or (following[0].islower() and not _STOP.search(line[-6:]))


def _is_ragged(pairs: list[tuple[str, str]]) -> bool:
    """Whether most lines end where the next word would have fitted."""
    width = quantiles((len(line) for line, _ in pairs), n=10)[-1]
    full = fmean(len(a) + len(b.split(None, 1)[0][:12]) >= 0.85 * width for a, b in pairs)
    return width >= 12 and full < 0.6
