"""Have the released version record corpora, and compare this version with the record."""

import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

import click

from tests.upgrade import sources
from tests.upgrade.comparing import differences
from tests.upgrade.killing import contents, killed_upgrade

ROOT = Path(__file__).parents[2]
PATH = click.Path(path_type=Path)


@click.group(help=__doc__)
def main():
    pass


@main.command()
@click.argument("python")
@click.argument("folder", type=PATH)
@click.argument("files", nargs=-1, type=PATH)
@click.option("--seed", default=0, help="Which changes are made.")
@click.option("--changes", default=21, help="How many are tried in each corpus.")
@click.option("--awkward", default=0, help="This many corpora of random, awkward files.")
@click.option("--archive", type=PATH, help="Also pack the record as a .tar.zst.")
def record(python, folder, files, seed, changes, awkward, archive):
    """PYTHON has the released version. It makes a corpus of each of FILES, or of our own inputs."""
    cases = {f"awkward {n}": sources.awkward(n) for n in range(seed, seed + awkward)}
    cases |= {path.name: [_contents(path), {}] for path in files}
    if not cases:
        cases = sources.own()
        cases["tagged text"] = cases["raw text"]
    for number, (name, imports) in enumerate(cases.items()):
        for turn, given in enumerate(imports):
            (sources_folder := folder / name / f"sources/{turn}").mkdir(parents=True)
            for relative, content in given.items():
                (path := sources_folder / relative).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        tagger = None if name == "tagged text" else "none"
        settings = {"seed": seed * 1000 + number, "count": changes, "tagger": tagger}
        (folder / name / "case.json").write_text(json.dumps(settings))
    command = [
        python,
        "-Wignore",
        "-m",
        "tests.upgrade.recording",
        *(folder / name for name in cases),
    ]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    if archive:
        with tarfile.open(archive, "w:zst", level=19) as packed:
            packed.add(folder, ".", filter=lambda each: each.replace(mtime=0, deep=False))


def _contents(path):
    paths = [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]
    return {each.relative_to(path.parent): each.read_bytes() for each in paths}


@main.command()
@click.argument("records", nargs=-1, type=PATH)
@click.option("--case", "wanted", default="", help="Only the cases that have this in their name.")
@click.option("--every", is_flag=True, help="Every difference, not just a question's first.")
@click.option("--quick", is_flag=True, help="Ask only what the test suite asks.")
def compare(records, wanted, every, quick):
    """RECORDS are folders or archives that `record` made."""
    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        for number, folder in enumerate(records):
            if folder.is_file():
                shutil.unpack_archive(folder, folder := Path(temporary, str(number)))
            for shown in sorted(folder.glob(f"*{wanted}*/shown.jsonl")):
                seen = set()
                scratch = Path(tempfile.mkdtemp(dir=temporary))
                for each in differences(shown.parent, scratch, quick):
                    if every or each.question not in seen:
                        click.echo(f"{shown.parent.name}, {each}")
                    seen.add(each.question)
                steps = shown.read_bytes().count(b"\n")
                click.echo(f"{shown.parent.name}: {steps} steps, {len(seen)} questions differ")
                failures += len(seen)
    sys.exit(bool(failures))


@main.command()
@click.argument("python")
@click.argument("corpus", type=PATH)
@click.option("--times", default=100)
@click.option("--seed", default=0)
def kill(python, corpus, times, seed):
    """Kill the upgrade of copies of CORPUS. PYTHON, the released version, opens what is left."""
    rng, states = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as folder:
        expected = contents(shutil.copy(corpus, path := Path(folder, "killed.postil")))
        for _ in range(times):
            done, delay = rng.uniform(0, 1.6), 10 ** rng.uniform(-5, -1.3)
            states[killed_upgrade(corpus, path, done, delay, python)] += 1
            assert contents(path) == expected
    click.echo(", ".join(f"{count} {state}" for state, count in states.most_common()))


main()
