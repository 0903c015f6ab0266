"""Real files in every format, against their independently counted sizes."""

import re
import shutil
from collections import Counter

import pytest

from postil.text.prose import read_prose
from tests.corpora import texts
from tests.public.data import SHARED, TABLES, shared

COUNTS = {
    "carrel-homer": (8_746, 309_111),
    "conllu/en_ewt-ud-dev.conllu": (2_001, 25_147),
    "conllu/en_ewt-ud-test.conllu": (2_077, 25_094),
    "conllu/fr_pud-ud-test.conllu": (1_000, 24_726),
    "conllu/ar_pud-ud-test.conllu": (1_000, 20_747),
    "conllu/zh_pud-ud-test.conllu": (1_000, 21_415),
    "conllu/fi_pud-ud-test.conllu": (1_000, 15_813),
    "conllu/vi_vtb-ud-test.conllu": (800, 11_692),
    "conllu/ja_gsd-up-dev.conllup": (507, 12_287),
    "vertical/empirist.vrt": (2_081, 22_858),
    "vertical/siparl.vert": (61, 1_013),
    "vertical/sparv.vrt": (None, 16),
    "vertical/gum-nasa.xml": (50, 1_266),
    "columns/wnut17-dev.conll": (1_009, 15_733),
    "columns/sec-fin3.txt": (303, 13_246),
    "columns/treetagger.txt": (17, 617),
    "inline/opennlp-word_tag.txt": (120, 1_607),
    "inline/brown-ca01": (98, 2_242),
    "tables/udpipe-r.csv": (None, 6_817),
    "tables/booknlp-emma.tsv": (173, 3_972),
    "tei/eltec-lyall.xml": (840, 16_537),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts_and_exports(new_corpus, tmp_path, name):
    path = shared(f"data/{name}")
    corpus = new_corpus(path)
    sentences, tokens = COUNTS[name]
    assert len(corpus) == tokens
    assert sentences in (None, corpus.info()["sentences"])
    if name.startswith("conllu"):
        assert corpus.export_losses("out.conllu") == ""
        corpus.export(tmp_path / "out.conllu")
        assert (tmp_path / "out.conllu").read_bytes() == path.read_bytes()
    if name.startswith("vertical"):
        corpus.export(tmp_path / "out.vrt")
        before, after = (file.read_text().split("\n") for file in (path, tmp_path / "out.vrt"))
        assert [x for x in after if "\t" in x] == [x for x in before if "\t" in x]
        tags = [
            Counter(re.match(r"</?\w*", x)[0] for x in f if re.match(r"</?\w", x))
            for f in (before, after)
        ]
        assert not tags[0] - tags[1]


def test_files_of_all_formats_import_together(new_corpus):
    folders = [
        shared(f"data/{name}") for name in ("vertical", "columns", "inline", "tables", "tei")
    ]
    expected = sum(
        size for name, (_, size) in COUNTS.items() if not name.startswith(("conllu", "carrel"))
    )
    assert len(new_corpus(*folders)) == expected


CASES = sorted((SHARED / "data/conllu-cases").glob("*/*.conllu"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_validators_cases(corpus, path, tmp_path):
    report = corpus.import_files([path], strict=False)
    if path.parent.name != "valid":
        assert report.notes or (report.failures[0].line and report.failures[0].cause)
    elif len(corpus):
        assert (report.notes, report.failures) == ([], [])
        corpus.export(tmp_path / "out.conllu")
        assert (tmp_path / "out.conllu").read_bytes() == path.read_bytes()
    else:
        assert not report.failures


def test_a_carrel_in_a_zip(new_corpus, tmp_path):
    corpus = new_corpus(shutil.make_archive(tmp_path / "homer", "zip", shared("data/carrel-homer")))
    first = corpus.documents().row(0, named=True)
    assert (len(corpus.documents()), first["flesch"]) == (48, "79")
    assert first["keywords"].startswith("achaeans, jove")
    assert texts(corpus.search('<ent type="ORG"/>', scope="homer-iliad-850_02"))[:3] == [
        "Jove",
        "Achaeans",
        "King Agamemnon",
    ]
    rows = sum(
        len(f.read_text().strip().split("\n")) - 1
        for f in shared("data/carrel-homer/ent").iterdir()
    )
    assert len(corpus.search("<ent/>")) > 0.99 * rows


def test_treebanks_read_and_search_as_they_should(new_corpus):
    french = new_corpus(shared("data/conllu/fr_pud-ud-test.conllu"))
    at = int(french.search('"de" "le"').starts[0])
    assert str(read_prose(french.file.snapshot(), at, at + 2)) == "du"
    tokens = french.tokens()
    assert len(french.search('[Gender="Fem"]')) == tokens["feats"].str.contains("Gender=Fem").sum()
    assert texts(
        french.search('[head.lemma="partie" & deprel="amod"] within <s sent_id="n01001011"/>')
    ) == ["grande"]
    for language in ("zh", "ar"):
        path = shared(f"data/conllu/{language}_pud-ud-test.conllu")
        snapshot = new_corpus(path).file.snapshot()
        written = re.findall(r"^# text = (.*)", path.read_text(), re.MULTILINE)
        assert [
            str(read_prose(snapshot, *snapshot.sentence_span(n))) for n in range(50)
        ] == written[:50]


def test_the_four_papers(papers):
    info = papers.info()
    assert (info["documents"], info["sentences"], info["tokens"]) == (4, 792, 17_846)


@pytest.mark.parametrize("name", TABLES)
def test_each_paper_exports_as_it_came(papers, tmp_path, name):
    papers.export(tmp_path / "out.pos", name.removesuffix(".txt"))
    exported, original = (tmp_path / "out.pos").read_bytes(), shared(f"papers/{name}").read_bytes()
    if name.startswith("ajst"):
        assert exported.replace(b"\t", b" ").replace(b"\n", b" ").rstrip(b" ") == original
    else:
        assert exported == original + b"\n"
