import pytest

from postil.text.repair.rebuilding import repair
from tests.benchmarks.repair import bare_f1, halves, passage, sentences, shatter, word_f1
from tests.public.data import shared


def solid(text):
    return "".join(text.split())


def test_the_five_papers(new_corpus):
    corpus = new_corpus(shared("papers"))
    name = corpus.documents()["document"][4]
    assert (len(corpus.documents()), name) == (5, "telkomnika-18878")
    assert len(corpus.search('"deep" "neural" "networks"', scope=name)) == 3
    original = shared(f"papers/{name}.txt").read_text()
    assert corpus.original_text(name) == original
    assert corpus.documents()["reconstructed"][4].startswith("98%")
    corpus.reread_document(name)
    assert len(corpus.search('"neural"', scope=name)) == 0
    assert solid("".join(corpus.tokens(17_846)["word"])) == solid(original)
    corpus.undo()
    assert len(corpus.search("deep neural networks", scope=name)) >= 2


def test_the_novel_keeps_every_character(new_corpus, tmp_path):
    path = shared("data/text/Doyle_Hound_1902.txt")
    corpus = new_corpus(path)
    corpus.export(tmp_path / "out.txt")
    assert solid((tmp_path / "out.txt").read_text()) == solid(path.read_text("utf-8-sig"))
    assert (
        "who was usually very late in the mornings, save upon those not infrequent occasions"
        in (tmp_path / "out.txt").read_text()
    )


@pytest.fixture(scope="module")
def paper():
    text = shared("papers/telkomnika-18878.txt").read_text("utf-8")
    return text, repair(text)


def test_the_paper_reads_again(paper):
    text, repaired = paper
    abstract = shared("oracle/telkomnika-abstract.txt").read_text("utf-8")
    assert word_f1(passage(repaired.text, abstract), abstract) >= 99
    assert "deep neural networks" in repaired.text
    assert solid(repaired.text) == solid(text)
    # All but a watermark on each of the ten pages.
    assert repaired.share == pytest.approx(0.978, abs=0.001)
    assert len(repaired.text.splitlines()) == 20


def test_the_papers_fused_tables_are_doubtful(paper):
    repaired = paper[1]
    assert len(repaired.fused_numbers) == 5
    assert all(len(digits) > 100 and digits in repaired.text for digits in repaired.fused_numbers)


def test_a_novel():
    novel = halves(shared("data/text/Doyle_Hound_1902.txt"))[1][:40_000]
    assert word_f1(repair(shatter(novel)).text, novel) >= 97


def test_web_text():
    web = sentences(shared("data/conllu/en_ewt-ud-test.conllu"))
    repaired = repair(shatter(web)).text
    assert bare_f1(repaired, web) >= 97
    # Lower, for the writers' own stray spaces around punctuation count as errors.
    assert word_f1(repaired, web) >= 95


def test_another_language_is_rebuilt_from_its_own_words():
    french = sentences(shared("data/conllu/fr_pud-ud-test.conllu"))[:15_000]
    repaired = repair(shatter(french)).text
    assert solid(repaired) == solid(french)
    assert word_f1(repaired, french) >= 45


def test_a_token_a_line_is_left_alone():
    for path in sorted(shared("data/conllu").glob("*.conllu")):
        rows = (row.split("\t") for row in path.read_text("utf-8").split("\n") if row[:1] != "#")
        text = "\n".join(row[1] if row[0] else "" for row in rows)
        assert repair(text).text is text, path.name
