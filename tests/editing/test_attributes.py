"""Single features, and the attributes that users add, work as any other attribute does."""

import json
import random

import polars as pl
import pytest

import postil
from tests.editing.treebanks import TREE, document, tree, validation_errors

KEEPER, LIVES, SLEEP, SHIPS = 1, 3, 7, 16
TABLE = "word\tlemma\tpos\nThe\tthe\tDET\nbank\tbank\tNOUN\nbroke\tbreak\tVERB\n"


@pytest.fixture
def treebank(new_corpus, write):
    return lambda text=None: new_corpus(write("in.conllu", text or document("keeper")))


@pytest.fixture
def send(tmp_path):
    def send(sender, receiver):
        sender.export_patch(tmp_path / "patch.jsonl")
        return receiver.apply_patch(tmp_path / "patch.jsonl")

    return send


def value(corpus, position, name="feats"):
    return corpus.tokens()[position, name]


def test_a_feature_is_searched_counted_and_sorted(treebank):
    corpus = treebank()
    corpus.edit(LIVES, **{"Number[psor]": "Dual"})
    for name in ("Number", "number", "feats.Number"):
        assert corpus.search(f'[{name}="Plur"]').starts.tolist() == [SHIPS]
    assert corpus.search('[Number[psor]="Dual" & Number=""]').starts.tolist() == [LIVES]
    assert corpus.search('[head.Number="Sing"]').starts.tolist() == [0, LIVES]
    for name in ("Id", "misc.Id"):
        assert corpus.search(f'[{name}="keeper-1-2"]').starts.tolist() == [KEEPER]
    hits = corpus.search('[Number=".+"]')
    assert hits.sort("hit:Number").starts.tolist() == [SHIPS, KEEPER]
    assert sorted(hits.frequencies("Number").rows()) == [("Plur", 1), ("Sing", 1)]
    counts = dict(corpus.frequencies("Number")[:, :2].rows())
    assert (counts["Plur"], counts["Sing"]) == (1, 1)


def test_feats_follows_a_feature_and_stays_sorted(treebank, tmp_path):
    corpus = treebank()
    before = corpus.tokens()
    assert corpus.edit(KEEPER, Number="Plur", Case="Nom,Acc", Person=3) == 3
    assert value(corpus, KEEPER) == "Case=Acc,Nom|Number=Plur|Person=3"
    edits = corpus.history(edits=True)["attribute", "old", "new"].rows()
    assert edits == [("Number", "Sing", "Plur"), ("Case", "", "Acc,Nom"), ("Person", "", "3")]
    corpus.edit(KEEPER, Case=None, Person="")
    assert value(corpus, KEEPER) == "Number=Plur"
    corpus.export(tmp_path / "out.conllu")
    assert not validation_errors(tmp_path / "out.conllu")
    corpus.undo(), corpus.undo()
    assert corpus.tokens().equals(before)


def test_random_edits_of_features_agree_with_a_dictionary(treebank):
    corpus, rng, wanted = treebank(TREE), random.Random(1), [{} for _ in range(4)]
    for _ in range(20):
        keys = rng.sample(["Number", "NumType", "Number[psor]", "Case", "Abbr"], 2)
        new = {key: rng.choice(["", "A", "B1"]) for key in keys}
        corpus.edit(positions := rng.sample(range(4), 2), **new)
        for at in positions:
            wanted[at] |= new
        pairs = ([f"{key}={text}" for key, text in each.items() if text] for each in wanted)
        spelled = ["|".join(sorted(each, key=str.lower)) for each in pairs]
        assert corpus.tokens()["feats"].to_list() == spelled


def test_a_preview_shows_the_single_feature(treebank):
    changes = treebank().search('[Number=".+"]').changes({"Number": "Plur"})
    assert changes["attribute", "old", "new"].rows() == [("Number", "Sing", "Plur")]


def test_a_key_of_misc_is_set_and_the_spacing_follows(treebank, tmp_path):
    corpus = treebank()
    corpus.edit(SLEEP, SpaceAfter=None, **{"misc.Gloss": "be asleep"})
    assert value(corpus, SLEEP, "misc") == "Gloss=be asleep|Id=keeper-1-8"
    corpus.export(tmp_path / "out.conllu")
    assert "doesn't sleep .\n" in (tmp_path / "out.conllu").read_text()


def test_features_in_another_scheme_keep_their_order(new_corpus, write):
    corpus = new_corpus(write("in.tsv", "word\tfeats\nein\tnum=sg|case=nom\nHund\tmasc|num=sg\n"))
    corpus.edit([0, 1], num="pl")
    assert corpus.tokens()["feats"].to_list() == ["num=pl|case=nom", "masc|num=pl"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"lemmma": "x"}, "did you mean lemma"),
        ({"Lemmma": "X"}, "did you mean lemma"),
        ({"Numbre": "Plur"}, "did you mean Number.*write feats.Numbre"),
        ({"sense": "x"}, "no attribute"),
        ({"head.Number": "Plur"}, "no attribute"),
        ({"Number": "Plur|Case=Nom"}, "cannot hold"),
        ({"Number": "plur"}, "with a capital"),
        ({"Id": "a|b"}, "cannot hold"),
    ],
)
def test_a_wrong_feature_is_refused(treebank, values, message):
    corpus = treebank()
    with pytest.raises(postil.PostilError, match=message):
        corpus.edit(KEEPER, **values)
    assert len(corpus.history()) == 1


def test_a_corpus_without_feats_takes_no_feature(new_corpus, write):
    with pytest.raises(postil.PostilError, match="no attribute"):
        new_corpus(write("in.tsv", TABLE)).edit(1, Number="Sing")


@pytest.mark.parametrize("theirs", [{"Case": "Nom"}, {"feats": "Case=Nom|Number=Sing"}])
def test_different_features_of_a_token_do_not_conflict(treebank, send, theirs):
    ann, bo = treebank(), treebank()
    ann.edit(KEEPER, Number="Plur"), bo.edit(KEEPER, **theirs)
    assert send(ann, bo).conflicts == send(bo, ann).conflicts == []
    assert value(ann, KEEPER) == value(bo, KEEPER) == "Case=Nom|Number=Plur"
    ann.undo(), ann.undo()
    assert send(ann, bo).taken_back == 1
    assert value(bo, KEEPER) == "Case=Nom|Number=Sing"


@pytest.mark.parametrize("theirs", [{"Number": "Dual"}, {"feats": "Number=Dual"}])
def test_the_same_feature_conflicts(treebank, send, theirs):
    ann, bo = treebank(), treebank()
    ann.edit(KEEPER, Number="Plur"), bo.edit(KEEPER, **theirs)
    (conflict,) = send(ann, bo).conflicts
    assert "Number is “Dual” here" in conflict
    assert value(bo, KEEPER) == "Number=Dual"


def test_an_own_attribute_is_one_change(treebank):
    corpus = treebank()
    columns = corpus.tokens().columns
    corpus.add_attribute("sense")
    assert corpus.tokens()["sense"].unique().to_list() == [""]
    assert len(corpus.search('[sense="x"]')) == 0
    corpus.edit('[pos="NOUN"]', sense="thing")
    assert len(corpus.search('[sense="thing"]')) == 5
    assert dict(corpus.frequencies("sense")["sense", "count"].rows())["thing"] == 5
    corpus.undo()
    assert corpus.undo() == "Add the attribute sense"
    assert corpus.tokens().columns == columns
    corpus.redo(), corpus.redo()
    assert value(corpus, KEEPER, "sense") == "thing"


@pytest.mark.parametrize(
    "name",
    [
        *["lemma", "Lemma", "upos", "tag", "token", "sid", "document", "contraction", "id"],
        *["Number", "Case", "Id", "feats.x", "head_word", "s", "doc", "text", "ent", "Sense"],
        *["", "#note", "two words", "1st", "a=b", "a|b", 'a"', "a\n", "x" * 41],
    ],
)
def test_a_name_that_is_taken_or_cannot_be_spelled_is_refused(treebank, name):
    corpus = treebank()
    corpus.add_attribute("sense")
    with pytest.raises(postil.PostilError, match=r"cannot name|already has"):
        corpus.add_attribute(name)
    assert len(corpus.history()) == 2


@pytest.mark.parametrize("suffix", ["tsv", "csv", "xlsx", "parquet", "vrt", "conllu", "txt"])
@pytest.mark.parametrize("source", ["in.tsv", "in.conllu"])
def test_an_own_attribute_is_exported_or_named_as_lost(new_corpus, write, tmp_path, source, suffix):
    corpus = new_corpus(write(source, TABLE if source == "in.tsv" else TREE))
    corpus.add_attribute("sense")
    corpus.edit(1, sense="shore")
    corpus.export(path := tmp_path / f"out.{suffix}", warn=False)
    if suffix == "txt":
        assert "sense" in corpus.export_losses(path)
    else:
        assert new_corpus(path).search('[sense="shore"]').starts.tolist() == [1]
    corpus.export(path, as_imported=True, warn=False)
    assert "sense" not in new_corpus(path).tokens() and b"shore" not in path.read_bytes()


def test_a_copy_keeps_own_attributes_even_if_empty(treebank, tmp_path, send):
    corpus = treebank()
    corpus.add_attribute("sense"), corpus.add_attribute("frame")
    corpus.edit(KEEPER, sense="person", Number="Plur")
    corpus.save_copy(tmp_path / "copy.postil")
    with postil.open(tmp_path / "copy.postil") as copy:
        assert copy.tokens().equals(corpus.tokens())
        copy.edit(KEEPER, frame="Guarding", sense="guard", Case="Nom")
        assert send(copy, corpus).conflicts == []
        assert copy.tokens().equals(corpus.tokens())


def test_a_patch_brings_an_own_attribute_and_takes_it_back(treebank, send):
    ann, bo = treebank(), treebank()
    ann.add_attribute("sense"), ann.edit(KEEPER, sense="person")
    assert (send(ann, bo).applied, send(ann, bo).applied) == (2, 0)
    assert bo.tokens().equals(ann.tokens())
    ann.undo(), ann.undo()
    assert send(bo, ann).applied == 0
    assert send(ann, bo).taken_back == 2
    assert bo.tokens().equals(ann.tokens()) and "sense" not in bo.tokens()


def test_an_attribute_that_the_receiver_uses_is_not_taken_back(treebank, send):
    ann, bo = treebank(), treebank()
    ann.add_attribute("sense")
    send(ann, bo)
    bo.edit(KEEPER, sense="person"), ann.undo()
    send(ann, bo)
    assert value(bo, KEEPER, "sense") == "person"
    assert send(bo, ann).conflicts == [] and value(ann, KEEPER, "sense") == "person"


def test_a_name_that_clashes_in_the_other_copy_is_a_conflict(treebank, send):
    ann, bo = treebank(), treebank()
    ann.add_attribute("sense"), bo.add_attribute("Sense")
    ann.edit(KEEPER, sense="person")
    assert len(send(ann, bo).conflicts) == 2
    assert value(bo, KEEPER, "Sense") == ""


def test_relations_are_tables(treebank):
    corpus = treebank()
    tree, graph = corpus.relations(), corpus.relations("deps")
    assert tree["source_id", "label"].rows() == corpus.tokens()["head", "deprel"].rows()
    assert tree.filter(target=KEEPER)["source"].to_list() == [SLEEP]
    assert graph.filter(target=KEEPER)["source"].to_list() == [LIVES, SLEEP]
    empty = graph.filter(pl.col("target").is_null())
    assert empty["sid", "source_id", "target_id", "label"].rows() == [(2, "2", "5.1", "conj:and")]
    assert graph.filter(source_id="5.1")["label"].to_list() == ["cc", "nsubj", "obj"]
    corpus.edit(KEEPER, head=7, deprel="obj")
    assert corpus.relations().filter(target=KEEPER)["source", "label"].rows() == [(6, "obj")]
    with pytest.raises(postil.PostilError, match="did you mean deps"):
        corpus.relations("dep")


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_merge_keeps_a_value_that_one_token_had(treebank, send, position):
    corpus, colleague = (treebank(tree("the 2 det", "bank 0 root", "side 2 dep")) for _ in "ab")
    corpus.add_attribute("sense")
    corpus.edit(position, sense="shore", Gloss="rive", Typo="Yes")
    corpus.edit(0, SpaceAfter="No")
    corpus.merge_tokens(0, 3)
    feats = "Typo=Yes" if position == 1 else ""
    assert corpus.tokens()["sense", "misc", "feats"].rows() == [("shore", "Gloss=rive", feats)]
    assert send(corpus, colleague).conflicts == []
    assert colleague.tokens().equals(corpus.tokens())


@pytest.mark.parametrize(("is_old", "kept"), [(False, "shore"), (True, "_")])
def test_a_merge_keeps_a_sources_value_unless_its_patch_is_old(
    new_corpus, write, tmp_path, is_old, kept
):
    source = write("t.tsv", "word\tpos\tsense\nriver\tNOUN\tshore\nbank\tNOUN\t_\n")
    sender, receiver = new_corpus(source), new_corpus(source)
    sender.merge_tokens(0, 2), sender.export_patch(path := tmp_path / "p.jsonl")
    if is_old:
        heading, edit = map(json.loads, path.read_text().splitlines())
        edit |= heading["documents"][0] | {"fingerprint": None, "sketch": None, "key": None}
        path.write_text(f'{{"postil patch": 1}}\n{json.dumps(edit)}\n')
    assert receiver.apply_patch(path).applied == 1
    assert value(receiver, 0, "sense") == kept


def test_the_keys_that_ud_has_in_misc_go_there(treebank, new_corpus, write):
    corpus = treebank(tree("From 0 root", "here 1 obl"))
    corpus.edit(0, Translit="From", Lang="en", Gloss="from", CorrectCase="Nom", SpaceAfter="No")
    misc = "CorrectCase=Nom|Gloss=from|Lang=en|SpaceAfter=No|Translit=From"
    assert value(corpus, 0, "misc") == misc and "feats" not in corpus.attributes
    for key in ("Domain", "domain", "Translt"):
        with pytest.raises(postil.PostilError, match=rf"write misc\.{key}"):
            corpus.edit(0, **{key: "shore"})
    table = new_corpus(write("t.tsv", "word\tfeats\nbank\tNumber=Sing\n"))
    with pytest.raises(postil.PostilError, match="Add the attribute misc"):
        table.edit(0, Lang="En")
    table.add_attribute("misc"), table.edit(0, Lang="En")
    assert value(table, 0, "misc") == "Lang=En"


def test_a_patch_adds_attributes_in_their_order(treebank, send):
    sender, receiver = treebank(), treebank()
    for name in ("sense", "animate", "register"):
        sender.add_attribute(name)
    send(sender, receiver)
    assert receiver.attributes == sender.attributes
