import gzip
import random
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import polars as pl
import pytest

import postil
from postil.text.prose import read_prose
from tests.corpora import rows_of, table_of, texts
from tests.fuzz.containers import listing, zipped
from tests.fuzz.samples import CARREL, SAMPLES

WORDS = [
    "a",
    "Ünï",
    '"',
    "NA",
    "=1",
    "'=",
    "-5",
    "007",
    "1-2",
    "<b>",
    "&amp;",
    "#",
    "a b",
    "\xa0",
    "𝑥",
    ",",
    "TRUE",
]


def generated(seed):
    rng = random.Random(seed)
    return [
        (
            f"d{d}",
            sid,
            tid,
            rng.choice(WORDS),
            rng.choice([*WORDS, ""]),
            rng.choice(["NOUN", "X", ""]),
        )
        for d in range(rng.randint(1, 4))
        for sid in range(1, rng.randint(2, 9))
        for tid in range(1, rng.randint(2, 14))
    ]


@pytest.mark.parametrize("extension", ["pos", "conllu", "vrt", "csv", "xlsx", "parquet"])
@pytest.mark.parametrize("seed", range(5))
def test_generated_corpora_round_trip(new_corpus, write, tmp_path, small_pieces, extension, seed):
    rows = generated(seed)
    new_corpus(write("in.pos", table_of(rows))).export(tmp_path / f"out.{extension}")
    assert new_corpus(tmp_path / f"out.{extension}").tokens().rows() == rows


@pytest.mark.parametrize("seed", range(3))
def test_sqlite_and_text_exports(new_corpus, write, tmp_path, small_pieces, seed):
    rows = generated(seed)
    corpus = new_corpus(write("in.pos", table_of(rows)))
    corpus.export(tmp_path / "out.sqlite")
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as db:
        assert [row[1:] for row in db.execute("SELECT * FROM tokens")] == rows
    corpus.export(tmp_path / "out.txt")
    assert "".join((tmp_path / "out.txt").read_text().split()) == "".join(
        "".join(r[3] for r in rows).split()
    )


VERTICAL = """<corpus lang="en">
<text id="a" url="x?a=1&b=2">
<np kind='outer'>
<s n="1">
big\tADJ\tbig
<np kind="inner">
<formul>\tNOUN\t&lt;f&gt;
<g/>
</np>
!\tPUNCT\t!
</s>
</np>
<gap/>
</text>
<text id="b">
<s>
<p>
dog\tNOUN\tdog
</s>
</text>
</corpus>
"""


@pytest.mark.parametrize("copies", [1, 12])
def test_vertical_regions_nest_and_survive(
    corpus, new_corpus, write, tmp_path, small_pieces, copies
):
    report = corpus.import_files([write("v.txt", VERTICAL * copies)], columns="word,pos,lemma")
    assert "line 17" in str(report) and "never closed" in str(report)
    corpus.export(tmp_path / "out.vrt")
    for each in (corpus, new_corpus(tmp_path / "out.vrt")):
        assert each.tokens(1, 2).row(0) == ("a", 1, 2, "<formul>", "<f>", "NOUN")
        assert texts(each.search('<np kind="inner"/>')) == ["<formul>"] * copies
        assert texts(each.search('[np.kind="outer"]', scope="a")) == ["big", "!"]
        assert (
            len(each.search('[] within <s n="1"/> within <doc url=".*&b=2" corpus_lang="en"/>'))
            == 3 * copies
        )
        assert str(read_prose(each.file.snapshot(), 0, 3)) == "big <formul>!"


TEI = """<?xml version="1.0"?><!DOCTYPE TEI [<!ENTITY e "é">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>A &amp; B</title><p>no</p></teiHeader>
<text><body>{}</body></text></TEI>"""
TEI_BODY = """<p><!-- <w>not</w> --><s><w lemma='caf&e;' pos="N">Ca<lb/>f&#233;</w><pc pos="P">&gt;</pc>
<name type="PER"><w pos="N" lemma="a>b">Ann</w></name></s></p>\n"""


@pytest.mark.parametrize("copies", [1, 9])
def test_tei(new_corpus, write, small_pieces, copies):
    corpus = new_corpus(write("t.xml", TEI.format(TEI_BODY * copies)))
    assert [row[3:] for row in corpus.tokens().rows()] == [
        ("Café", "café", "N"),
        (">", "", "P"),
        ("Ann", "a>b", "N"),
    ] * copies
    assert (corpus.documents()["title"].item(), corpus.info()["sentences"]) == ("A & B", copies)
    assert str(read_prose(corpus.file.snapshot(), 0, 3)) == "Café> Ann"


def test_a_tei_token_that_holds_others_is_whole_in_any_piece(new_corpus, write, small_pieces):
    body = '<w pos="P"><w pos="A">d</w><w pos="B">u</w></w>\n' * 60
    tokens = new_corpus(write("t.xml", TEI.format(body))).tokens()
    assert tokens.select("word", "pos").rows() == [("du", "P")] * 60


def test_tei_comments_and_literal_text_do_not_hide_each_other(new_corpus, write):
    body = "<w><![CDATA[<!--]]></w><!-- <![CDATA[ --><w join='left'><![CDATA[it's-->]]></w>"
    corpus = new_corpus(write("t.xml", TEI.format(body)))
    assert corpus.tokens()["word"].to_list() == ["<!--", "it's-->"]
    assert str(read_prose(corpus.file.snapshot(), 0, 2)) == "<!--it's-->"


def test_a_workbook_holds_any_text_as_text(new_corpus, write, tmp_path):
    words = ["=1+1", "007", " a ", "<r>&amp;</r>", "{}", "a\x01b", "_x000D_", "𝑥"]
    corpus = new_corpus(write("t", "word\tpos\n" + "".join(f"{word}\tX\n" for word in words)))
    corpus.export(tmp_path / "out.xlsx")
    assert new_corpus(tmp_path / "out.xlsx").tokens().equals(corpus.tokens())
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[2]] == ["t", 1, 1, "=1+1", None, "X"]
    assert (sheet["D2"].data_type, sheet["D2"].number_format) == ("s", "@")
    assert openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True).active.max_row == 9


def test_xml_entities_are_not_expanded_from_outside(corpus, write):
    secret = write("secret.txt", "secret")
    text = f'<!DOCTYPE TEI [\n<!ENTITY x SYSTEM "{secret.as_uri()}">]><TEI><w>&x;</w></TEI>'
    with pytest.raises(postil.InputError, match="line 2: the entity x"):
        corpus.import_files([write("t.xml", text)])


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("<TEI>\n<w>a</w>\n<w>b</TEI>", 3, "XML is broken"),
        ("<text>\n" + "<a>\n" * 200 + "w\tX\n", 102, "nest more than 100"),
        ("# sent_id = 1\n1\ta\n", 2, "2 cells; there should be 10"),
        ("Title\nword,pos,a\0b\nw,X,1\n", None, "header holds a NUL"),
        (b"PAR1" + bytes(40), None, "Parquet file is damaged"),
        (gzip.compress(table_of(rows_of({"d": "a b"})).encode())[:-9], None, "cannot be read"),
        (b"PK\x03\x04" + bytes(40), None, "archive is damaged"),
        (b"\x89PNG\0\0", None, "a picture"),
        (b"\x7fELF\2\1\1\0\0", None, "not a text file"),
        ('{"tokens": []}', 1, "JSON"),
        ("apples\t3\npears\t4\n", 1, "no format that Postil knows"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_refusals_name_line_and_cause(corpus, write, content, line, cause):
    (failure,) = corpus.import_files([write("file", content)], strict=False).failures
    assert (failure.line, cause in failure.cause) == (line, True), failure


def test_bombs_are_refused(corpus, tmp_path, write, monkeypatch):
    monkeypatch.setattr("postil.formats.source.ALWAYS_EXPANDED", 1 << 20)
    data = (table_of([]) + "d\t1\t1\ta\ta\tX\n" * 600_000).encode()
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.pos", data)
    report = corpus.import_files(
        [tmp_path / "bomb.zip", write("bomb.gz", gzip.compress(data))], strict=False
    )
    assert ["200 times its size" in failure.cause for failure in report.failures] == [True, True]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "doc_id,sentence_id,token_id,token,lemma,pos,tag\nd,1,1,Dogs,dog,NOUN,NNS\n",
            ("d", 1, 1, "Dogs", "dog", "NOUN", "NNS"),
        ),
        ("text,lemma_,pos_,tag_\nDogs,dog,NOUN,NNS\n", ("t", 1, 1, "Dogs", "dog", "NOUN", "NNS")),
        (
            "doc_id\tsid\ttid\ttoken\tlemma\tupos\txpos\n7\t2\t3\tDogs\tdog\tNOUN\tNNS\n",
            ("7", 2, 3, "Dogs", "dog", "NOUN", "NNS"),
        ),
        ('"","word","lemma","pos"\n"1","NA",NA,"X"\n', ("t", 1, 1, "NA", "", "X")),
        ("sent_id\tID\tFORM\tUPOS\nx-9\t1\tDogs\tNOUN\n", ("t", 1, 1, "Dogs", "", "NOUN")),
        ("Dogs/NNS bark/VBP and/CC 1/2/CD\n", ("t", 1, 1, "Dogs", "", "NNS")),
        (
            "d\t1\t1\tDogs\tdog\tNOUN\nd\t1\t2\tbark\tbark\tVERB\nd\t1\t3\t.\t.\tPUNCT\n",
            ("d", 1, 1, "Dogs", "dog", "NOUN"),
        ),
        (
            "Wortform;Wortart\n" + "Hunde;NN\nbellen;VVFIN\nlaut;ADJD\n.;$.\n" * 2,
            ("t", 1, 1, "Hunde", "", "NN"),
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_other_tools_columns_are_understood(new_corpus, write, content, expected):
    assert (
        new_corpus(write("t.txt.gz", gzip.compress(content.encode()))).tokens().row(0) == expected
    )


def test_a_guess_is_told_and_can_be_overruled(new_corpus, write):
    path = write("t.txt", "Dogs\tNNS\tdog\nbark\tVBP\tbark\n")
    assert "taken to be word,pos,lemma. That is a guess" in str(new_corpus().import_files([path]))
    assert new_corpus(path, columns=["-", "xpos", "word"]).tokens()["word"].to_list() == [
        "dog",
        "bark",
    ]


def test_a_workbook_as_people_keep_it(new_corpus, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["My tokens"],
        [],
        ["SID", "TID", "Token", "POS"],
        [1.0, 1, 2019, "NUM"],
        [],
        [1, 2, "x", "X"],
        [1, "two", "y", "X"],
    ):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(postil.InputError, match="line 7: the token number"):
        new_corpus(tmp_path / "t.xlsx")
    book.active.delete_rows(7)
    book.save(tmp_path / "t.xlsx")
    assert new_corpus(tmp_path / "t.xlsx").tokens()["word"].to_list() == ["2019", "x"]


def test_a_lower_cased_carrel_reads_in_its_original_case(new_corpus, write, tmp_path):
    write("c/pos/a.pos", table_of(rows_of({"a": "new york ( ny ) sleeps .\nnot there"})))
    write("c/txt/a.txt", "New York (NY)\n sleeps.")
    write(
        "c/ent/a.ent", "id\tsid\teid\tentity\ttype\na\t9\t1\tMissing\tX\na\t9\t2\tNew York\tGPE\n"
    )
    write("c/bib/a.bib", "")
    write("c/etc/stopwords.txt", "sleeps\n")
    write("c/index.csv", "author,file\nDoe,a.txt\n")
    corpus = new_corpus(tmp_path / "c")
    assert str(read_prose(corpus.file.snapshot(), 0, 9)) == "New York (NY) sleeps. not there"
    assert texts(corpus.search('<ent type="GPE"/>')) == ["new york"]
    assert corpus.documents().select("document", "author").rows() == [("a", "Doe")]
    assert "sleeps" not in corpus.frequencies(stop_words=True)["word"]


def test_what_a_format_cannot_hold_is_said(new_corpus, write, tmp_path, caplog):
    corpus = new_corpus(write("v.vrt", VERTICAL))
    corpus.export(tmp_path / "out.parquet")
    assert "metadata; regions" in caplog.text
    assert corpus.export_losses("out.vrt").startswith("For Corpus Workbench")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(corpus.tokens())


def test_files_of_all_formats_import_together(new_corpus, write):
    corpus = new_corpus(*(write(name, text) for name, text in SAMPLES.items() if name != "text"))
    assert set(corpus.documents().select("tokens", "sentences").rows()) == {(14, 3)}
    formats = {format for _, format in corpus.file.snapshot().documents.sources}
    assert formats >= {"table", "conllu", "columns", "inline", "tei", "vertical"}


def test_a_carrel_in_a_zip(new_corpus, write):
    corpus = new_corpus(write("c.zip", zipped(listing(CARREL))))
    first = corpus.documents().row(0, named=True)
    assert (first["flesch"], first["keywords"], first["year"]) == ("90", "dogs, cats", "1999")
    assert texts(corpus.search('<ent type="ORG"/>')) == ["The cafés"]


def test_booknlp_counts_tokens_and_heads_through_the_document(new_corpus, write):
    header = "sentence_ID\ttoken_ID_within_sentence\ttoken_ID_within_document\tword\tPOS_tag"
    rows = (
        "0\t0\t0\tHi\tINTJ\tROOT\t0\n1\t0\t1\tEmma\tPROPN\tnsubj\t2\n1\t1\t2\tran\tVERB\tROOT\t2\n"
    )
    corpus = new_corpus(write("t", f"{header}\tdependency_relation\tsyntactic_head_ID\n{rows}"))
    assert texts(corpus.search('[head.word="ran"]')) == ["Emma"]


@pytest.mark.parametrize("saved", [SAMPLES["flattened"], SAMPLES["pos"][:-1]], ids=range(2))
def test_a_flattened_or_unfinished_table_exports_whole(new_corpus, write, tmp_path, saved):
    new_corpus(write("t", saved)).export(tmp_path / "out.pos")
    assert (tmp_path / "out.pos").read_text() == SAMPLES["pos"]
