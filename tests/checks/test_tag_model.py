import random
import tracemalloc
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from postil.checks.tag_model import ranking, tokens
from postil.checks.tag_model.ranking import find_unlikely_tags
from postil.checks.tag_model.tokens import TaggedText
from postil.errors import Cancelled
from postil.progress import Progress


def column(values, unused=()):
    ids = {value: at for at, value in enumerate(dict.fromkeys(["", *unused, *values]))}
    array = np.array([ids[value] for value in values], np.min_scalar_type(len(ids) - 1))
    array.flags.writeable = False
    return array, pl.Series(list(ids))


def text_of(sentences):
    """Each sentence is a string of `word/TAG` or `word/TAG/lemma`."""
    split = [sentence.split() for sentence in sentences]
    rows = [[*token.split("/"), ""] for sentence in split for token in sentence]
    columns = [column([row[at] for row in rows], ["unused"]) for at in range(3)]
    starts = np.cumsum([0, *map(len, split)])[:-1]
    return TaggedText(*(ids for ids, _ in columns), *(values for _, values in columns), starts)


def findings(text, limit=1000):
    """The word, its tag and the suggested one."""
    found = find_unlikely_tags(text, limit, Progress())
    words = text.word_values.gather(text.words[found["position"].to_numpy()])
    tags = text.tag_values.gather(text.tags[found["position"].to_numpy()])
    return list(zip(words, tags, text.tag_values.gather(found["better"].to_numpy()), strict=True))


def noisy(tags, sentences=1500):
    """Words in either case, mostly with a tag of their own, sometimes another or none."""
    rng = random.Random(tags)

    def token():
        word = rng.randrange(tags * 2)
        tag = rng.choices([f"T{word % tags}", f"T{rng.randrange(tags)}", ""], [90, 5, 5])[0]
        return f"{rng.choice('éÉ')}{word}/{tag}/{rng.choice(['', word // 2])}"

    return text_of(" ".join(token() for _ in range(rng.randint(1, 12))) for _ in range(sentences))


CLEAN = [
    f"the/DET {noun}/NOUN {verb}/VERB ./PUNCT"
    for noun in ("cat", "dog", "bird", "fish")
    for verb in ("sleeps", "eats", "runs")
] * 3


def test_mistakes_added_to_an_ambiguous_text_come_first():
    rng = random.Random(0)
    either, nouns = ["walks", "plans", "talks", "runs"], ["dogs", "cats", "birds", "maps", "ships"]
    sentences = [
        f"the/DET {rng.choice(['old/ADJ', 'red/ADJ', ''])} {rng.choice(nouns + either)}/NOUN "
        f"{rng.choice(['sleep', 'eat', *either])}/VERB {rng.choice(['here/ADV', ''])} ./PUNCT"
        for _ in range(600)
    ]
    right = text_of(sentences)
    slips = rng.sample(range(len(right.tags)), 60)
    tags, used = right.tags.copy(), set(right.tags.tolist())
    tags[slips] = [rng.choice(sorted(used - {tags[at]})) for at in slips]
    found = find_unlikely_tags(replace(right, tags=tags), 60, Progress())
    assert len(set(found["position"].to_list()) & set(slips)) >= 54
    assert (found["better"].to_numpy() == right.tags[found["position"].to_numpy()]).sum() >= 50


def test_one_slip_is_found_with_its_evidence():
    text = text_of([*CLEAN, "the/DET Dog/VERB eats/VERB ./PUNCT"])
    found = find_unlikely_tags(text, 10, Progress())
    assert findings(text) == [("Dog", "VERB", "NOUN")]
    assert found["others", "agreeing", "places", "alike"].rows() == [(9, 9, 36, 36)]


def test_a_second_use_that_fits_its_context_ranks_below_a_slip():
    text = text_of(
        [*CLEAN, "the/DET cat/NOUN fish/VERB ./PUNCT", "the/DET dog/VERB eats/VERB ./PUNCT"]
    )
    assert findings(text)[0] == ("dog", "VERB", "NOUN")


@pytest.mark.parametrize("tags", [2, 12, 254, 255, 1200])
def test_the_counts_are_exact(tags, monkeypatch):
    monkeypatch.setattr(tokens, "_PIECE", 1000)
    text = noisy(tags)
    found = find_unlikely_tags(text, 200, Progress())
    words = [word.lower() for word in text.word_values.gather(text.words)]
    own, edges = text.tags.tolist(), {*text.sentence_starts.tolist(), len(words)}
    frames = [
        (None if at in edges else own[at - 1], None if at + 1 in edges else own[at + 1])
        for at in range(len(own))
    ]
    pairs = list(zip(found["position"].to_list(), found["better"].to_list(), strict=True))
    assert len(set(found["position"].to_list())) == 200
    assert all(own[at] != 0 and tag not in (0, own[at]) for at, tag in pairs)
    assert found["score"].to_list() == sorted(
        found["score"].to_numpy().clip(0, 1).tolist(), reverse=True
    )
    for keys, uses, agreeing in (
        (words, found["others"].to_numpy(), found["agreeing"].to_numpy()),
        (frames, found["places"].to_numpy(), found["alike"].to_numpy()),
    ):
        totals, together = Counter(keys), Counter(zip(keys, own, strict=True))
        assert uses.tolist() == [totals[keys[at]] - 1 for at, _ in pairs]
        assert agreeing.tolist() == [together[keys[at], tag] for at, tag in pairs]


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [(tokens, "_DENSE_CELLS", 0), (tokens, "_PIECE", 777), (ranking, "_CANDIDATE_CELLS", 0)],
)
def test_the_ways_of_saving_work_keep_the_findings(module, name, value, monkeypatch):
    text = noisy(12)
    expected = find_unlikely_tags(text, 200, Progress())
    monkeypatch.setattr(module, name, value)
    found = find_unlikely_tags(text, 200, Progress())
    assert found["position"].to_list() == expected["position"].to_list()
    assert found["score"].to_numpy() == pytest.approx(expected["score"].to_numpy(), abs=1e-4)


def test_thousands_of_tags_take_little_memory():
    text = noisy(3000, sentences=8000)
    tracemalloc.start()
    try:
        found = findings(text, 100)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 150_000_000
    assert sum(suggested == f"T{int(word[1:]) % 3000}" for word, _, suggested in found) >= 95


@pytest.mark.parametrize(
    "sentences",
    [[], ["a/X"], ["a/X b/X", "a/X"], ["a/ b/"], ["a/X a/ a/X"], CLEAN, [*CLEAN, "the/ cat/NOUN"]],
    ids=["empty", "one token", "one tag", "no tags", "one tag or none", "clean", "untagged"],
)
def test_nothing_to_find(sentences):
    found = find_unlikely_tags(text_of(sentences), 10, Progress())
    assert found.shape == (0, 7)


@pytest.mark.parametrize("sentences", [["a/X a/Y"], ["/X", "/Y", "/X"], ["A/X", "b/Y c/"]])
def test_tiny_texts_give_sound_scores(sentences):
    scores = find_unlikely_tags(text_of(sentences), 10, Progress())["score"].to_numpy()
    assert ((scores > 0) & (scores < 0.8)).all()


def test_the_limit_only_cuts_the_list():
    text = noisy(12)
    everything = findings(text, 10**9)
    assert len(everything) > 300
    for limit in (0, 1, 50):
        assert findings(text, limit) == everything[:limit]


def test_a_lemma_speaks_for_a_word_seen_once():
    verbs = [f"{verb}/VERB/go" for verb in ("go", "goes", "gone", "going")]
    nouns = [f"{noun}/NOUN/{noun}" for noun in ("cat", "dog", "bird", "fish", "mouse")]
    text = text_of([*verbs, *nouns] * 3 + ["went/NOUN/go"])
    assert findings(text) == [("went", "NOUN", "VERB")]
    assert findings(replace(text, lemmas=np.zeros_like(text.lemmas))) == []


def test_progress_rises_and_can_be_cancelled():
    text, seen = noisy(12), []
    find_unlikely_tags(text, 10, Progress(seen.append))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)
    progress = Progress(lambda done: progress.cancel() if done > 0.5 else None)
    with pytest.raises(Cancelled):
        find_unlikely_tags(text, 10, progress)
