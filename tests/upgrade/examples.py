"""Running the examples of a manual, in the current folder, on files that have what they name."""

import os
import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

import postil
from postil.cli.main import main
from postil_resources import SAMPLE
from tests.benchmarks.repair import shatter
from tests.editing.treebanks import document, tree
from tests.fuzz.samples import CARREL, SAMPLES
from tests.text.essays import ESSAY

# For the placeholders of the command line's synopses.
_VALUES = {
    "CORPUS": "my.postil",
    "PATH...": "new.tsv",
    "OUT": "out.conllu",
    "FILE": "theirs.jsonl",
    "DOCUMENT": "story",
    "QUERY": "fog",
    "LEMMA": "take",
    "WORD": "fog",
    "ATTRIBUTE": "pos",
    "NAME": "story",
    "S": "the-iliad",
    "SCOPE": "story",
    "OTHER.postil": "theirs.postil",
    "F": "table",
    "E": "utf-8",
    "N": "2",
    "CONDITION": 'genre="news"',
    "copy OUT": "c.postil",
}
# What a synopsis gives as optional, though one such option is needed.
_NEEDED = {"keywords": ["--scope", "a"], "subcorpus": ["saved", "--query", "fog"]}
# These open a window, or use the network.
_NOT_RUN = ("postil-app", "postil download")


def prepare():
    """Makes `pos/`, `texts/`, `my.postil`, and a colleague's corpus and patch."""
    opening = tree("Fog 0 root", *["falls 1 dep"] * 9)
    long = tree("Fog 0 root", *["falls 1 dep"] * 400)
    phare = document("phare").partition("\n")[2]
    files = {
        "pos/a.conllu": f"# newdoc id = a\n{opening}{phare}{long}{document('keeper')}",
        "pos/metadata.csv": "id,genre\na,news\nstory,news\n",
        "pos/paper.txt": shatter(ESSAY.partition("\n")[0]),
        "pos/story.txt": SAMPLES["text"],
        "texts/fog.txt": "Thin fog came down.",
        "new.tsv": "word\tpos\tlemma\nFog\tNOUN\tfog\n",
        **{f"pos/{name}": text for name, text in CARREL.items()},
    }
    tables = [path.read_text("utf-8").splitlines(True) for path in sorted(SAMPLE.glob("*.pos"))]
    for name, step in (("the-iliad", 1), ("the-odyssey", -1)):
        rows = (name + row[row.index("\t") :] for table in tables[::step] for row in table[1:])
        files[f"pos/{name}.pos"] = tables[0][0] + "".join(rows)
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")
    with postil.open("my.postil", create=True) as corpus:
        corpus.import_files("pos", tagger="none")
    with postil.open(shutil.copy("my.postil", "theirs.postil")) as theirs:
        theirs.edit(len(theirs) - 1, lemma="theirs")
        theirs.export_patch("theirs.jsonl")


def _blocks(project, language):
    for page in (project / "README.md", *sorted(project.glob("docs/*.md"))):
        yield from re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def run_python(project, tagger):
    """The blocks run in order, on the corpus that the first one makes. Returns their number."""
    names = {"postil": postil}
    for block in (blocks := list(_blocks(project, "python"))):
        if "postil.open" in block:
            exec(block, names)
            continue
        # The first block imports with no model, so that a later one has something to tag.
        with (
            postil.open(names["corpus"].path) as corpus,
            patch.dict(os.environ, POSTIL_TAGGER=tagger),
        ):
            for name in ("iliad", "odyssey"):
                corpus.save_subcorpus(name, f'name="the-{name}"')
            exec(block, names | {"corpus": corpus})
    return len(blocks)


def run_commands(project, tagger):
    """A synopsis runs bare, and then once with each value of each option. Returns the commands."""
    commands = []
    for block in _blocks(project, "sh"):
        for line in re.sub(r"\n\s+\[", " [", block).splitlines():
            line = line.removeprefix("uv run ")
            if line.startswith("postil") and not line.startswith(_NOT_RUN):
                commands += _variants(line, _VALUES | {"NAME_OR_FOLDER": tagger})
    shutil.copy("my.postil", "unchanged.postil")
    for arguments in commands:
        _prepare_for(arguments)
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.output)
    return commands


def _variants(line, values):
    optional = r"\[(-[^]]*|[A-Z]+)\](?:\.\.\.)?"
    _, name, *bare = shlex.split(re.sub(optional, "", line), comments=True)
    bare = [name, *(values.get(f"{name} {word}", values.get(word, word)) for word in bare)]
    bare += _NEEDED.get(name, [])
    yield bare
    for option, *given in map(shlex.split, re.findall(optional, line)):
        if option.startswith("-"):
            for choice in given[0].split("|") if given else [None]:
                yield [*bare, option, *([values.get(choice, choice)] if choice else [])]


def _prepare_for(arguments):
    shutil.copy("unchanged.postil", "my.postil")
    Path(_VALUES["copy OUT"]).unlink(missing_ok=True)
    with postil.open("my.postil") as corpus:
        if arguments[0] in ("undo", "redo"):
            corpus.note(0, "to take back")
        if arguments[0] == "redo":
            corpus.undo()
        if arguments[0] == "patch" and "--apply" not in arguments:
            corpus.apply_patch(_VALUES["FILE"])
        if "--remove" in arguments:
            corpus.save_subcorpus("saved", _VALUES["CONDITION"])


def run_queries(project):
    """Those in the first column of the tables of what to type. Returns each with its hits."""
    page = (project / "docs/queries.md").read_text("utf-8")
    tables = re.findall(r"^\| (?:Type|Query) \|.*\n((?:\|.*\n)+)", page, re.M)
    cells = (re.split(r"(?<!\\)\|", row)[1] for rows in tables for row in rows.splitlines())
    queries = (query for cell in cells for query in re.findall("`(.+?)`", cell))
    found = {}
    with postil.open("my.postil") as corpus:
        for query in queries:
            query = query.replace("\\|", "|").replace("…", '"the"')
            # What may match nothing is only a part of a query.
            query += ' "fog"' * bool(re.fullmatch(r'(\[\]|"a")(\?|\*|\{0,\d\})', query))
            found[query] = corpus.search(query).starts.tolist()
    return found
