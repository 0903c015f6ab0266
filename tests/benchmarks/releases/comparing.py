"""Giving each task to both versions in turn, and printing their medians."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import duration, heading, line
from tests.benchmarks.releases import inputs
from tests.benchmarks.releases.tasks import TASKS

ROOT = Path(__file__).parents[3]
# A task is worse if it takes this many times as long, unless it is too quick for that to matter.
LIMIT, NOTICED = 1.1, 0.01
# A task is repeated for this long; and for longer while it seems worse, since that may be noise.
SECONDS, SECONDS_IF_WORSE = 1, 5
LEAST_RUNS, MOST_RUNS = 3, 31


def run(workload, python, wanted):
    """`wanted` are parts of tasks' names. Returns the names of the tasks that are worse."""
    folder = workload.made("inputs", lambda path: inputs.make(workload, path))
    names = [name for name in TASKS if not wanted or any(each in name for each in wanted)]
    heading("Beside the release", "Task", "Release", "Now", "Ratio", "Ratio of CPU", "Runs", "")
    with (
        tempfile.TemporaryDirectory(dir=workload.folder) as scratch,
        _worker(python, folder, Path(scratch, "release")) as old,
        _worker(sys.executable, folder, Path(scratch, "now")) as new,
    ):
        worse = [name for name in names if _is_worse(name, old, new)]
    print(f"\n{len(worse)} of {len(names)} tasks take over {LIMIT} times as long.")
    return worse


def _worker(python, *folders):
    return subprocess.Popen(
        [python, "-m", "tests.benchmarks.releases.worker", *folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONWARNINGS": "ignore"},
    )


def _is_worse(name, old, new):
    times, start = {old: [], new: []}, None
    for runs in range(1, MOST_RUNS + 1):
        for worker in (old, new) if runs % 2 else (new, old):
            print(name, file=worker.stdin, flush=True)
            if not (answer := worker.stdout.readline()):
                sys.exit(f"The task “{name}” failed.")
            times[worker].append(json.loads(answer))
        # The first run also makes the corpora.
        start = start or time.perf_counter()
        (before, cpu_before), (now, cpu_now) = (
            map(statistics.median, zip(*each, strict=True)) for each in times.values()
        )
        is_worse = now > max(LIMIT * before, NOTICED)
        enough = SECONDS_IF_WORSE if is_worse else SECONDS
        if runs >= LEAST_RUNS and time.perf_counter() - start > enough:
            break
    ratios = f"{now / before:.2f}", f"{cpu_now / cpu_before:.2f}"
    line(name, duration(before), duration(now), *ratios, runs, "worse" * is_worse)
    return is_worse
