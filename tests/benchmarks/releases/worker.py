"""Runs in each version. For each task's name on standard input, it prints how long that took."""

import gc
import json
import logging
import os
import random
import shutil
import sys
import time
from pathlib import Path

import postil
from tests.benchmarks.harness import imported
from tests.benchmarks.releases.tasks import TASKS


class Bench:
    """The corpora that this version has made of the inputs."""

    def __init__(self, inputs, folder):
        self.inputs, self.folder = inputs, folder
        self._warm, self._positions = {}, {}
        self._rng = random.Random(1)

    def path(self, source):
        path = self.folder / f"{source}.postil"
        return path if path.exists() else imported(path, self.inputs / source)

    def warm(self, source):
        """A copy that stays open, and may be changed."""
        if source not in self._warm:
            copy = shutil.copy(self.path(source), self.folder / f"{source}.warm.postil")
            self._warm[source] = postil.open(copy)
        self._warm[source].warm()
        return self._warm[source]

    def position(self, source):
        if source not in self._positions:
            self._positions[source] = self._warm[source].search("<s> []{5} within s").starts + 1
        return int(self._rng.choice(self._positions[source]))


def clocks():
    """The wall's, and the processor's with that of child processes."""
    return time.perf_counter(), time.process_time() + sum(os.times()[2:4])


def main(inputs, folder):
    logging.disable(logging.WARNING)
    folder.mkdir()
    bench = Bench(inputs, folder)
    for line in sys.stdin:
        for work in TASKS[line.rstrip("\n")](bench):
            gc.collect()
            before = clocks()
            work()
            taken = [end - start for start, end in zip(before, clocks(), strict=True)]
        print(json.dumps(taken), flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
