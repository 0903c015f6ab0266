"""WebAnno TSV."""

import re

import pytest

import postil
from tests.formats.annotation.samples import DKPRO, WEBANNO, column, notes, spans


def tsv(layers, *rows):
    return "\n".join(
        ["#FORMAT=WebAnno TSV 3.2", *layers, "", *(r.replace(" ", "\t") for r in rows)]
    )


def test_tags_trees_ids_and_spacing(new_corpus, write, tmp_path):
    corpus = new_corpus(write("a.tsv", WEBANNO))
    assert column(corpus) == ["Oslo", "Zoo", "opens", ".", "😀", "_", "ex-Rome"]
    assert column(corpus, "pos")[3:] == ["PUNCT", "", "SYM", "ADJ"]
    assert column(corpus, "xpos")[3:] == [".", "", "_", "JJ"]
    assert corpus.tokens().select("head", "deprel", "deps").rows()[1:3] == [
        ("3", "nsubj", "1:dep"),
        ("0", "root", ""),
    ]
    assert corpus.regions("s")["sent_id"][0] == "first_1"
    corpus.export(tmp_path / "out.txt", warn=False)
    assert (tmp_path / "out.txt").read_text() == "Oslo Zoo opens.\n😀_ ex-Rome\n"


def test_entities_may_be_stacked_or_on_part_of_a_token(corpus, write):
    report = corpus.import_files(write("a.tsv", WEBANNO))
    assert spans(corpus, "ent", "type", "identifier", "part") == [
        ("Oslo Zoo", "ORG", "", ""),
        ("Oslo", "LOC", "Q585", ""),
        ("ex-Rome", "LOC|old", "", "Rome"),
    ]
    assert notes(report).startswith("line 18: an annotation on part of a token")


def test_custom_layers_chains_slots_and_relations(corpus, write):
    layers = [
        "#T_SP=webanno.custom.Text|",
        "#T_SP=webanno.custom.Frame|ROLE_webanno.custom.Frame:args_Link|webanno.custom.Text|name",
        "#T_SP=webanno.custom.LetterEntity|entity_id|kind",
        f"#T_CH={DKPRO}.coref.type.CoreferenceLink|referenceRelation|referenceType",
        "#T_RL=webanno.custom.Cause|label|BT_webanno.custom.Frame",
    ]
    text = tsv(
        layers,
        "1-1 0-1 a *[1] _ _ _ 7 PER same->4-1 nam[4] _ _",
        "1-2 2-3 b *[1]|*[2] agent 1-1[1] Go _ _ same->4-1 nam[4] why 1-1",
        "",
        "2-1 4-5 c *[2] _ _ _ _ _ *->4-2 pr[4] _ _",
    )
    report = corpus.import_files(write("a.tsv", text))
    assert spans(corpus, "own_Text") == [("a b",), ("b c",)]
    assert spans(corpus, "Frame", "name") == [("b", "Go")]
    assert spans(corpus, "ent", "type", "entity_id") == [("a", "PER", "7")]
    assert spans(corpus, "coref", "chain", "type") == [("a b", "4", "nam"), ("c", "4", "pr")]
    assert "slots of “Frame” are not kept" in notes(report)
    assert "relations of “Cause” are not kept" in notes(report)


def test_single_features_make_up_feats_and_the_only_tags_are_pos(new_corpus, write):
    layers = [
        f"#T_SP={DKPRO}.lexmorph.type.morph.MorphologicalFeatures|number|case|value",
        f"#T_SP={DKPRO}.lexmorph.type.pos.POS|PosValue|coarseValue",
    ]
    text = tsv(layers, "1-1 0-1 a Sing Nom * NN *", r"1-2 2-3 b * * A=b\|C=d VB *")
    corpus = new_corpus(write("a.tsv", text))
    assert column(corpus, "feats") == ["Case=Nom|Number=Sing", "A=b|C=d"]
    assert column(corpus, "pos") == ["NN", "VB"]


def test_a_projects_documents_are_named_by_their_folders(new_corpus, write):
    path = write("project/annotation/letter.txt/ann.tsv", WEBANNO)
    documents = new_corpus(path.parents[2]).documents()
    assert documents.select("document", "annotator").rows() == [("letter", "ann")]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("\tVBZ", "", 11, "9 cells; its layers need 10"),
        ("1-4\t14", "4-Jan\t14", 12, "“4-Jan” is not like 3-1"),
        ("2-3.1", "2-1.1", 18, "does not follow its token"),
        ("#Text=😀", "#T_SP=other|x\n#Text=😀", 14, "not among those at the top"),
    ],
)
def test_a_fault_is_refused_with_its_line(corpus, write, old, new, line, cause):
    with pytest.raises(postil.InputError, match=cause) as raised:
        corpus.import_files(write("a.tsv", WEBANNO.replace(old, new)))
    assert raised.value.line == line


def test_quoted_cells_and_surplus_blanks_make_no_difference(new_corpus, write):
    plain = new_corpus(write("a.tsv", WEBANNO))
    quoted = re.sub(r"[^\t\n]+", r'"\g<0>"', WEBANNO)
    for text in (quoted, WEBANNO.replace("\t\n", "\t_\t_\n")):
        corpus = new_corpus(write("a.tsv", text))
        assert corpus.tokens().equals(plain.tokens())
        assert spans(corpus, "s", "sent_id") == spans(plain, "s", "sent_id")


def test_version_2_is_refused_by_name(corpus, write):
    text = " # webanno.custom.Kind | value\n#id=1\n#text=Go\n1-1\tGo\tB-ACT\t\n"
    with pytest.raises(postil.InputError, match="WebAnno TSV 2"):
        corpus.import_files(write("a.tsv", text))
