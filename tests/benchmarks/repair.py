"""Repairing shattered text, beside wordninja and symspellpy."""

import random
import re
from functools import partial
from importlib.resources import files
from itertools import accumulate

from postil.text.repair.rebuilding import repair
from tests.benchmarks.harness import SHARED, duration, heading, line, median, once, verdict

# Measured on the shattered paper: how many of its lines have each length from 1, and how many of
# its spaces survive, always inside a line. Every other word ends where a line does.
LINE_LENGTHS = (13270, 4222, 1001, 471, 156, 54, 17, 9, 2, 1)
SURVIVING_SPACES = 0.02
# Word ends cut pieces short, so longer ones are drawn more often to leave the lengths above.
WEIGHTS = [count * 1.27**size for size, count in enumerate(LINE_LENGTHS)]


def shatter(text, seed=1):
    """Break each line of a text as the paper is broken, and put blank lines between them."""
    rng = random.Random(seed)
    paragraphs = []
    for paragraph in filter(str.strip, text.split("\n")):
        parts = []
        for word in paragraph.split():
            while word:
                size = rng.choices(range(1, len(WEIGHTS) + 1), WEIGHTS)[0]
                parts += [word[:size], "\n"]
                word = word[size:]
            if rng.random() < SURVIVING_SPACES:
                parts[-1] = " "
        paragraphs.append("".join(parts[:-1]))
    return "\n\n".join(paragraphs)


def word_f1(found, right):
    """A word is what lies between spaces, with its punctuation. Both its ends must be right."""
    ours, theirs = (_spans(text.split()) for text in (found, right))
    return 200 * len(ours & theirs) / (len(ours) + len(theirs))


def bare_f1(found, right):
    """The same over letters and digits alone, since the peers drop or misplace punctuation."""
    return word_f1(*(re.sub(r"[^a-zA-Z0-9]", " ", re.sub("['’]", "", t)) for t in (found, right)))


def _spans(words):
    ends = list(accumulate(map(len, words)))
    return set(zip([0, *ends], ends, strict=False))


def passage(text, like):
    """The part of a text that has the characters of another, however it is spaced."""
    return re.search(r"\s*".join(map(re.escape, "".join(like.split()))), text)[0]


def sentences(path):
    """A treebank's sentences, a paragraph a line."""
    pattern = r"^# (?:text = (.*)|new(?:par|doc).*)$"
    found = re.findall(pattern, path.read_text("utf-8"), re.MULTILINE)
    return " ".join(sentence or "\n" for sentence in found)


def halves(path):
    text = path.read_text("utf-8-sig")
    middle = text.index("\n", len(text) // 2)
    return text[:middle], text[middle:]


def _peers():
    import wordninja
    from symspellpy import SymSpell

    # No edits are allowed: it is symspellpy's fastest setting, and keeps the characters.
    spell = SymSpell(max_dictionary_edit_distance=0)
    spell.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)

    def by_runs(split, text):
        """Give a peer each run of letters, its best case, with the surviving spaces."""
        joined = text.replace("\n\n", " ").replace("\n", "")
        return re.sub(r"[a-zA-Z]+(?:'[a-z]+)?", lambda run: f" {split(run[0])} ", joined)

    return (
        partial(by_runs, lambda run: " ".join(wordninja.split(run))),
        partial(by_runs, lambda run: spell.word_segmentation(run.lower()).segmented_string),
    )


def _timed(work, text):
    results = []
    seconds = median(lambda: results.append(work(text)))
    return results[0], seconds


def _bare_passage(found, right):
    """The part of a result that has the letters and digits of the right answer."""
    letters = re.sub(r"[^a-zA-Z0-9]", "", right)
    return re.search(r"[\W_]*".join(letters), found, re.IGNORECASE)[0]


def run(workload):
    if not SHARED.exists():
        print("\nRepair is not measured: the public test data is not beside the checkout.")
        return
    paper = (SHARED / "papers/telkomnika-18878.txt").read_text("utf-8")
    abstract = (SHARED / "oracle/telkomnika-abstract.txt").read_text("utf-8")
    novel = halves(SHARED / "data/text/Doyle_Hound_1902.txt")[1]
    web = sentences(SHARED / "data/conllu/en_ewt-ud-test.conllu")
    first = once(lambda: repair(paper))
    methods = (lambda text: repair(text).text, *_peers())

    columns = ("Postil", "wordninja", "symspellpy", "Postil, with punctuation", "F1 target")
    heading("Repair: F1 of bare words, and time", "Text", *columns, "Time target")
    for name, text, right, target in (
        ("The paper, scored on its abstract", paper, abstract, 99),
        ("The novel's second half", shatter(novel), novel, 97),
        ("EWT test", shatter(web), web, 97),
    ):
        found, times = zip(*(_timed(method, text) for method in methods), strict=True)
        strict = word_f1(passage(found[0], right) if text is paper else found[0], right)
        if text is paper:
            found = [_bare_passage(one, right) for one in found]
        scores = [bare_f1(one, right) for one in found]
        cells = [f"{f1:.1f} in {duration(time)}" for f1, time in zip(scores, times, strict=True)]
        pace = verdict("symspellpy's", times[0] <= 1.1 * times[2])
        line(name, *cells, f"{strict:.1f}", verdict(target, strict >= target), pace)

    heading("Repair: growth", "Text", "Characters", "Time", "Per 1,000 characters")

    def row(name, text, seconds):
        line(name, f"{len(text):,}", duration(seconds), duration(seconds / len(text) * 1000))

    row("The paper, loading the word lists", paper, first)
    for copies in (1, 2, 4, 8, 16):
        text = "\n".join([paper] * copies)
        row(f"The paper x {copies}", text, once(partial(repair, text)))
    row("Ordinary text", novel * 60, median(partial(repair, novel * 60)))
