import random
import zlib

import numpy as np
import pytest

from postil.exchange.patches.fingerprints import SKETCH_SIZE, sketches
from tests.corpora import table_of


def sketch_of(words):
    hashes = [zlib.crc32(word.encode()) for word in words]
    pairs = zip([0, *hashes], hashes, strict=False)
    return sorted({(a * 0x9E3779B1 + b) * 0x85EBCA6B % 2**32 for a, b in pairs})[:SKETCH_SIZE]


@pytest.mark.parametrize("is_warm", [False, True])
def test_a_sketch_has_the_least_hashes_of_the_pairs_of_words(corpus, write, is_warm):
    rng = random.Random(1)
    sizes = [(1, 1), (40, 40), (1500, 3), (1500, 12), (900, 500)]
    texts = [[f"w{rng.randrange(kinds)}" for _ in range(length)] for length, kinds in sizes]
    rows = [
        (f"d{number}", 1, tid, word, word, "X")
        for number, words in enumerate(texts)
        for tid, word in enumerate(words, 1)
    ]
    corpus.import_files([write("in.tsv", table_of(rows))])
    if is_warm:
        corpus.warm()
    assert sketches(corpus.file.snapshot(), np.arange(len(texts))) == list(map(sketch_of, texts))
