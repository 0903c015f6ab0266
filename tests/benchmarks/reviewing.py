"""Corrections, undo and the check on the large corpus; and the tag findings against cleanlab."""

import random
import shutil
from importlib.util import find_spec

import numpy as np

import postil
from tests.benchmarks.harness import (
    SHARED,
    duration,
    heading,
    imported,
    line,
    median,
    once,
    verdict,
)

ORACLE = SHARED / "oracle"


def run(workload):
    heading("Reviewing", "Task", "Time", "Target")
    rng = random.Random(workload.seed)

    def show(task, taken, limit=None):
        line(task, duration(taken), verdict(duration(limit), taken <= limit) if limit else "")

    with postil.open(shutil.copy(workload.corpus, workload.folder / "edited.postil")) as corpus:
        corpus.warm()

        def anywhere():
            return rng.randrange(1, len(corpus))

        found = []
        show("The whole check", once(lambda: found.append(corpus.findings())), 10)
        glued = found[0].filter(action="split token")[:5000]
        show(f"Accept {len(glued):,} splits", once(lambda: corpus.accept(glued)))
        corpus.export_patch(patch := workload.folder / "splits.jsonl")
        corpus.undo()
        with postil.open(shutil.copy(workload.corpus, workload.folder / "patched.postil")) as copy:
            copy.warm()
            show("Apply them as a patch", once(lambda: copy.apply_patch(patch)))
        corpus.warm()
        show("Correct one tag", median(lambda: corpus.edit(anywhere(), pos="INTJ"), 15), 0.05)
        show(
            "Correct one word to a new one",
            median(lambda: corpus.edit(anywhere(), word=f"w{anywhere()}"), 15),
            0.05,
        )
        show("Undo one", median(corpus.undo, 9))
        show(
            "Correct a tag, then search for it",
            median(lambda: (corpus.edit(anywhere(), pos="X"), corpus.search('[pos="X"]')), 9),
        )
        positions = corpus.search('[pos="NOUN"]').sample(100_000).starts
        show("100,000 corrections", once(lambda: corpus.edit(positions, pos="PROPN")), 2)
        show("Undo them", once(corpus.undo))
        show("Split a token", median(lambda: corpus.split_token(anywhere(), "the end"), 9))
    if ORACLE.exists():
        accuracy(workload)


def accuracy(workload):
    gold = np.array((ORACLE / "ewt-gold-tags.txt").read_text().split())
    heading(
        "Tag findings on EWT",
        "Finder",
        "Wrong in 100",
        "In 1,000",
        "Suggestion right in 100",
        "In 1,000",
        "Time",
    )
    with postil.open(
        imported(workload.folder / "ewt.postil", ORACLE / "ewt-machine-tagged.tsv")
    ) as corpus:
        tokens = corpus.tokens()
        tags = tokens["pos"].to_numpy()

        def show(name, positions, suggestions, taken):
            wrong, right = tags[positions] != gold[positions], suggestions == gold[positions]
            line(
                name,
                *(each[:n].sum() for each in (wrong, right) for n in (100, 1000)),
                duration(taken),
            )

        found = corpus.findings().filter(attribute="pos")
        show(
            "Postil, with all its other checks",
            found["position"].to_numpy(),
            found["suggestion"].to_numpy(),
            median(corpus.findings),
        )
    if find_spec("cleanlab"):
        results = []
        taken = once(lambda: results.extend(with_cleanlab(tokens["word"].to_list(), tags)))
        show("cleanlab over logistic regression", *results, taken)


def with_cleanlab(words, tags):
    from cleanlab.rank import get_label_quality_scores
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    around = zip(["", *words], words, [*words[1:], ""], strict=False)
    features = [
        {
            "word": w.lower(),
            "end": w[-3:],
            "title": w.istitle(),
            "before": a.lower(),
            "after": b.lower(),
        }
        for a, w, b in around
    ]
    names, labels = np.unique(tags, return_inverse=True)
    table = DictVectorizer().fit_transform(features)
    chances = cross_val_predict(
        LogisticRegression(max_iter=200), table, labels, cv=5, method="predict_proba"
    )
    order = np.argsort(get_label_quality_scores(labels, chances))
    return order, names[chances.argmax(axis=1)][order]
