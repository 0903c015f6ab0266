"""An import is a change like any other, and never overwrites a correction."""

import pytest

import postil
from tests.corpora import rows_of, table_of
from tests.editing.treebanks import TREE

A = table_of(rows_of({"a": "the fog lifts"}))
VERTICAL = '<text id="a" year="1900" place="Hull">\n<s>\nfog\tN\n</s>\n</text>\n'
CONLLU = f"# newdoc id = a\n# meta::year = 1900\n# meta::place = Hull\n{TREE}"


def words(corpus, tmp_path, **options):
    corpus.export(tmp_path / "out.txt", warn=False, **options)
    return (tmp_path / "out.txt").read_text().split()


def test_undo_takes_back_an_import_and_not_the_edit_before(new_corpus, write, small_pieces):
    corpus = new_corpus(write("a.tsv", A))
    corpus.edit(0, pos="NOUN")
    before = corpus.tokens(), corpus.info() | {"bytes": 0}
    corpus.import_files(
        [write("wrong.vrt", VERTICAL.replace('"a"', '"b"')), write("w.conllu", TREE * 9)]
    )
    after = corpus.tokens(), corpus.documents()
    corpus.split_token(4, "Ne w"), corpus.remove_documents("a"), corpus.undo(), corpus.undo()
    for _ in range(2):
        assert corpus.undo() == "Import 2 documents"
        assert corpus.tokens().equals(before[0]) and corpus.info() | {"bytes": 0} == before[1]
        assert (
            len(corpus.search("fog"))
            == 1
            == corpus.frequencies().filter(word="fog")["count"].item()
        )
        corpus.redo()
        assert corpus.tokens().equals(after[0]) and corpus.documents().equals(after[1])


def test_an_import_that_brings_nothing_leaves_redo_alone(new_corpus, write):
    corpus = new_corpus(path := write("a.tsv", A))
    corpus.edit(0, pos="NOUN"), corpus.undo()
    corpus.import_files(
        [path, write("elsewhere/a.tsv", A), path.with_name("missing")], strict=False
    )
    assert corpus.redo().startswith("Set pos")


@pytest.mark.parametrize("correction", ["1902", ""])
def test_a_metadata_table_spares_a_correction(new_corpus, write, tmp_path, correction):
    write("in/a.tsv", A), write("in/metadata.csv", "file,year\na.tsv,1900\n")
    corpus = new_corpus(tmp_path / "in")
    corpus.set_metadata("a", {"year": correction, "own": "x"}), corpus.rename_document("a", "b")
    report = corpus.import_files(tmp_path / "in")
    assert f"Your correction stays: year of “b” is “{correction}” (not “1900”)" in str(report)
    assert corpus.file.snapshot().documents.metadata_of(0).get("year", "") == correction
    assert len(corpus.history()) == 3


@pytest.mark.parametrize(
    "files",
    [
        {"a.vrt": VERTICAL},
        {"a.conllu": CONLLU},
        {"a.tsv": A, "metadata.csv": "file,year,place\na.tsv,1900,Hull\n"},
    ],
)
def test_new_metadata_is_a_change_that_can_be_undone(new_corpus, write, files):
    corpus = new_corpus(*(write(name, text) for name, text in files.items()))
    corpus.set_metadata("a", {"place": "York"})
    for year in ("1902", "1903"):
        paths = [write(name, text.replace("1900", year)) for name, text in files.items()]
        assert corpus.import_files(paths).headline() == "Updated the metadata of 1 document."
        assert corpus.documents()["document", "year", "place"].rows() == [("a", year, "York")]
    assert corpus.undo() == "Import metadata" and corpus.documents()["year"].item() == "1902"


def test_as_imported_has_each_present_document_once(new_corpus, write, tmp_path):
    corpus = new_corpus(path := write("a.tsv", A), write("b.tsv", table_of(rows_of({"b": "gone"}))))
    corpus.edit(1, word="mist"), corpus.remove_documents(["a", "b"]), corpus.import_files(path)
    corpus.split_token(0, "t he")
    assert words(corpus, tmp_path, as_imported=True) == ["the", "fog", "lifts"]
    corpus.export(tmp_path / "out.tsv", as_imported=True, warn=False)
    assert (tmp_path / "out.tsv").read_text() == A


@pytest.mark.parametrize("repair", [False, True])
def test_a_document_that_was_read_again_is_not_doubled(new_corpus, write, repair):
    text = "The keeper wrote down all the words for fog that she knew, and then she went to sleep. "
    path = write("a.txt", "\n".join(text.replace(" ", "") * 6))
    corpus = new_corpus(path, tagger="none")
    assert corpus.original_text("a")
    corpus.reread_document("a", repair=False, tagger="none")
    before = corpus.documents()
    assert "Already in the corpus" in str(corpus.import_files(path, repair=repair, tagger="none"))
    assert corpus.documents().equals(before)


@pytest.fixture
def carrel(write, tmp_path):
    write("carrel/pos/a.pos", A), write("carrel/txt/a.txt", "the fog lifts")
    write("carrel/bib/a.bib", "id\ttitle\na\tFog\n"), write("carrel/etc/stopwords.txt", "fog\n")
    write("carrel/ent/a.ent", "id\tsid\teid\tentity\ttype\n")
    write("carrel/metadata.csv", "file,year\na.txt,1900\n")
    return tmp_path / "carrel"


def test_no_file_that_an_import_read_is_overwritten(new_corpus, carrel):
    corpus = new_corpus(carrel)
    files = {path: path.read_bytes() for path in carrel.rglob("*.*")}
    for path in files:
        exports = [corpus.export] * (path.suffix in (".csv", ".txt", ".pos"))
        for write_to in (corpus.export_patch, corpus.save_copy, corpus.save_backup, *exports):
            with pytest.raises(postil.PostilError, match="imported from"):
                write_to(path)
    assert len(files) == 6 and files == {path: path.read_bytes() for path in files}


def test_a_stop_list_comes_and_goes_with_its_import_and_spares_the_user_s(
    new_corpus, corpus_of, carrel
):
    def counted(corpus):
        return set(corpus.frequencies(stop_words=True)["word"])

    corpus = corpus_of(b="the fog")
    corpus.import_files(carrel)
    assert counted(corpus) == {"the", "lifts"}
    corpus.undo()
    assert counted(corpus) == {"fog"}
    corpus.set_stop_words(["lifts"]), corpus.import_files(carrel)
    assert counted(corpus) == {"the", "fog"}
