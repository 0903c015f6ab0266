"""What holds for every format of annotation that has its own tokens."""

import random

import pytest

from postil.annotation import region_layers
from tests.formats.annotation.samples import TEXTS, column

pytestmark = pytest.mark.parametrize("format", TEXTS)
SAVED = {
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "empty lines": lambda text: ("\n\n" + text.replace("\n\n", "\n\n\n")).encode(),
}


def content(corpus):
    names = set(region_layers.names(corpus.file.snapshot())) - {"s"}
    regions = {n: sorted(corpus.regions(n).drop("region_id", "document").rows()) for n in names}
    tokens = corpus.tokens().select(sorted({"tid", *corpus.attributes})).rows()
    return tokens, corpus.regions("s")["start"].to_list(), regions


def test_however_it_was_saved(new_corpus, write, format):
    expected = content(new_corpus(write("a.txt", TEXTS[format]), format=format))
    for name, save in SAVED.items():
        assert content(new_corpus(write("b", save(TEXTS[format])))) == expected, name


def test_in_pieces_and_in_a_folder(new_corpus, write, format, request):
    path = write("joined.txt", (TEXTS[format] + "\n") * 12)
    expected = content(new_corpus(path))
    paths = [write(f"parts/{n}.txt", TEXTS[format].replace("talk", f"t{n}")) for n in range(12)]
    assert content(new_corpus(*paths)) == expected
    request.getfixturevalue("small_pieces")
    assert content(new_corpus(path)) == expected


def test_it_can_be_edited_and_exported(new_corpus, write, tmp_path, format):
    corpus = new_corpus(write("a.txt", TEXTS[format]))
    before = content(corpus)
    corpus.split_token(0, ["x", "y"])
    corpus.merge_tokens(1, 3)
    corpus.add_region("ent", 0, 1, type="NEW")
    corpus.merge_sentences(corpus.regions("s")["start"][1])
    for extension in (".conllu", ".vrt"):
        corpus.export(tmp_path / f"out{extension}", warn=False)
        back = new_corpus(tmp_path / f"out{extension}")
        assert column(back) == column(corpus)
    assert content(back)[1:] == content(corpus)[1:]
    for _ in range(4):
        corpus.undo()
    assert content(corpus)[:2] == before[:2]


def test_a_damaged_file_is_read_or_refused_with_a_cause(corpus, write, format):
    rng, text, paths = random.Random(1), TEXTS[format], []
    for number in range(40):
        at, other = rng.randrange(len(text)), rng.choice(["", *"()[]|\t\n*_-#\\7", "\n\n"])
        paths.append(
            write(f"{number}.txt", text[:at] + other + text[at + rng.choice([0, 1, 30]) :])
        )
    report = corpus.import_files(paths, format=format, strict=False)
    assert report.failures and all(failure.line for failure in report.failures)
