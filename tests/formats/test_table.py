import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import postil
from tests.corpora import HEADER, rows_of, table_of

ROWS = [
    ("a", 1, 1, "Café", "café", "NOUN"),
    ("a", 1, 2, '"', '"', "PUNCT"),
    ("a", 1, 5, "NA", "null", "nan"),
    ("a", 2, 1, "\xa0", "", ""),
    ("a", 2, 2, ",", ";", "PUNCT"),
    ("b", 7, 0, "naïve", "=1+1", "ADJ"),
]
CLEAN = table_of(ROWS)


def quoted(separator, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([HEADER.split(), *ROWS])
    return text.getvalue()


def reordered():
    rows = [["POS", "Token", "Lemma", "ID", "TID", "SID"]]
    rows += [[r[5], r[3], r[4], r[0], r[2], r[1]] for r in ROWS]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


SAVED = {
    "clean": CLEAN,
    "no final newline": CLEAN[:-1],
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "commas": quoted(","),
    "semicolons": quoted(";"),
    "quoted tabs": quoted("\t"),
    "all quoted": quoted(",", csv.QUOTE_ALL),
    "reordered": reordered(),
    "title": "My corpus\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\nb", "\n\n\t\t\t\t\t\n  \nb") + "\n\n",
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "trailing tabs in rows only": HEADER + CLEAN[len(HEADER) :].replace("\n", "\t\t\n"),
    "decimals": table_of([(r[0], f"{r[1]}.0", f"{r[2]}.0", *r[3:]) for r in ROWS]),
    "exponents": table_of([(r[0], f"{r[1]}e+00", *r[2:]) for r in ROWS]),
    "joined files": CLEAN.replace("\nb", f"\n{HEADER}b"),
    "flattened": CLEAN.replace("\t", " ").replace("\n", " "),
    "flattened, with a newline": CLEAN.replace("\t", " ").replace("\n", " ")[:-1] + "\n",
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_gives_the_same_rows_however_it_was_saved(new_corpus, write, how):
    corpus = new_corpus(write("table.dat", SAVED[how]))
    assert corpus.tokens().rows() == ROWS
    assert corpus.tokens().columns == ["document", "sid", "tid", "word", "lemma", "pos"]


def test_a_table_from_windows_is_read_or_says_what_was_guessed(corpus, new_corpus, write):
    words = "Über die Straße läuft ein müder Bär".split()
    rows = [("a", 1, at, word, word.lower(), "X") for at, word in enumerate(words, 1)]
    assert new_corpus(write("de.tsv", table_of(rows).encode("cp1252"))).tokens().rows() == rows
    # Two accents are too few to tell one code page from another.
    path = write("few.tsv", CLEAN.encode("cp1252"))
    assert "import it again with its real encoding" in str(corpus.import_files(path))
    corpus.undo()
    corpus.import_files(path, encoding="cp1252")
    assert corpus.tokens().rows() == ROWS
    assert corpus.info()["sentences"] == 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"a\t1\t3\tshort\tshort", "this row has 5 cells; the table has 6"),
        (b"a\t1\t3\tlong\tlong\tX\textra", "this row has 7 cells; the table has 6"),
        (b"a\tone\t3\tw\tw\tX", "the sentence number (sid) is “one”, not a whole number"),
        (b"a\t1\t1.5\tw\tw\tX", "the token number (tid) is “1.5”, not a whole number"),
        (b"a\t1\t1.5e+00\tw\tw\tX", "the token number (tid) is “1.5e+00”, not a whole number"),
        (b"a\t1\t\tw\tw\tX", "the token number (tid) is empty"),
        (b"a\t1\t3\tw\0\tw\tX", "NUL"),
        (b"a\t1\t3\t" + b"w" * 10_001 + b"\tw\tX", "longer than 10,000 characters"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
@pytest.mark.parametrize("before", [0, 300])
def test_a_broken_row_is_named_with_its_line(corpus, write, small_pieces, row, cause, before):
    good = b"a\t1\t1\tw\tw\tX\n"
    path = write("bad.pos", HEADER.encode() + good * (before + 1) + b"\n" + row + b"\n" + good)
    with pytest.raises(postil.InputError) as caught:
        corpus.import_files([path])
    assert (caught.value.file, caught.value.line) == ("bad.pos", before + 4)
    assert cause in caught.value.cause
    assert len(corpus) == 0


def test_a_short_row_and_a_long_one_do_not_cancel_out(corpus, write):
    with pytest.raises(postil.InputError, match="line 2: this row has 5"):
        corpus.import_files([write("t", HEADER + "a\t1\t1\tw\tw\na\t1\t2\tw\tw\tX\tY\n")])


def test_lines_are_counted_through_cells_that_span_them(corpus, write):
    text = 'id,sid,tid,token,lemma,pos\na,1,1,"x\n\ny",l,X\na,1,2,w\n'
    with pytest.raises(postil.InputError, match="line 5: this row has 4 cells"):
        corpus.import_files([write("t.csv", text)])


def test_bytes_that_break_the_encoding_far_into_a_file_are_located(corpus, write, small_pieces):
    path = write("t", HEADER.encode() + b"a\t1\t1\tw\tw\tX\n" * 100 + b"a\t1\t2\t\xe9\tw\tX\n")
    with pytest.raises(postil.InputError, match="line 102: this is not UTF-8"):
        corpus.import_files([path])
    corpus.import_files([path], encoding="cp1252")
    assert corpus.tokens(-1)["word"].item() == "é"


def test_a_flattened_table_with_a_missing_cell_is_refused(corpus, write):
    text = "id sid tid token lemma pos a 1 1 w w X a 1 2 w X a 1 3 w w X"
    with pytest.raises(postil.InputError, match="line 1: in row 4 of the flattened table"):
        corpus.import_files([write("flat.txt", text)])


def test_other_columns_become_attributes_and_come_back(new_corpus, write, tmp_path):
    text = "id\tsid\ttid\ttoken\tlemma\tpos\tGloss\na\t1\t1\tw\tl\tX\tg\n"
    corpus = new_corpus(write("plain.pos", table_of(rows_of({"b": "v"}))), write("t", text))
    assert corpus.tokens()["Gloss"].to_list() == ["", "g"]
    corpus.export(tmp_path / "a.pos", "a")
    corpus.export(tmp_path / "b.pos", "b")
    assert (tmp_path / "a.pos").read_text() == text
    assert (tmp_path / "b.pos").read_text().startswith(HEADER)


def test_two_sentences_with_one_number_stay_two(new_corpus, write):
    rows = [("a", 1, tid, "w", "w", "X") for tid in (1, 2, 1, 2)]
    assert new_corpus(write("t", table_of(rows))).info()["sentences"] == 2


CELL = st.sampled_from(["", '"', "NA", "\xa0", "\u2028", "\ufeff", " ", "#", "𝑥", "a b"]) | st.text(
    st.characters(codec="utf-8", exclude_characters='\0\t\r\n"'), max_size=5
)
SENTENCE = st.lists(st.tuples(CELL, CELL, CELL), min_size=1, max_size=12)


@settings(max_examples=40)
@given(documents=st.lists(st.lists(SENTENCE, min_size=1, max_size=5), min_size=1, max_size=4))
def test_any_table_comes_back_byte_for_byte(new_corpus, write, small_pieces, tmp_path, documents):
    rows = [
        (f"d{number}", sid, 2 * tid, *cells)
        for number, sentences in enumerate(documents)
        for sid, sentence in enumerate(sentences, 1)
        for tid, cells in enumerate(sentence, 1)
    ]
    corpus = new_corpus(write("in.pos", table_of(rows)))
    assert corpus.tokens().rows() == rows
    corpus.export(tmp_path / "out.pos")
    assert (tmp_path / "out.pos").read_bytes() == table_of(rows).encode()
