"""Two people work on copies of a treebank and exchange patches, in random sequences.

Each correction puts in a value that is used nowhere else, so a test can see whether it is there.
POSTIL_SEQUENCES=1000 runs that many sequences in place of the first few.
"""

import os
import random
import re
from itertools import count
from string import ascii_lowercase

import polars as pl
import pytest

import postil
from tests.editing.treebanks import SENTENCES, document, validation_errors

SEQUENCES = int(os.environ.get("POSTIL_SEQUENCES", 10))
STEPS = 30
FEATURES = ["Number", "Case", "Number[psor]"]
MARK = re.compile("[Zz]q[a-z]{3}")
REFUSALS = re.compile(
    "contraction|one sentence|already starts|first sentence|depend on itself|head must be|The root|"
    "one root|deps|cut a word off|positions run|its document|One region ends"
)


def marks_in(*texts):
    return {mark.lower() for mark in MARK.findall(" ".join(texts))}


class Copy:
    """A corpus, with every state that undo and redo should give back."""

    def __init__(self, name, folder, rng, new_marks):
        self.corpus = postil.open(folder / f"{name}.postil", create=True)
        self.corpus.author, self.folder, self.rng, self.new_marks = name, folder, rng, new_marks
        self.past, self.future, self.made = [self.state()], [], set()
        self.do(
            lambda: self.corpus.import_files([folder / f"{n}.conllu" for n in ("keeper", "phare")])
        )

    def state(self):
        corpus = self.corpus
        included = corpus.search("[]").starts.tolist()
        tables = corpus.tokens(), corpus.documents(), corpus.notes()
        return *(table.rows() for table in tables), included, self.regions()

    def regions(self):
        """Without their ids, which are each copy's own."""
        tables = (self.corpus.regions(name).drop("region_id") for name in ("ent", "s"))
        rows = (row.items() for table in tables for row in table.to_dicts())
        return sorted(str(sorted(item for item in row if item[1] != "")) for row in rows)

    def marks(self):
        return marks_in(str(self.past[-1]))

    def marks_in_history(self):
        return marks_in(*self.corpus.history(edits=True)["new"])

    def governors(self):
        """For each corrected relation, the imported word that is its head."""
        if not len(self.corpus):
            return {}
        tokens = self.corpus.tokens().with_columns(pl.col("misc").str.extract("Id=([^|]*)"))
        heads = tokens.select("document", "sid", head=pl.col("tid").cast(pl.String), id="misc")
        arcs = tokens.filter(pl.col("deprel").str.contains("zq")).join(heads, on=heads.columns[:3])
        return {deprel.partition(":")[2]: id for deprel, id in arcs["deprel", "id"].rows() if id}

    def do(self, change):
        """Returns the marks that the change has taken away."""
        before, last = self.marks(), self.corpus.history()["change"].max()
        try:
            change()
        except postil.PostilError as error:
            assert REFUSALS.search(str(error))
        if self.corpus.history()["change"].max() == last:
            assert self.state() == self.past[-1]
        else:
            self.past, self.future = [*self.past, self.state()], []
        return before - self.marks()

    def step(self, back):
        if back and len(self.past) > 1:
            self.corpus.undo()
            self.future.append(self.past.pop())
        elif not back and self.future:
            self.corpus.redo()
            self.past.append(self.future.pop())
        assert self.state() == self.past[-1]

    def edit(self):
        corpus, rng, mark = self.corpus, self.rng, next(self.new_marks)
        at = rng.randrange(len(corpus))
        token = corpus.tokens(at, at + 1).row(0, named=True)
        name, head = token["document"], rng.randint(1, 6)
        region = corpus.regions("ent").sample(fraction=1, shuffle=True, seed=at)[:1]
        sentence = corpus.regions("s").filter(pl.col("start") <= at)[-1]
        kind, change = rng.choice(
            [
                ("lemma", lambda: corpus.edit(at, lemma=mark)),
                ("xpos", lambda: corpus.edit(at, xpos=mark, pos=rng.choice(["ADJ", "X"]))),
                ("word", lambda: corpus.edit(at, word=mark)),
                ("feats", lambda: corpus.edit(at, feats=f"Typo=Yes|Case={mark.title()}")),
                ("feats", lambda: corpus.edit(at, **{rng.choice(FEATURES): mark.title()})),
                ("feats", lambda: corpus.edit(at, **{rng.choice(FEATURES): None})),
                ("misc", lambda: corpus.edit(at, **{"misc.Gloss": mark})),
                *[("sense", lambda: self.set_sense(at, mark))] * 2,
                ("tree", lambda: corpus.edit(at, head=head, deprel=f"dep:{mark}")),
                ("tree", lambda: corpus.edit(at, deprel=f"obl:{mark}")),
                ("tree", lambda: corpus.edit(at, head=rng.choice([0, head]))),
                ("tree", lambda: corpus.edit(at, deps=f"{token['deps']}|{head}:dep")),
                ("tree", lambda: corpus.split_token(at, ["sp", "lit"])),
                ("tree", lambda: corpus.merge_tokens(at, at + 2)),
                ("tree", lambda: corpus.split_sentence(at)),
                ("tree", lambda: corpus.merge_sentences(at)),
                ("note", lambda: corpus.note(at, mark, sentence=rng.random() < 0.3)),
                ("", lambda: corpus.exclude(at, at + 3, on=rng.random() < 0.7)),
                *[("", lambda: corpus.add_region("ent", at, at + head, type=mark))] * 3,
                ("region", lambda: corpus.edit_regions(region, type=mark)),
                ("", lambda: corpus.edit_regions(region, end=at)),
                ("region", lambda: corpus.remove_regions(region)),
                ("sentence", lambda: corpus.edit_regions(sentence, speaker=mark)),
                ("name", lambda: corpus.rename_document(name, mark)),
                ("metadata", lambda: corpus.set_metadata(name, {"year": mark})),
            ]
        )
        if kind == "tree":
            may_go = str(
                corpus.tokens()
                .filter(document=name)
                .filter((pl.col("sid") - token["sid"]).abs() <= 2)
                .rows()
            )
            may_go += str(sentence.rows())
        elif kind in ("region", "sentence"):
            may_go = str((region if kind == "region" else sentence).rows())
        elif kind in token:
            may_go = token[kind]
        else:
            documents = corpus.documents().filter(document=name).rows()
            may_go = str(corpus.notes().rows() if kind == "note" else documents)
        assert self.do(change) <= marks_in(may_go)
        self.made.add(mark)

    def set_sense(self, position, mark):
        if "sense" in self.corpus.tokens():
            self.corpus.edit(position, sense=mark)
        else:
            self.corpus.add_attribute("sense")

    def import_again(self):
        name = self.rng.choice([*SENTENCES, "metadata"])
        if name == "metadata":
            (self.folder / "metadata.csv").write_text(
                f"file,year\nkeeper,{self.rng.randrange(9)}\n"
            )
        path = next(self.folder.glob(f"{name}.c*"))
        assert not self.do(lambda: self.corpus.import_files(path))

    def remove(self):
        name = self.rng.choice(self.corpus.documents()["document"])
        self.do(lambda: self.corpus.remove_documents(name))

    def receive(self, sender):
        path, reports = self.folder / "patch.jsonl", []
        sender.corpus.export_patch(path)
        governors, known = self.governors(), sender.marks_in_history()
        lost = self.do(lambda: reports.append(self.corpus.apply_patch(path)))
        # The sender may have changed only those of this copy's corrections that they have had.
        assert not lost & self.made - known
        now, present = self.governors(), str(self.past[-1])
        for mark in governors.keys() & self.made - known:
            assert now.get(mark) == governors[mark] or governors[mark] not in present
        if not reports[0].conflicts:
            assert sender.marks() & sender.made <= self.marks_in_history()
            assert not self.marks() & sender.made - known
        return reports[0]

    def export(self):
        self.corpus.export(path := self.folder / "out.conllu", warn=False)
        assert not len(self.corpus) or not validation_errors(path)
        return path.read_text()


@pytest.fixture
def copies(tmp_path, seed):
    for name in SENTENCES:
        (tmp_path / f"{name}.conllu").write_text(document(name))
    rng = random.Random(seed)
    marks = ("zq" + "".join(ascii_lowercase[n // 26**i % 26] for i in range(3)) for n in count())
    both = [Copy(name, tmp_path, rng, marks) for name in ("Ann", "Bo")]
    yield both
    for copy in both:
        copy.corpus.close()


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_no_correction_is_lost_and_every_export_is_valid(copies):
    rng = copies[0].rng
    for _ in range(STEPS):
        copy, other = rng.sample(copies, 2)
        action = rng.choices(
            ["edit", "undo", "redo", "import", "remove", "patch"], [24, 8, 3, 3, 1, 8]
        )[0]
        if action in ("undo", "redo"):
            for _ in range(rng.randint(1, 2)):
                copy.step(back=action == "undo")
        elif action == "patch":
            copy.receive(other)
        elif action == "import" or not len(copy.corpus):
            copy.import_again()
        else:
            getattr(copy, action)()
        copy.export()


@pytest.mark.parametrize("seed", range(SEQUENCES // 2))
def test_a_copy_that_only_takes_patches_becomes_the_same(copies):
    sender, receiver = copies
    for _ in range(5):
        for action in sender.rng.choices(["edit", "undo", "redo"], [5, 2, 1], k=5):
            if action == "edit":
                sender.edit()
            elif action == "redo" or len(sender.past) > 2:
                sender.step(back=action == "undo")
        assert receiver.receive(sender).conflicts == []
        assert receiver.export() == sender.export()
        assert receiver.state() == sender.state()
    again = receiver.receive(sender)
    assert (again.applied, again.taken_back, again.conflicts) == (0, 0, [])
    assert sender.receive(receiver).conflicts == [] and sender.state() == receiver.state()
