"""Killing a process while it upgrades a corpus, and seeing what is left of the file."""

import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import postil

# The last report comes just before the commit.
_UPGRADE = """
import sys, postil
postil.open(sys.argv[1], progress=postil.Progress(lambda done: print(done, flush=True)))
print("done", flush=True)
"""
_READ = "import sys, postil; postil.open(sys.argv[1]).tokens()"


def contents(path):
    with postil.open(path) as corpus:
        return corpus.tokens().hash_rows().sum(), corpus.history().rows(), corpus.notes().rows()


def killed_upgrade(original, path, done, delay=0.0, python=None):
    """Kills it `delay` seconds after `done` of the work, and returns the state of the file.

    With `done` above 1, it waits until the commit has begun to overwrite the file.
    `python` has the released version, which must then open a file that was not upgraded.
    """
    before = original.read_bytes()
    os.utime(shutil.copy(original, path), (0, 0))
    with subprocess.Popen([sys.executable, "-c", _UPGRADE, path], stdout=subprocess.PIPE) as child:
        next(line for line in child.stdout if float(line) >= min(done, 1))
        while done > 1 and not path.stat().st_mtime and child.poll() is None:
            pass
        time.sleep(delay)
        child.kill()
    was_touched = path.read_bytes() != before
    is_finished = was_touched and not path.with_name(path.name + "-journal").exists()
    if python and not is_finished:
        subprocess.run([python, "-c", _READ, path], check=True)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2 if is_finished else 1,)
    if is_finished:
        return "upgraded"
    assert path.read_bytes() == before
    return "restored from its journal" if was_touched else "untouched"
