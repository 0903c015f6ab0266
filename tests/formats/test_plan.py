"""The import plan, encodings, and files that are read the same in any company."""

import random
import re

import pytest

import postil
from postil.importing.choices import Choice
from postil.importing.request import Import
from postil.progress import Progress

RUSSIAN = "Вчера мы долго гуляли по берегу реки и говорили о книгах. Потом пошёл дождь.\n"
POLISH = "Wczoraj płynęliśmy łodzią po jeziorze, a później jedliśmy śniadanie na łące.\n"
TAGGED = "The\tDT\tthe\nowl\tNN\towl\ncalled\tVBD\tcall\n.\t{}\t.\n"
HEADED = "doc_id\tsentence_id\ttoken_id\ttoken\tlemma\tpos\n"


def plan_of(*paths, **choice):
    return Import(paths, Choice(**choice), "none").plan(Progress())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (POLISH, "cp1250"),
        (POLISH, "iso8859-2"),
        ("Die Straße führt über die Brücke. „Schön“, sagte er.\n", "cp1252"),
        ("Χθες περπατήσαμε πολύ δίπλα στο ποτάμι.\n", "cp1253"),
        ("昨日は川の岸を長い間散歩して、本について話しました。\n", "cp932"),
    ],
)
def test_an_older_encoding_is_found_and_doubted(corpus, write, text, encoding):
    path = write("old.txt", text.encode(encoding))
    (plan,) = plan_of(path).files
    assert (plan.encoding, plan.preview.text) == (encoding, text.strip())
    assert "encoding" in plan.doubts
    assert "encoding" not in plan_of(path, encoding=encoding).files[0].doubts
    report = corpus.import_files(path, tagger="none")
    assert "".join(corpus.tokens(0, len(corpus))["word"]) == "".join(text.split())
    assert f"read as {encoding}" in str(report)


def test_files_that_are_read_alike_share_a_line(write):
    paths = [write(f"{name}.txt", TAGGED.format("SENT")) for name in "abcd"]
    paths += [write("t.tsv", HEADED + "a\t1\t1\tBees\tbee\tNOUN\n"), write("x.bib", "@book{k,\n}")]
    *lines, refusal = str(plan_of(*paths)).split("\n")
    assert lines == [
        "a.txt, b.txt and 2 more: format columns; encoding utf-8; columns word,pos,lemma (a guess)",
        "t.tsv: format table; encoding utf-8; columns document,sid,tid,word,lemma,pos",
    ]
    assert refusal.startswith("x.bib, line 1: this is BibTeX")


def test_the_plan_has_the_language_that_the_import_gives(corpus, write):
    paths = write("a.txt", RUSSIAN), write("b.txt", POLISH)
    assert [(each.language, each.doubts) for each in plan_of(*paths).files] == [
        ("ru", ()),
        ("pl", ()),
    ]
    assert [each.language for each in plan_of(*paths, language="Czech").files] == ["cs"]
    corpus.import_files(paths, tagger="none")
    assert corpus.documents()["language"].to_list() == ["ru", "pl"]
    with pytest.raises(postil.PostilError, match="no language"):
        plan_of(*paths, language="Elvish tongue")


def test_a_header_may_name_only_words_and_entity_labels(corpus, write):
    corpus.import_files(write("t.tsv", "word\tNE\nOrla\tB-PER\nrows\tO\n"))
    assert corpus.tokens()["word"].to_list() == ["Orla", "rows"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Un\tart\t2\t>N\nbarco\tn\t0\tUTT\nnovo\tadj\t2\tN<\n\n" * 9, "word,pos,head,deprel"),
        (
            "Sir\tB-PER\tB-PER\tO\nOrl\tO\tI-PER\tO\nrows\tO\tO\tO\n\n" * 9,
            "word,ner,nested_ner2,nested_ner3",
        ),
        (
            "owl\tNN\t12\trare\nhen\tNN\t7\tusual\nfly\tVB\t3\trare\n" * 9,
            "word,pos,column3,column4",
        ),
    ],
)
def test_arcs_and_nested_entities_are_guessed(write, text, columns):
    assert ",".join(plan_of(write("t", text)).files[0].columns.columns) == columns


def test_entities_in_a_column_for_each_depth_all_count_and_are_edited_there(corpus, write):
    corpus.import_files(write("t", "Sir\tB-PER\tB-ORG\nOrl\tO\tI-ORG\nrows\tO\tO\n\n" * 9))
    found = corpus.regions("ent")
    assert sorted(found.select("start", "end", "type").rows())[:2] == [(0, 1, "PER"), (0, 2, "ORG")]
    corpus.remove_regions(found.filter(start=0, type="ORG"))
    assert corpus.tokens(0, 2).select("ner", "nested_ner2").rows() == [("B-PER", "O"), ("O", "O")]
    assert len(corpus.regions("ent")) == len(found) - 1 == 17
    corpus.undo()
    assert len(corpus.regions("ent")) == 18


def test_columns_with_every_cell_in_quotes_are_read(corpus, write):
    corpus.import_files(write("t", re.sub(r"[^\t\n]+", r'"\g<0>"', TAGGED.format("SENT"))))
    assert corpus.tokens(0, 2).select("word", "lemma", "pos").rows() == [
        ("The", "the", "DT"),
        ("owl", "owl", "NN"),
    ]


def test_analysed_words_under_html_are_tokens(corpus, write):
    words = '<w><ana lex="кот" gr="S"/>Коты</w> <w><ana lex="спать" gr="V"/>спят</w>.'
    corpus.import_files(
        write("t.xml", f"<html><body><se>{words}</se><se>{words}</se></body></html>")
    )
    assert corpus.tokens()["lemma"].to_list() == ["кот", "спать", ""] * 2
    assert corpus.info()["sentences"] == 2


def test_a_choice_holds_only_for_its_file(corpus, write):
    paths = tuple(write(f"{name}.txt", TAGGED.format("SENT")) for name in "ab")
    request = Import(paths, choices={str(paths[1]): Choice(columns=("word", "pos", "-"))})
    request.run(corpus.reviewer())
    assert corpus.tokens(0, 8)["lemma"].to_list() == ["the", "owl", "call", "."] + [""] * 4


FILES = {
    "marked": TAGGED.format("SENT") * 2,
    "unmarked": TAGGED.format(".") * 2,
    "other order": "The\tthe\tDT\nowls\towl\tNNS\ncalled\tcall\tVBD\n.\t.\t.\n",
    "few german tags": "Die\tART\tdie\nEulen\tNN\tEule\nriefen\tVVFIN\trufen\n.\t$.\t.\n",
    "closer first": ")\tSYM\t)\n" + TAGGED.format("."),
    "labels": HEADED + "l\ts1\t1\tBees\tbee\tNOUN\nl\ts2\t1\tHum\thum\tVERB\n",
    "numbers": HEADED + "n\t7\t1\tAnts\tant\tNOUN\nn\t8\t1\tGo\tgo\tVERB\n",
    "vertical": '<text id="v">\n' + TAGGED.format("SENT") * 2 + "</text>\n",
    "vertical unmarked": '<text id="w">\n' + TAGGED.format(".") * 2 + "</text>\n",
}


@pytest.mark.parametrize("seed", range(4))
def test_a_file_is_read_the_same_whatever_is_imported_with_it(tmp_path, write, seed):
    def rows(name, paths):
        with postil.open(tmp_path / f"{name}.postil", create=True) as corpus:
            corpus.import_files(paths)
            table = corpus.tokens(0, len(corpus))
            return table.select("document", "sid", "tid", "word", "lemma", "pos").rows()

    paths = [write(f"{name}.txt", text) for name, text in FILES.items()]
    random.Random(seed).shuffle(paths)
    assert rows("together", paths) == [row for path in paths for row in rows(path.stem, [path])]


@pytest.mark.parametrize(
    "text",
    [HEADED + "{0}\t1\t1\tOwls\towl\tNOUN\n", "# newdoc id = {0}\n1\tOwls" + "\t_" * 8 + "\n\n"],
)
def test_files_with_byte_order_marks_can_be_joined(corpus, write, text):
    corpus.import_files(write("both", "".join("\ufeff" + text.format(name) for name in "ab")))
    assert corpus.tokens(0, len(corpus)).select("document", "word").rows() == [
        ("a", "Owls"),
        ("b", "Owls"),
    ]


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("LaTeX", "% A paper\n\\documentclass{article}\n\\begin{document}\nWords go here.\n"),
        ("RIS", "TY  - JOUR\nAU  - Quill, A.\nER  - \n"),
        ("TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n'),
        ("CHAT", "@UTF8\n@Begin\n*CHI: more juice .\n@End\n"),
        ("SQL", "-- A dump\nCREATE TABLE words (word text);\n"),
        ("YAML", "name: tale\nparts:\n  - title: One\n    pages: 3\n  - title: Two\n"),
        ("settings", "[window]\nwidth = 3\nheight = 4\n"),
        ("picture", b"\x89PNG\r\n\x1a\n" + bytes(range(1, 99))),
        ("archive", b"7z\xbc\xaf\x27\x1c" + bytes(range(1, 99))),
    ],
)
def test_data_that_no_format_claims_is_refused_by_name(corpus, write, kind, content):
    with pytest.raises(postil.InputError, match=kind):
        corpus.import_files(write("data.txt", content), tagger="none")
    assert not len(corpus)


@pytest.mark.parametrize(
    "text",
    [
        "[Laughter] That was not the plan at all.\n",
        '["Never" is too strong a word.] She said so twice.\n',
        "Ann: Is it far?\nBo: Not very.\nAnn: Good.\nBo: Yes.\nAnn: Come on then.\n",
        "From Monday on the shop is shut.\n",
        "今天下雨了,我们没有出门。\n" * 3,
        "<Ann> is it far\n<Bo> not very far at all\n",
        "@bo thanks for the lift home\n",
    ],
)
def test_prose_that_starts_like_data_is_read(write, text):
    assert [each.format for each in plan_of(write("prose.txt", text)).files] == ["text"]


def test_the_parts_of_a_saved_page_are_left_out(tmp_path):
    (parts := tmp_path / "saved" / "News_files").mkdir(parents=True)
    (parts / "site.css").write_text("body { color: red }")
    (parts.parent / "News.html").write_text("<html><p>The ferry runs again.</p></html>")
    plan = plan_of(parts.parent)
    assert [each.names for each in plan.files] == [["saved/News.html"]]
    assert [name for name, _ in plan.notes] == ["saved/News_files"]
