"""Files that are pooled, cut into pieces, saved carelessly, or like another format."""

import re
import textwrap

import pytest

from postil.errors import InputError
from postil.text.prose import read_prose
from tests.corpora import texts
from tests.fuzz.containers import parquet, workbook
from tests.fuzz.samples import SAMPLES


def prose(corpus):
    return str(read_prose(corpus.file.snapshot(), 0, len(corpus)))


def conllu_sentence(comments="", misc="_"):
    return f"{comments}1\ta\ta\tX\t_\t_\t0\troot\t_\t{misc}\n2\t,\t,\tX\t_\t_\t1\tdep\t_\t_\n\n"


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("pos", lambda text: text.replace("DET\n", "DET\n   \n")),
        ("treetagger", lambda text: text.replace("\n", "\t\n")),
        ("conll2003", lambda text: text.replace("\n", " \n")),
        ("vertical", lambda text: text.replace("\n", " \n")),
        ("flattened", lambda text: text + "   \n"),
        ("flattened", lambda text: textwrap.fill(text, 70)),
        ("pos", lambda text: text + "Total\t29\t40\t\t\t\n"),
        ("pos", lambda text: text + "\nGrand total:\t\t\t14\t\t\n\n"),
        ("treetagger", lambda text: text + "TOTAL\t14\t\n"),
        ("treetagger", lambda text: "My tokens\t\t\n\t\t\n" + text),
        ("treetagger", lambda text: "Tokens\t\t\n" + text),
        ("treetagger", lambda text: "Tokens\n" + text),
        ("treetagger", lambda text: "# Exported: 2025-11-23\n# Source: me\n" + text),
        ("conll2003", lambda text: "# Exported: 2025-11-23\n# Source: me\n" + text),
        ("csv", lambda text: "# Exported: 2025-11-23\n# Source: me\n" + text),
        ("csv", lambda text: text.replace(",dep\n", ".0,dep\n")),
    ],
)
def test_careless_saving_changes_nothing(new_corpus, write, name, change):
    clean = new_corpus(write("a/t", SAMPLES[name])).tokens()
    assert new_corpus(write("b/t", change(SAMPLES[name]))).tokens().equals(clean)


def test_totals_are_left_out_of_each_file_and_told(corpus, write, small_pieces):
    for name, copies in ("a", 1), ("b", 1), ("c", 9):
        path = write(
            f"f/{name}", "word,pos\n" + f"{name},X\ntotal,\nis,X\n" * 9 * copies + "Total,3\n"
        )
    write("f/d.xlsx", workbook(f"My tokens\n{SAMPLES['treetagger']}Total\t14".encode()))
    report = corpus.import_files([path.parent])
    assert corpus.documents()["tokens"].to_list() == [27, 27, 243, 14]
    assert ("f/c", "line 245: a row of totals was left out.") in report.notes


@pytest.mark.parametrize(
    "table",
    [
        "word,pos\nthe,DET\ntotal,NOUN\n",
        "word,pos\nthe,\ntotal,\n",
        "token,sid,tid\nthe,1,1\ntotal,1,2\n",
        "id,sid,tid,token\nTotal,1,1,page\nTotal,1,2,12\n",
    ],
)
def test_a_last_token_is_not_taken_for_totals(new_corpus, write, table):
    assert len(new_corpus(write("t", table))) == 2


@pytest.mark.parametrize("text", ["Dogs_NNS bark_VBP", "The/at dog/nn", "我/r 爱/v 北京/ns 。/w"])
def test_one_tagged_line_is_enough(new_corpus, write, text):
    tokens = new_corpus(write("t", text)).tokens()
    assert [list(row) for row in tokens.select("word", "pos").rows()] == [
        re.split("[_/]", item) for item in text.split()
    ]


@pytest.mark.parametrize("lemma", ["", "\tdog"])
def test_a_lemma_with_its_word_class_is_not_the_lemma(new_corpus, write, lemma):
    token = new_corpus(write("t", f"<s>\nDogs\tNNS\tdog-n{lemma}\n</s>\n" * 4)).tokens(0, 1)
    assert token.select("lempos", "lemma").row(0) == ("dog-n", lemma.strip())


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("word,pos,*,^a$\nw,X,1,2\n", ["*_2", "^a$_2"]),
        (parquet(b"word\t^a.*$\t*\nw\t1\t2"), ["^a.*$_2", "*_2"]),
        ('<TEI><w word="1" word_2="2">w</w></TEI>', ["word_2", "word_2_2"]),
        ("<!-- #vrt positional-attributes: wf sid sid_2 -->\nw\t1\t2\n", ["sid_3", "sid_2"]),
    ],
    ids=range(4),
)
def test_any_column_gets_a_name_of_its_own(new_corpus, write, content, names):
    tokens = new_corpus(write("t", content)).tokens()
    assert tokens.select("word", *names).rows() == [("w", "1", "2")]


def test_a_metadata_column_may_have_any_name(new_corpus, write):
    write("f/d.pos", SAMPLES["pos"])
    corpus = new_corpus(write("f/metadata.csv", "file,*\nd.pos,good\n").parent)
    assert corpus.documents()["*_2"].item() == "good"


def test_given_columns_overrule_a_verticals_own(new_corpus, write):
    path = write("t", "<!-- #vrt positional-attributes: word a b -->\nw\t1\tX\n")
    assert new_corpus(path, columns=["word", "-", "pos"]).tokens().row(0)[3:] == ("w", "", "X")


def test_a_quoted_comma_before_an_empty_last_cell(new_corpus, write):
    corpus = new_corpus(write("t.csv", 'word,pos,ner\nAnn,PROPN,PER\n",",PUNCT,\n'))
    assert corpus.tokens().select("word", "pos").rows() == [("Ann", "PROPN"), (",", "PUNCT")]


@pytest.mark.parametrize(
    "table",
    [
        'file,author,year,\nd.pos,"Doe, J",1999,\n',
        'My texts\n\nfile,author,year\nd.pos,"Doe, J",1999.0\n',
        "sep=;\nfile;author;year\nd.pos; Doe, J; 1999\n",
    ],
)
def test_metadata_as_people_save_it(new_corpus, write, table):
    write("f/d.pos", SAMPLES["pos"])
    corpus = new_corpus(write("f/metadata.csv", table).parent)
    assert corpus.documents().select("author", "year").rows() == [("Doe, J", "1999")]


@pytest.mark.parametrize("first", [".\tPUNCT\t.\n\n", ".\tPUNCT\t.\n"])
def test_a_neighbours_empty_lines_do_not_end_the_search_for_sentences(new_corpus, write, first):
    write("f/a", SAMPLES["treetagger"].replace(".\tPUNCT\t.\n", first) + "\n")
    corpus = new_corpus(write("f/b", SAMPLES["treetagger"]).parent)
    assert corpus.documents()["sentences"].to_list() == [3, 3]


def test_short_and_empty_column_files_are_not_prose(corpus, write, caplog):
    write("f/a", SAMPLES["conll2003"])
    write("f/b", "-DOCSTART- -X- -X- O\n\n")
    write("f/c", "")
    corpus.import_files([write("f/d", "Dogs NOUN B-NP O\nrun VERB B-VP O\n").parent])
    assert corpus.documents().select("document", "tokens").rows() == [("a", 14), ("d", 2)]
    assert "decoded" not in caplog.text


def test_a_guessed_header_is_told(corpus, write):
    report = corpus.import_files([write("t", "Wortform\tWortart\tGrund\n" + SAMPLES["treetagger"])])
    assert (report.tokens, "taken for a header" in str(report)) == (14, True)


def test_conllu_is_the_same_alone_and_beside_a_file_that_knows_its_spacing(new_corpus, write):
    write("f/a", conllu_sentence(misc="SpaceAfter=No"))
    alone = write("f/b", conllu_sentence())
    assert new_corpus(alone.parent).import_files([alone]).tokens == 0


def test_conllu_paragraphs_and_spacing_run_over_pieces(new_corpus, write, small_pieces):
    paragraph = conllu_sentence("# newpar\n", "SpaceAfter=No") + conllu_sentence() * 19
    corpus = new_corpus(write("t", paragraph * 2 + conllu_sentence("# newdoc\n")))
    hits = corpus.search("<p/>")
    assert (hits.starts.tolist(), hits.ends.tolist()) == ([0, 40], [40, 80])
    assert prose(corpus).count("a,") == 2


@pytest.mark.parametrize("between", ["</s>\n<g/>\n<s>\n", "</s>\n<s>\n<g/>\n"])
def test_glue_at_the_edge_of_a_piece(new_corpus, write, small_pieces, between):
    corpus = new_corpus(write("t", "<s>\n" + f"a\tX\n{between}b\tX\n</s>\n<s>\n" * 60 + "</s>\n"))
    assert prose(corpus).split() == ["ab"] * 60


def test_range_rows_at_the_edge_of_a_piece(new_corpus, write, tmp_path, small_pieces):
    rows = (f"{n},1-2,du,,\n{n},1,de,0,root\n{n},2,le,1,det\n" for n in range(1, 61))
    corpus = new_corpus(write("t", "sentence_id,token_id,token,head,dep_rel\n" + "".join(rows)))
    assert prose(corpus).split() == ["du"] * 60
    corpus.export(tmp_path / "out.conllu", warn=False)
    assert (tmp_path / "out.conllu").read_text().count("1-2\tdu\t") == 60


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SAMPLES["conllu"].replace("\t", "    "), "with tabs between them"),
        ("a,b,c\n" + 'x,1,2\n"y, z",3,4\n' * 3, "no header names a column of words"),
        ("a,b\n" + "x,1\n" * 6 + "y,3,4\n", "from 2 to 3 cells"),
        ("a,b,c\n1,2\nx,y,z,w\nq,r,s,t,u\nNew York,b\nDoe, J,c\n", "from 2 to 5 cells"),
        (SAMPLES["flattened"].replace(" ", "\xa0"), "no-break spaces"),
        (SAMPLES["flattened"].replace(" ", "\xa0", 2), "no-break spaces"),
        ("id sid tid token pos\nd 1 1 New York PROPN\nd 1 2 a DET\n", "do not line up"),
        ("The    DT   the\ndogs   NNS  dog\nbark   VBP  bark\n" * 2, "lined up with spaces"),
        ("word\tnorm\nemail\tE-mail\nit\tit\n", "beside the words, its header names nothing known"),
    ],
    ids=range(9),
)
def test_a_broken_table_is_not_taken_for_prose(corpus, write, content, cause):
    (failure,) = corpus.import_files([write("t", content)], strict=False).failures
    assert cause in failure.cause


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("https://a.org/x\nhttps://b.org/about\n", "https://a.org/x"),
        ("The sun has set,\nThe day is done at last,\nWe sleep,\n", "sleep"),
        ("Row row your boat\nGently down the stream\nLife is a dream\n" * 5, "boat"),
        ("and/or", "and/or"),
        ("he/she\nhis/her\nyes/no\nin/out\nTCP/IP\n", "TCP"),
        (
            "It was wet,so we sat\nWe read on,ate our tea,and slept well\nThen,at last it was day",
            "tea",
        ),
        ("天下雨了,我们在家。\n看书,喝茶,睡觉。\n后来,天亮了,雨停了,真好。\n", "。"),
    ],
    ids=range(7),
)
def test_prose_is_not_taken_for_annotation(new_corpus, write, content, word):
    assert word in texts(new_corpus(write("t", content)).search("[]"))


def test_an_untagged_first_token_is_no_title_where_others_are_untagged(new_corpus, write):
    path = write("t", "Oh\t\t\nthe\tDT\tthe\nhm\t\t\ndogs\tNNS\tdog\nbark\tVBP\tbark\n")
    assert new_corpus(path).tokens()["word"].to_list() == ["Oh", "the", "hm", "dogs", "bark"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace("\t_\n", "\n", 1), "9 cells; there should be 10"),
        (lambda text: text.replace("\t", " "), "with tabs between them"),
        (lambda text: "junk\n" + text, "1 cell; there should be 10"),
        (lambda text: "x" + text, "ID “x1” is not like"),
    ],
)
def test_conllu_broken_in_its_first_line_is_refused_as_conllu(corpus, write, change, cause):
    with pytest.raises(InputError, match=f"t.conllu, line 1: .*{cause}"):
        corpus.import_files(write("t.conllu", change(conllu_sentence())))


def test_a_table_named_conllu_is_still_a_table(new_corpus, write):
    path = write("t.conllu", "id\tform\tlemma\tupos\ta\tb\tc\n1\tdogs\tdog\tNOUN\t_\t_\t_\n")
    assert new_corpus(path).tokens()["lemma"].to_list() == ["dog"]


def test_conllu_is_exported_with_its_documents_as_they_are_now(new_corpus, write, tmp_path):
    top = "# newdoc id = a\n# meta::genre=news\n# meta::year = 1\n# newdoc url = x\n# sent_id = 1\n"
    second = conllu_sentence("# sent_id = 2\n# newdoc id = b\n")
    corpus = new_corpus(write("t.conllu", conllu_sentence(top) + second))
    corpus.rename_document("a", "new")
    corpus.set_metadata("new", {"genre": "blog", "year": "", "by": "Ann"})
    corpus.export(out := tmp_path / "out.conllu")
    top = "# newdoc id = new\n# meta::genre = blog\n# newdoc url = x\n# meta::by = Ann\n# sent_id = 1\n"
    assert out.read_text() == conllu_sentence(top) + second
