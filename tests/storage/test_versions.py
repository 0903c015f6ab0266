"""A corpus of each format version, as that version stored it. These files are never remade."""

import shutil
from pathlib import Path

import pytest

import postil
from postil.storage.schema import FORMAT_VERSION

VERSIONS = Path(__file__).parent / "versions"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_corpus_of_each_version_opens_whole(version, tmp_path):
    with postil.open(shutil.copy(VERSIONS / f"{version}.postil", tmp_path)) as corpus:
        assert corpus.documents().select("document", "tokens", "year").rows() == [
            ("phare", 6, ""),
            ("log", 3, "1902"),
            ("notes", 3, ""),
        ]
        assert corpus.search('[pos="NOUN"]').starts.tolist() == [4, 6, 8, 10]
        assert corpus.search("[]", scope="dated").starts.tolist() == [6, 7, 8]
        assert corpus.search('<hi> "all"').starts.tolist() == [7]
        assert corpus.notes().select("word", "note").rows() == [("Fog", "check the date")]
        assert len(corpus.search('"17"')) == 0
        assert corpus.history()["author"].to_list() == ["Ann"] * 3
        for _ in range(3):
            corpus.undo()
        assert len(corpus.search('"17"')) == 1
        for name in ("phare.conllu", "notes.tsv"):
            corpus.export(tmp_path / name, scope=Path(name).stem)
            assert (tmp_path / name).read_bytes() == (VERSIONS / name).read_bytes()
