import numpy as np
import polars as pl

from postil.storage.writing.hash_index import ABSENT, HashIndex


def test_hashes_that_want_one_slot_keep_their_own_ids():
    index = HashIndex(pl.Series([""]))
    # All of these start at the table's last slot, whatever its size.
    crowded = (np.arange(900, dtype=np.uint64) << np.uint64(32)) | np.uint64(0xFFFFFFFF)
    for part in np.array_split(crowded[:800], 5):
        index.append(part)
    assert index.find(crowded).tolist() == [*range(1, 801), *[ABSENT] * 100]
    assert index.find(np.zeros(1, np.uint64)).tolist() == [ABSENT]
    assert index.find(index.hashes(pl.Series(["", "a"]))).tolist() == [0, ABSENT]
