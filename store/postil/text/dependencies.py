"""Dependency trees: from the numbers in a `head` column to the tokens that they mean."""

import numpy as np

from postil.arrays import Ints

NO_HEAD = -1


def head_offsets(heads: Ints, tids: Ints, sentences: Ints) -> Ints:
    """The offset of each token's head among some whole sentences.

    A head is given by its token number, whether those count from 0, from 1 or through the
    document. A root names a number that its sentence lacks, or its own.
    """
    here = np.arange(len(heads))
    owners = np.repeat(np.arange(len(sentences)), np.diff(sentences, append=len(heads)))
    there = np.clip(here + heads - tids, 0, max(len(heads) - 1, 0))
    found = (tids[there] == heads) & (owners[there] == owners) & (there != here)
    offsets: Ints = np.where(found, there, NO_HEAD)
    return offsets
