"""Reading treebanks, and writing any corpus as CoNLL-U."""

import subprocess
import sys
from pathlib import Path

import conllu
import pytest

from postil.text.prose import read_prose
from tests.corpora import texts
from tests.fuzz.samples import CARREL


def tabbed(text):
    lines = text.lstrip("\n").split("\n")
    return "\n".join(x if x.startswith("#") else "\t".join(x.split()) for x in lines) + "\n"


TREEBANK = tabbed("""
# newdoc id = mer
# meta::genre = news
# newpar
# sent_id = 1
# text = La vue du port.
1 La le DET _ Gender=Fem 2 det 2:det _
2 vue vue NOUN _ Gender=Fem 0 root 0:root _
3-4 du _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case 5:case _
4 le le DET _ Gender=Masc 5 det 5:det _
5 port port NOUN _ Gender=Masc 2 nmod 2:nmod SpaceAfter=No
6 . . PUNCT _ _ 2 punct 2:punct _

# sent_id = 2
# text = 我来_
1 我 我 PRON _ _ 2 nsubj 2:nsubj SpaceAfter=No
2 来 来 VERB _ _ 0 root 0:root SpaceAfter=No
2.1 来 来 VERB _ _ _ _ 2:conj _
3 _ _ SYM _ _ 2 dep 2.1:dep _
""")
PLUS = tabbed("""
# global.columns = ID FORM UPOS PARSEME:MWE
# sent_id = 1
1-2 gaveup _ *
1 gave VERB 1:VPC
2 up ADP 1
""")
TREE = tabbed("""
# sent_id = 1
1 Dogs dog NOUN _ _ 2 nsubj _ _
2 bark bark VERB _ _ 0 root _ _
""")


@pytest.fixture
def exported(tmp_path):
    def exported(corpus, *scope):
        corpus.export(tmp_path / "out.conllu", *scope, warn=False)
        return tmp_path / "out.conllu"

    return exported


def words(path, *fields):
    found = (token for sentence in conllu.parse(path.read_text()) for token in sentence)
    return [tuple(token[field] for field in fields) for token in found]


@pytest.mark.parametrize("text", [TREEBANK, PLUS, TREE], ids=["treebank", "plus", "no id"])
def test_a_treebank_comes_back_byte_for_byte(corpus, write, exported, text):
    report = corpus.import_files(write("t.conllu", text))
    assert (report.notes, corpus.export_losses("out.conllu")) == ([], "")
    assert exported(corpus).read_text() == text


def test_a_treebank_reads_and_searches_as_it_should(new_corpus, write):
    corpus = new_corpus(write("t.conllu", TREEBANK))
    assert str(read_prose(corpus.file.snapshot(), 0, 9)) == "La vue du port. 我来_"
    assert texts(corpus.search('[Gender="Fem"]')) == ["La", "vue"]
    query = '[head.lemma="port" & deprel="det"] within <s sent_id="1"/>'
    assert texts(corpus.search(query)) == ["le"]


@pytest.mark.parametrize(
    ("old", "new", "note"),
    [
        ("6\t.", "7\t.", "line 12: the IDs do not run"),
        ("3-4", "3-9", "line 8: a multiword range does not fit"),
        ("du\t_", "du\tdu", "line 8: a multiword range has annotation"),
        ("2.1\t来", "1.1\t来", "line 18: an empty node's ID"),
        ("\t2\tpunct", "\t9\tpunct", "line 12: a HEAD is no token"),
        ("\t2\tnmod", "\t4\tnmod", "the heads form a cycle"),
        ("\tADP", "\t", "line 9: a cell is empty"),
        ("\tADP", "\tA P", "line 9: a cell holds a space"),
        ("6\t.", "# late\n6\t.", "line 12: a comment stands inside"),
        ("# sent_id = 2\n", "", "line 15: a sentence has no sent_id"),
        ("\n\n#", "\n\n\n#", "line 14: an extra empty line"),
        ("\n\n#", "\n \n#", "line 13: an empty line holds spaces"),
        ("\n\n#", "\n#", "the empty line before a sentence is missing"),
        ("dep\t_\n\n", "dep\t_\n", "line 19: the last sentence lacks"),
        ("\tvue\tvue", "\tvue\u0301\tvue", "line 7: letters are decomposed"),
        ("\n", "\r\n", "end in CR LF"),
    ],
    ids=range(16),
)
def test_a_breach_of_the_specification_is_imported_and_told(corpus, write, old, new, note):
    report = corpus.import_files(write("t.conllu", TREEBANK.replace(old, new)))
    assert len(corpus) == 9 and any(note in text for _, text in report.notes)


def test_penn_tags_go_to_xpos(corpus_of, exported):
    corpus = corpus_of(a="Ann/NNP gave/VBD up/RP dogs/NOUN hm/ZZ")
    assert words(exported(corpus), "upos", "xpos") == [
        ("PROPN", "NNP"),
        ("VERB", "VBD"),
        ("ADP", "RP"),
        ("NOUN", None),
        ("_", "ZZ"),
    ]
    said = corpus.export_losses("out.conllu")
    assert "“NNP”" in said and "XPOS" in said and "left empty for “ZZ”" in said


def test_another_tagset_is_not_taken_for_penns(corpus_of, exported):
    corpus = corpus_of(a="the/AT first/MD dogs/NN2 ran/VVZZ")
    assert words(exported(corpus), "upos", "xpos")[1] == ("_", "MD")


def test_a_tag_that_finds_xpos_taken_is_kept_in_misc(new_corpus, write, exported):
    corpus = new_corpus(write("t.tsv", "word\tpos\txpos\nAnn\tNNP\tNP0\n"))
    assert words(exported(corpus), "upos", "xpos", "misc") == [("PROPN", "NP0", {"pos": "NNP"})]


def test_a_treebanks_own_tags_stay_and_are_named(new_corpus, write, exported):
    corpus = new_corpus(write("t.conllu", text := TREE.replace("NOUN", "NNS")))
    assert "“NNS” are not UD's" in corpus.export_losses("out.conllu")
    assert exported(corpus).read_text() == text


def test_relations_that_are_not_uds_are_named_with_their_scheme(new_corpus, write):
    rows = "chased,0,ROOT\ncats,1,dobj\nmy,2,nmod:poss\n"
    corpus = new_corpus(write("a.csv", "word,head,deprel\n" + rows), write("b.conllu", TREE))
    said = corpus.export_losses("out.conllu")
    assert "“ROOT”, “dobj” are not UD's" in said and "scheme" not in said
    corpus.set_metadata(["a", "b"], {"relations": "ClearNLP"})
    assert "scheme “ClearNLP”" in corpus.export_losses("out.conllu")
    assert corpus.export_losses("out.conllu", "b") == ""


def test_heads_follow_token_numbers_that_have_gaps(new_corpus, write, exported):
    corpus = new_corpus(write("t.csv", "tid,word,head,deprel\n0,a,7,det\n2,b,0,det\n7,c,7,root\n"))
    assert words(exported(corpus), "id", "head") == [(1, 3), (2, 1), (3, 0)]


def test_awkward_metadata_is_named_and_never_merged(new_corpus, write, exported):
    corpus = new_corpus(write("a.conllu", TREE))
    kept = {"a_b": "1", "id": "isbn-1", "first author": "one\ttwo"}
    corpus.set_metadata("a", kept | {"a=b": "2", "title": "one\n# sent_id = 9"})
    said = corpus.export_losses("out.conllu")
    assert "“a=b”" in said and "“title” loses its line breaks" in said
    found = new_corpus(exported(corpus)).file.snapshot().documents.metadata_of(0)
    assert found == kept | {"a_b_2": "2", "title": "one # sent_id = 9"}


@pytest.mark.parametrize("text", [TREE, ("# newdoc id = a\n" + TREE) * 3], ids=["none", "repeated"])
def test_a_new_name_is_written_wherever_the_id_is(new_corpus, write, exported, text):
    corpus = new_corpus(write("a.conllu", text))
    corpus.rename_document("a", "new")
    assert new_corpus(exported(corpus)).documents()["document"].to_list() == ["new"]


def test_a_paragraph_that_starts_inside_a_sentence_is_named(new_corpus, write):
    corpus = new_corpus(write("a.conllu", ("# newpar\n" + TREE) * 2))
    corpus.merge_sentences(2)
    assert "Paragraphs will differ" in corpus.export_losses("out.conllu")


def test_namesakes_stay_apart(new_corpus, write, exported):
    corpus = new_corpus(write("1", TREEBANK), write("2", TREEBANK.replace("vue", "rue")))
    assert new_corpus(exported(corpus)).documents()["document"].to_list() == ["mer", "mer (2)"]


def test_conllu_plus_gives_way_to_what_it_has_no_column_for(new_corpus, write, exported):
    corpus = new_corpus(write("a.conllup", PLUS))
    corpus.edit(0, lemma="give")
    assert "“PARSEME:MWE”" in corpus.export_losses("out.conllu")
    assert words(exported(corpus), "form", "lemma", "misc")[:2] == [
        ("gaveup", "_", None),
        ("gave", "give", {"PARSEME:MWE": "1:VPC"}),
    ]


def test_an_underscore_that_would_read_as_empty_is_named(corpus_of):
    corpus = corpus_of(a="_/SYM/_ dog/NOUN")
    assert corpus.export_losses("out.conllu") == ""
    corpus.edit(1, lemma="_")
    assert "in “lemma” the two get confused" in corpus.export_losses("out.conllu")


def test_other_sources_export_as_valid_conllu(new_corpus, write, exported, tmp_path):
    rows = "new,NNP,2,compound\nyork,NNP,3,nsubj\nsleeps,VBZ,0,root\n"
    numbered = "".join(f"d,1,{n},{row}\n" for n, row in enumerate(rows.split(), 1))
    write("c/pos/d.pos", ("id,sid,tid,token,pos,head,deprel\n" + numbered).replace(",", "\t"))
    write("c/txt/d.txt", "New York sleeps")
    write("c/bib/d.bib", CARREL["c/bib/d.bib"])
    contraction = "1-2,du,,,\n1,de,ADP,2,case\n2,le,DET,0,root\n"
    udpipe = write("u.csv", "token_id,token,upos,head_token_id,dep_rel\n" + contraction)
    path = exported(new_corpus(tmp_path / "c", udpipe))
    validator = Path(sys.executable).with_name("udvalidate")
    run = subprocess.run([validator, "--lang", "ud", "--level", "2", path], capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert "# text = new york sleeps\n" in path.read_text()
