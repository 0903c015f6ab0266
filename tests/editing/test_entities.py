"""Entities are the region `ent`, whatever they came in, and their source's layer follows."""

import random

import pytest

import postil

WORDS = "Ann Lee Bo met in New York .".split(), "Acme grew there .".split()
ENTITIES = [(0, 2, "PER"), (2, 3, "PER"), (5, 7, "LOC"), (8, 9, "ORG")]
STARTS, LENGTH = (0, 8), 12


def labels(entities, letters, template="{}-{}", outside="O"):
    found = [outside] * LENGTH
    for start, end, kind in entities:
        for at in range(start, end):
            found[at] = template.format(letters[(at == start) + 2 * (at == end - 1)], kind)
        follows = any((e, k) == (start, kind) for _, e, k in entities) and start not in STARTS
        if letters == "IIII" and follows:
            found[start] = template.format("B", kind)
    return found


def rows():
    return [(s, t, word) for s, words in enumerate(WORDS, 1) for t, word in enumerate(words, 1)]


def table(heading, *scheme):
    def text(entities):
        cells = zip(rows(), labels(entities, *scheme), strict=True)
        lines = (f"d\t{s}\t{t}\t{word}\t{label}\n" for (s, t, word), label in cells)
        return f"id\tsid\ttid\ttoken\t{heading}\n" + "".join(lines)

    return "d.tsv", text


def treebank(key, letters, outside):
    def text(entities):
        lines = []
        cells = labels(entities, letters, outside=outside)
        for (s, t, word), label in zip(rows(), cells, strict=True):
            misc = "|".join(filter(None, ["A=b", label and f"{key}={label}"]))
            lines += ["\n" * (s > 1) + f"# sent_id = {s}\n"] * (t == 1)
            lines.append(f"{t}\t{word}" + "\t_" * 7 + f"\t{misc}\n")
        return "".join(lines) + "\n"

    return "d.conllu", text


def vertical(tag):
    def text(entities):
        lines = ["<!-- #vrt positional-attributes: word -->", '<text id="d">']
        for at, (s, t, word) in enumerate(rows()):
            lines += ["<s>"] * (t == 1)
            lines += [f"<{tag(kind)}>" for start, _, kind in entities if start == at]
            lines.append(word)
            lines += [f"</{tag(kind).split()[0]}>" for _, end, kind in entities if end == at + 1]
            lines += ["</s>"] * (t == len(WORDS[s - 1]))
        return "\n".join([*lines, "</text>\n"])

    return "d.vrt", text


TEI = {"PER": "persName", "LOC": "placeName", "ORG": "orgName", "MISC": 'name type="MISC"'}
SOURCES = {
    "bio": table("ner", "IBIB"),
    "iob1": table("NE", "IIII"),
    "bioes": table("ent", "IBES"),
    "bilou": table("Label", "IBLU"),
    "bmes": table("ner_tags", "MBES"),
    "spacyr": table("entity", "IBIB", "{1}_{0}", ""),
    "spacy": table("ent_iob\tent_type", "IBIB", "{}\t{}", "O\t"),
    "misc": treebank("NER", "IBIB", "O"),
    "sparse misc": treebank("name", "IBLU", ""),
    "ent": vertical('ent type="{}"'.format),
    "ne": vertical('ne type="{}"'.format),
    "enamex": vertical('ENAMEX TYPE="{}"'.format),
    "tei": vertical(TEI.get),
}
COLUMNS = [name for name, (file, _) in SOURCES.items() if file != "d.vrt"]


@pytest.fixture
def corpus(source, new_corpus, write):
    file, text = SOURCES[source]
    return new_corpus(write(file, text(ENTITIES)))


def entities(corpus):
    return corpus.regions("ent")["start", "end", "type"].rows()


def spans(hits):
    return list(zip(hits.starts.tolist(), hits.ends.tolist(), strict=True))


@pytest.mark.parametrize("source", SOURCES)
def test_entities_are_searched(corpus):
    assert entities(corpus) == ENTITIES
    assert spans(corpus.search('<ent type="PER">[]+</ent>')) == [(0, 2), (2, 3)]
    assert spans(corpus.search("[] [] within ent")) == [(0, 2), (5, 7)]
    assert corpus.search('[ent.type="LOC"]').starts.tolist() == [5, 6]


@pytest.mark.parametrize("source", SOURCES)
def test_the_source_follows_edits_in_its_own_scheme(corpus, source, tmp_path):
    file, text = SOURCES[source]
    rng, states = random.Random(source), [ENTITIES]
    for _ in range(14):
        now, kind = states[-1], rng.choice(list(TEI))
        at = rng.randrange(len(now))
        old, row, others = now[at], corpus.regions("ent")[at], now[:at] + now[at + 1 :]
        action = rng.choice(["add", "move", "type"] + ["remove"] * (len(now) > 3))
        kept = now if action == "add" else others
        free = [
            (start, end)
            for start in range(LENGTH)
            for end in range(start + 1, min(start + 4, 9 if start < 8 else 13))
            if all(end <= a or b <= start for a, b, _ in kept)
        ]
        if action == "add" and free:
            corpus.add_region("ent", *(new := (*rng.choice(free), kind))[:2], type=kind)
        elif action == "move":
            new = (*rng.choice(free), old[2])
            corpus.edit_regions(row, start=new[0], end=new[1])
        elif action == "type":
            new = (*old[:2], kind)
            corpus.edit_regions(row, type=kind)
        else:
            new, kept = None, others
            corpus.remove_regions(row)
        if (wanted := sorted([*kept, *filter(None, [new])])) != now:
            states.append(wanted)
        assert entities(corpus) == wanted
        corpus.export(out := tmp_path / f"out-{file}", warn=False)
        assert out.read_text() == text(wanted)
    corpus.export(out, as_imported=True, warn=False)
    assert out.read_text() == text(ENTITIES)
    for state in states[-2::-1]:
        corpus.undo()
        assert entities(corpus) == state


@pytest.mark.parametrize("source", ["bio", "spacy", "misc", "tei"])
@pytest.mark.parametrize("extension", ["conllu", "vrt", "csv"])
def test_an_export_has_each_entity_once_or_names_the_loss(corpus, extension, new_corpus, tmp_path):
    corpus.add_region("ent", 10, 11, type="LOC")
    out = tmp_path / f"out.{extension}"
    corpus.export(out, warn=False)
    is_lost = "regions and their fields" in corpus.export_losses(out)
    assert entities(new_corpus(out)) == ([] if is_lost else entities(corpus))


@pytest.mark.parametrize("source", SOURCES)
def test_entities_keep_their_tokens_through_splits_and_merges(corpus):
    ids = corpus.regions("ent")["region_id"].to_list()
    corpus.split_token(2, ["B", "o"])
    corpus.split_token(0, ["A", "nn"])
    assert entities(corpus) == [(0, 3, "PER"), (3, 5, "PER"), (7, 9, "LOC"), (10, 11, "ORG")]
    corpus.merge_tokens(7, 9)
    corpus.merge_sentences(9)
    assert entities(corpus) == [(0, 3, "PER"), (3, 5, "PER"), (7, 8, "LOC"), (9, 10, "ORG")]
    assert corpus.regions("ent")["region_id"].to_list() == ids


@pytest.mark.parametrize("source", COLUMNS)
def test_a_column_refuses_what_it_cannot_hold(corpus):
    for start, end, fields, reason in [
        (6, 7, {"type": "ORG"}, "nest or overlap"),
        (3, 4, {"type": "ORG", "link": "Q1"}, "the field"),
        (3, 4, {"type": "two words"}, "the type"),
    ]:
        with pytest.raises(postil.PostilError, match=reason):
            corpus.add_region("ent", start, end, **fields)
    with pytest.raises(postil.PostilError, match="another sentence"):
        corpus.edit_regions(corpus.regions("ent")[3], start=7)
    assert entities(corpus) == ENTITIES and len(corpus.history()) == 1


@pytest.mark.parametrize("source", ["bio"])
def test_an_edit_of_the_column_is_seen(corpus):
    corpus.edit(10, ner="B-LOC")
    corpus.edit(1, ner="O")
    assert entities(corpus) == [(0, 1, "PER"), *ENTITIES[1:], (10, 11, "LOC")]


@pytest.mark.parametrize(
    ("source", "name", "outside"), [("spacyr", "entity", ""), ("sparse misc", "misc.name", "")]
)
def test_labels_in_any_spelling_stay_well_formed(corpus, source, name, outside, tmp_path):
    file, text = SOURCES[source]
    corpus.edit(0, **{name: outside})
    corpus.export(out := tmp_path / f"out-{file}", warn=False)
    assert out.read_text() == text([(1, 2, "PER"), *ENTITIES[1:]])


def test_labels_are_found_in_a_large_misc_that_grows(new_corpus, write):
    lines = ("1\tw" + "\t_" * 7 + f"\tLINE={n}|Side=B\n\n" for n in range(5000))
    corpus = new_corpus(write("d.conllu", "".join(lines)))
    assert entities(corpus) == []
    corpus.edit(4500, misc="LINE=4500|NE=LOC")
    corpus.add_region("ent", 7, 8, type="PER")
    assert entities(corpus) == [(7, 8, "PER"), (4500, 4501, "LOC")]
    assert corpus.tokens(7, 8)["misc"][0] == "LINE=7|NE=PER|Side=B"


def test_bare_types_cannot_part_neighbours(new_corpus, write):
    file, text = table("ner", "IIII", "{1}")
    corpus = new_corpus(write(file, text(ENTITIES[2:])))
    assert entities(corpus) == ENTITIES[2:]
    with pytest.raises(postil.PostilError, match="neighbours"):
        corpus.add_region("ent", 4, 5, type="LOC")
    corpus.add_region("ent", 4, 5, type="ORG")
    assert corpus.tokens()["ner"][3:6].to_list() == ["O", "ORG", "LOC"]


@pytest.mark.parametrize("heading", ["chunk", "label", "supersense"])
def test_chunks_are_no_entities(new_corpus, write, heading):
    file, text = table(heading, "IBIB")
    assert entities(new_corpus(write(file, text([(0, 2, "NP"), (3, 4, "VP")])))) == []


def test_each_document_keeps_its_own_layer_and_scheme(new_corpus, write):
    made = [SOURCES["iob1"], table("NE", "IBES"), SOURCES["ne"]]
    corpus = new_corpus(*(write(f"{n}{f}", text(ENTITIES)) for n, (f, text) in enumerate(made)))
    for start in range(3, 36, LENGTH):
        corpus.add_region("ent", start, start + 1, type="ORG")
    assert corpus.tokens()["NE"][3::LENGTH].to_list() == ["I-ORG", "S-ORG", ""]
    assert (len(corpus.regions("ne")), len(entities(corpus))) == (5, 15)


def test_an_entity_that_two_layers_have_changes_in_both(new_corpus, write):
    text = '<!-- #vrt positional-attributes: word ner -->\n<text>\n<s>\n<ne type="PER">\n'
    corpus = new_corpus(write("d.vrt", text + "Ann\tB-PER\n</ne>\nLee\tO\n</s>\n</text>\n"))
    assert entities(corpus) == [(0, 1, "PER")]
    corpus.edit_regions(corpus.regions("ent"), end=2, type="ORG")
    assert (
        corpus.regions("ne")["start", "end", "type"].rows() == entities(corpus) == [(0, 2, "ORG")]
    )
    assert corpus.tokens()["ner"].to_list() == ["B-ORG", "I-ORG"]


@pytest.fixture
def other(source, new_corpus, write):
    file, text = SOURCES[source]
    return new_corpus(write(f"other/{file}", text(ENTITIES)))


def send(sender, receiver):
    sender.export_patch(path := sender.path.with_suffix(".jsonl"))
    return receiver.apply_patch(path)


@pytest.mark.parametrize("source", ["bioes", "sparse misc", "tei"])
def test_edits_travel_and_are_taken_back(corpus, other):
    corpus.add_region("ent", 10, 11, type="LOC")
    corpus.edit_regions(corpus.regions("ent")[2], start=4)
    corpus.edit_regions(corpus.regions("ent")[1], type="ORG")
    corpus.remove_regions(corpus.regions("ent")[0])
    assert send(corpus, other).conflicts == [] and entities(other) == entities(corpus)
    assert (send(corpus, other).applied, send(other, corpus).applied) == (0, 0)
    for _ in range(4):
        corpus.undo()
    assert send(corpus, other).conflicts == [] and entities(other) == ENTITIES
    assert other.tokens().equals(corpus.tokens())


@pytest.mark.parametrize("source", ["bio", "misc", "ne"])
@pytest.mark.parametrize("theirs", [{"type": "MISC"}, {"start": 3}, None])
@pytest.mark.parametrize("mine", [{"type": "ORG"}, {"end": 8}])
def test_a_patch_spares_a_corrected_entity(corpus, other, mine, theirs):
    corpus.edit_regions(corpus.regions("ent")[2], **mine)
    row = other.regions("ent")[2]
    other.edit_regions(row, **theirs) if theirs else other.remove_regions(row)
    other.add_region("ent", 10, 11, type="LOC")
    wanted = [*entities(corpus), (10, 11, "LOC")]
    report = send(other, corpus)
    assert entities(corpus) == wanted and report.applied == 1
    assert len(report.conflicts) == (theirs is not None or "type" in mine)


@pytest.mark.parametrize("source", ["bio"])
def test_labels_and_entities_spare_each_other(corpus, other):
    corpus.edit_regions(corpus.regions("ent")[2], end=8)
    other.edit(5, ner="B-ORG")
    before = entities(corpus), entities(other)
    assert len(send(other, corpus).conflicts) == len(send(corpus, other).conflicts) == 1
    assert (entities(corpus), entities(other)) == before


def test_joining_sentences_keeps_two_iob1_entities_apart(new_corpus, write):
    text = "word\tner\nAnn\tI-PER\nsaw\tO\nRome\tI-LOC\n\nNew\tI-LOC\nYork\tI-LOC\nslept\tO\n"
    corpus = new_corpus(write("t.tsv", text))
    corpus.merge_sentences(3)
    assert corpus.search('<ent type="LOC"/>').starts.tolist() == [2, 3]
