"""A table is written as its source was, and a spreadsheet never runs its tokens."""

import csv

import pytest

from tests.corpora import HEADER

SPACYR = (
    "doc_id\tsentence_id\ttoken_id\ttoken\tlemma\tpos\nd\t1\t1\tDogs\tdog\tNOUN\ne\t4\t2\tgo\t\tX\n"
)
PAIRS = "word\tpos\nDogs\tNOUN\n.\tPUNCT\nCats\tNOUN\n"
GAPS = "word\tpos\nDr\tX\n.\tX\nNo\tX\n\nYes\tX\n"
OWN = {
    "pairs.tsv": PAIRS,
    "spacyr.tsv": SPACYR,
    "order.pos": "POS\tlemma\tToken\tGloss\nNOUN\tdog\tDogs\t\n",
    "windows.tsv": "\ufeff" + SPACYR.replace("\n", "\r\n"),
    "windows.pos": (HEADER + 'd\t1\t1\t"\t"\tX\n').replace("\n", "\r\n"),
    "mac.tsv": PAIRS.replace("\n", "\r"),
    "gaps.tsv": GAPS,
    "closed.tsv": (GAPS + "\n").replace("\n", "\r\n"),
    "labels.tsv": "sent_id\tID\tFORM\tUPOS\nx&9\t1\tDogs\tNOUN\ny\t1\tgo\tVERB\n",
    "quoted.tsv": 'word\tpos\n""""\tX\n',
    "commas.csv": 'token,pos\n",",PUNCT\n"a\nb",\n',
    "semicolons.csv": "\ufeffToken;POS\r\n,;PUNCT\r\n",
    "long.tsv": "word\tpos\n" + "Dogs\tNOUN\nbark\tVERB\n\n" * 90,
}


@pytest.mark.parametrize("name", OWN)
def test_a_table_keeps_its_header_order_and_line_ends(
    new_corpus, write, tmp_path, small_pieces, name
):
    corpus = new_corpus(source := write(f"in/{name}", OWN[name]))
    assert corpus.export_losses(name) == ""
    corpus.export(tmp_path / name)
    assert (tmp_path / name).read_bytes() == source.read_bytes()


def test_each_file_of_a_folder_keeps_its_own_style(new_corpus, write, tmp_path):
    files = {"a": PAIRS, "b": GAPS, "c": "\ufeff" + PAIRS.replace("\n", "\r\n"), "d": GAPS + "\n"}
    corpus = new_corpus(*(write(name, text) for name, text in files.items()))
    for name, text in files.items():
        corpus.export(tmp_path / "out.tsv", name)
        assert (tmp_path / "out.tsv").read_bytes() == text.encode()
    assert "layout will differ" in corpus.export_losses("out.tsv")
    corpus.export(tmp_path / "out.tsv", warn=False)
    assert new_corpus(tmp_path / "out.tsv").tokens().equals(corpus.tokens())


@pytest.mark.parametrize(
    "content",
    [
        SPACYR.replace("\t4\t", "\t04\t"),
        SPACYR.replace("\t2\t", "\t2.0\t"),
        SPACYR.replace("\ne", "\n\n\ne"),
        SPACYR.replace("\ne", "\r\ne"),
        "My tokens\n" + SPACYR,
        SPACYR.encode("utf-16"),
        SPACYR.replace("token\t", '"token"\t'),
    ],
    ids=range(7),
)
def test_what_is_not_kept_of_a_tables_look_is_named(new_corpus, write, tmp_path, content):
    corpus = new_corpus(write("in.tsv", content))
    assert "details of how the source was saved" in corpus.export_losses("out.tsv")
    corpus.export(tmp_path / "out.tsv", warn=False)
    assert (tmp_path / "out.tsv").read_text() == SPACYR


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda c: c.edit(0, lemma="dog"), "word\tpos\tlemma\nDogs\tNOUN\tdog\n.\tPUNCT\t\n"),
        (lambda c: c.split_sentence(1), "word\tpos\nDogs\tNOUN\n\n.\tPUNCT\n\nCats"),
        (lambda c: c.rename_document("a", "b"), "document\tword\tpos\nb\tDogs\tNOUN\n"),
        (lambda c: c.merge_sentences(2), "document\tsid\ttid\tword\tpos\na\t1\t1\tDogs"),
    ],
    ids=["attribute", "sentence break", "name", "no sentence break"],
)
def test_a_table_grows_just_enough_to_hold_a_correction(
    new_corpus, write, tmp_path, change, expected
):
    change(corpus := new_corpus(write("a.tsv", PAIRS)))
    corpus.export(tmp_path / "out.tsv", warn=False)
    assert (tmp_path / "out.tsv").read_text().startswith(expected)


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_only_formulas_are_escaped_in_csv(corpus_of, tmp_path):
    plain = "In 1999 it was true 007 3-4 -5 +2.5 - -- + @ 'tis '99"
    corpus = corpus_of(a=plain, b="=1+1 +A1 -A1 @SUM(A1) '=x")
    assert corpus.export_losses("out.csv", "a") == ""
    assert "gets an apostrophe" in corpus.export_losses("out.csv")
    corpus.export(tmp_path / "out.csv", warn=False)
    assert [row[3] for row in csv_rows(tmp_path / "out.csv")[1:]] == [
        *plain.split(),
        *["'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "''=x"],
    ]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("columns", [slice(None), slice(1, None), slice(None, 2, -1)], ids=str)
def test_escapes_are_removed_whatever_the_columns(
    corpus_of, new_corpus, tmp_path, separator, columns
):
    corpus_of(a="=1+1 '=x 'tis -5").export(tmp_path / "out.csv", warn=False)
    with (tmp_path / "saved").open("w", newline="") as file:
        rows = (row[columns] for row in csv_rows(tmp_path / "out.csv"))
        csv.writer(file, delimiter=separator).writerows(rows)
    words = new_corpus(tmp_path / "saved").tokens()["word"]
    assert words.to_list() == ["=1+1", "'=x", "'tis", "-5"]


def test_apostrophes_are_data_in_a_table_that_was_never_escaped(new_corpus, write):
    write("f/a.csv", "word,pos\n'-UTR,X\n-LRB-,X\n")
    write("f/b.csv", "word,pos\n'-UTR,X\n")
    corpus = new_corpus(write("f/c.pos", HEADER + "c\t1\t1\t'-UTR\t\tX\n").parent)
    assert corpus.tokens()["word"].to_list() == ["'-UTR", "-LRB-", "-UTR", "'-UTR"]


@pytest.mark.parametrize("extension", ["tsv", "csv", "xlsx", "parquet"])
def test_an_attribute_never_passes_for_another_column(new_corpus, write, tmp_path, extension):
    xml = '<TEI><s><w pos="X" upos="Y" file="f">a</w></s></TEI>'
    corpus = new_corpus(write("t.xml", xml))
    out = tmp_path / f"out.{extension}"
    assert "“upos”, so it has “upos_2”" in corpus.export_losses(out)
    corpus.export(out, warn=False)
    assert new_corpus(out).tokens().equals(corpus.tokens().rename({"upos": "upos_2"}))
