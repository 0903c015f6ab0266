"""Regions of any name: listed, searched, edited, undone, exported and passed on."""

import random
import subprocess
import sys

import pytest

import postil
from postil.annotation import region_layers
from tests.editing.test_entities import send, spans
from tests.editing.treebanks import document

VERTICAL = """<!-- #vrt positional-attributes: word -->
<text id="a">
<p n='1'  note=a&b>
<s id="s1">
<q who="Ann &amp; Bo" start="x=">
one
<q who="">
two
</q>
</q>
three
</s>
<s id="s2">
four
five
</s>
</p>
</text>
"""


@pytest.fixture
def tagged(new_corpus, write):
    return new_corpus(write("a.vrt", VERTICAL))


@pytest.fixture
def treebank(new_corpus, write):
    return new_corpus(write("keeper.conllu", document("keeper")))


def exported(corpus, name):
    corpus.export(path := corpus.path.with_name(name), warn=False)
    return path.read_text()


def test_fields_are_columns_and_the_source_keeps_its_spelling(tagged):
    assert tagged.regions("q").drop("region_id").to_dicts() == [
        {"start": 0, "end": 2, "document": "a", "who": "Ann & Bo", "q.start": "x="},
        {"start": 1, "end": 2, "document": "a", "who": "", "q.start": ""},
    ]
    assert exported(tagged, "out.vrt") == VERTICAL
    tagged.edit_regions(tagged.regions("p"), end=3)
    assert "<p n='1'  note=a&b>" in exported(tagged, "out.vrt")
    tagged.edit_regions(tagged.regions("p"), n=None, kind='"x"')
    assert '<p note="a&amp;b" kind="&quot;x&quot;">' in exported(tagged, "out.vrt")


def test_random_regions_agree_with_a_plain_list(small_pieces, corpus_of):
    corpus = corpus_of(a=" ".join(["w/w/X"] * 30), b=" ".join(["w/w/X"] * 30))
    rng, states = random.Random(1), [{}]
    for number in range(45):
        now, first = dict(states[-1]), rng.choice([0, 30])
        start, end = sorted(rng.sample(range(first, first + 31), 2))
        id = rng.choice([None, None, *rng.sample(list(now), min(len(now), 2))])
        if id is None:
            now[corpus.add_region("x", start, end, n=number)] = start, end, str(number)
        elif first <= now[id][0] < first + 30:
            corpus.edit_regions(id, start=start, end=end, n=number)
            now[id] = start, end, str(number)
        else:
            corpus.remove_regions(id)
            del now[id]
        states.append(now)
        edges = sorted({region[:2] for region in now.values()})
        pairs = {(at, at + 2) for a, b in edges for at in range(a, b - 1)}
        widest = [(a, b) for a, b in edges if sum(c <= a and b <= d for c, d in edges) == 1]
        if edges:
            assert spans(corpus.search("[] [] within x")) == sorted(pairs)
            assert spans(corpus.search("[]+ within x")) == spans(corpus.search("<x/>")) == widest
        touching = region_layers.touching(corpus.view().snapshot, "x", 17, 19)
        assert {(r.start, r.end) for r in touching} == {
            (a, b) for a, b in edges if a < 19 and b > 17
        }
    for state in states[:0:-1]:
        rows = corpus.regions("x")["region_id", "start", "end", "n"].rows() if state else []
        assert {id: tuple(rest) for id, *rest in rows} == state
        corpus.undo()
    assert corpus.regions("x").is_empty()


def test_overlap_is_named_as_a_loss(tagged, tmp_path):
    assert "that overlap" not in tagged.export_losses(tmp_path / "out.vrt")
    tagged.add_region("q", 1, 4)
    assert "“q” that overlap" in tagged.export_losses(tmp_path / "out.vrt")


def test_ids_last_through_reshaping_and_removal(tagged, write):
    ids = [tagged.add_region("x", 0, 3), tagged.add_region("x", 2, 5)]
    tagged.import_files(write("b.vrt", VERTICAL.replace("one", "six").replace('"a"', '"b"')))
    tagged.split_token(2, ["th", "ree"])
    tagged.merge_tokens(0, 2)
    tagged.split_sentence(2)
    tagged.remove_documents("a")
    tagged.undo()
    assert tagged.regions("x")["start", "end", "region_id"].rows() == [
        (0, 3, ids[0]),
        (1, 5, ids[1]),
    ]
    assert tagged.regions("q", scope="b")["document"].to_list() == ["b", "b"]


def test_sentences_have_their_comments_as_fields(treebank):
    sentences, source = treebank.regions("s"), document("keeper")
    assert sentences["sent_id"].to_list() == ["keeper-1", "keeper-2", "keeper-3"]
    assert treebank.edit_regions(sentences[1], sent_id="two", text_de="Tee") == 1
    assert len(treebank.search('<s text_de="Tee"/>')) == 1
    changed = source.replace("keeper-2\n", "two\n").replace("milk.\n", "milk.\n# text_de = Tee\n")
    assert exported(treebank, "out.conllu") == changed
    treebank.undo()
    with pytest.raises(postil.PostilError, match="nothing about a sentence"):
        treebank.edit_regions(sentences[1], newdoc_id="other")
    assert exported(treebank, "out.conllu") == source


def test_contractions_are_regions(treebank):
    found = treebank.regions("contraction")
    assert found["start", "end", "form"].rows() == [(5, 7, "doesn't")]
    assert spans(treebank.search("<contraction/>")) == [(5, 7)]
    treebank.edit_regions(found, form="dont")
    assert "6-7\tdont" in exported(treebank, "out.conllu")


def test_a_paragraph_that_comments_cannot_show_is_named(treebank, tmp_path):
    treebank.add_region("p", 0, 9)
    assert "Paragraphs will differ" in treebank.export_losses(tmp_path / "out.conllu")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.add_region("x", 2, 2), "cannot run"),
        (lambda c: c.add_region("x", -1, 2), "cannot run"),
        (lambda c: c.add_region("x", 1, 99), "cannot run"),
        (lambda c: c.add_region("x", 4, 6), "its document"),
        (lambda c: c.add_region("x", 0.5, 2), "whole numbers"),
        (lambda c: c.add_region("two words", 0, 2), "starts with a letter"),
        (lambda c: c.add_region("doc", 0, 2), "a meaning already"),
        (lambda c: c.add_region("s", 0, 2), "split and merged"),
        (lambda c: c.add_region("x", 0, 2, **{"a b": "c"}), "cannot be named"),
        (lambda c: c.add_region("x", 0, 2, note="a\nb"), "line break"),
        (lambda c: c.remove_regions(c.regions("s")), "split and merged"),
        (lambda c: c.remove_regions(c.regions("q").drop("region_id")), "region_id"),
        (lambda c: c.remove_regions("q/9/9"), "not there"),
        (lambda c: c.edit_regions(c.regions("q"), end=3), "only one"),
        (lambda c: c.regions("quote"), "no region quote"),
    ],
)
def test_a_mistake_is_refused(tagged, write, call, message):
    tagged.import_files(write("b.vrt", "<text>\n<s>\nsix\n</s>\n</text>\n"))
    with pytest.raises(postil.PostilError, match=message):
        call(tagged)
    assert len(tagged.history()) == 2


def test_the_history_lists_the_edits(tagged):
    tagged.edit_regions(tagged.add_region("x", 1, 3, a="b"), a="c")
    assert tagged.history(edits=True)["action", "attribute", "offset", "old", "new"].rows() == [
        ("region", "x", 1, "", '{"a": "b"}'),
        ("region", "x", 1, '{"a": "b"}', '{"a": "c"}'),
    ]


def test_a_copy_has_no_former_field_and_keeps_its_corrections(tagged, new_corpus, tmp_path):
    other = new_corpus(tmp_path / "a.vrt")
    tagged.remove_regions(tagged.add_region("secret", 0, 1))
    tagged.edit_regions(tagged.regions("p"), note="x")
    tagged.edit_regions(tagged.regions("p"), note="a&b")
    other.edit_regions(other.regions("p"), n="2")
    tagged.save_copy(path := tmp_path / "copy.postil")
    with postil.open(path) as copy:
        assert copy.regions("p").equals(tagged.regions("p"))
        assert len(send(other, copy).conflicts) == 1
        with pytest.raises(postil.PostilError, match="no region secret"):
            copy.regions("secret")


def test_a_patch_does_not_merge_away_an_edge_or_a_sentence(tagged, new_corpus, tmp_path):
    other = new_corpus(tmp_path / "a.vrt")
    tagged.add_region("x", 4, 5)
    tagged.edit_regions(tagged.regions("s")[1], id="mine")
    other.merge_tokens(3, 5)
    other.merge_sentences(3)
    assert len(send(other, tagged).conflicts) == 2
    assert tagged.regions("s")["id"].to_list() == ["s1", "mine"]


def test_regions_in_view_are_read_without_polars(treebank):
    treebank.edit(0, misc="NER=B-PER")
    treebank.add_region("x", 0, 2)
    script = f"""
import sys, postil
from postil.annotation.region_layers import touching
with postil.open({str(treebank.path)!r}) as corpus:
    snapshot = corpus.view().snapshot
    counts = [len(touching(snapshot, name, 0, 6)) for name in ("ent", "x", "s", "contraction")]
assert counts == [1] * 4 and "polars" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def sentences_with_ids(*ids):
    return "".join(f"# sent_id = {id}\n1\tFog" + "\t_" * 8 + "\n\n" for id in ids)


def test_a_sentences_id_is_the_only_one_in_its_file(new_corpus, write):
    files = {"a.conllu": ("s1", "s2"), "b.conllu": ("s1", "s3")}
    corpus = new_corpus(*(write(name, sentences_with_ids(*ids)) for name, ids in files.items()))
    for rows, id in ((corpus.regions("s")[0], "s2"), (corpus.regions("s")[:2], "new")):
        with pytest.raises(postil.PostilError, match=f"cannot have the sent_id “{id}”"):
            corpus.edit_regions(rows, sent_id=id)
    corpus.edit_regions(corpus.regions("s")[0], sent_id="s3")
    assert corpus.regions("s")["sent_id"].to_list() == ["s3", "s2", "s1", "s3"]


def test_a_regions_field_needs_no_prefix_where_it_is_clear(new_corpus, write):
    corpus = new_corpus(write("a.conllu", sentences_with_ids("s1", "s2")))
    assert corpus.search('[sent_id="s2"]').starts.tolist() == [1]
    with pytest.raises(postil.PostilError, match="did you mean sent_id"):
        corpus.search('[sentid="s2"]')
    corpus.add_region("quote", 0, 1, who="Ann"), corpus.add_region("turn", 1, 2, who="Ann")
    with pytest.raises(postil.PostilError, match=r"write quote\.who or turn\.who"):
        corpus.search('[who="Ann"]')
    corpus.add_attribute("who")
    assert len(corpus.search('[who=""]')) == 2


def test_the_loss_of_sentences_fields_is_named(new_corpus, write, tmp_path):
    corpus = new_corpus(write("a.conllu", sentences_with_ids("s1")))
    assert "fields such as “sent_id”" in corpus.export_losses(tmp_path / "out.vrt")
    assert corpus.export_losses(tmp_path / "out.conllu") == ""
