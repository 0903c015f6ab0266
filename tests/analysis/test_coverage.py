"""A number covers what it says: options, samples, and text that is left out."""

import random

import pytest

import postil


@pytest.fixture
def dogs(corpus_of):
    return corpus_of(a="\n".join(["The/DET dog/NOUN barks/VERB ./PUNCT"] * 100))


def test_an_empty_stop_list_stops_nothing(new_corpus, write):
    write("carrel/etc/stopwords.txt", "")
    write("carrel/txt/a.txt", "the dog")
    table = write("carrel/pos/a.pos", "id\tsid\ttid\ttoken\tlemma\tpos\na\t1\t1\tthe\tthe\tDT\na\t1\t2\tdog\tdog\tNN\n")  # fmt: skip
    corpus = new_corpus(table.parents[1])
    for stop_words in (True, []):
        assert corpus.frequencies(stop_words=stop_words)["word"].to_list() == ["the", "dog"]
        assert corpus.search("dog").collocates(stop_words=stop_words)["word"].to_list() == ["the"]
        assert corpus.ngrams(stop_words=stop_words)["ngram"].to_list() == ["the dog"]
        assert corpus.overview(stop_words=stop_words)["counted"] == 2


def test_either_apostrophe_in_a_stop_list_stops_both(corpus_of):
    corpus = corpus_of(d="dog 'll ’ll ’d ’m ’re ’ve N’T ’s\nl' l’ qu' qu’")

    def left(stop_words):
        return " ".join(corpus.frequencies(stop_words=stop_words)["word"])

    assert left(True) == "dog l' l’ qu' qu’"
    assert "l'" not in left(["l’"]).split() and "qu’" not in left("qu'").split()
    corpus.set_stop_words(["l’", "qu'"])
    assert left(True).endswith("N’T ’s")


def test_one_string_is_a_list_of_one(dogs):
    for count in (
        lambda **options: dogs.profile("dog", **options),
        dogs.frequencies,
        dogs.search("barks").collocates,
    ):
        assert len(count(tags="NOUN")) and count(tags="NOUN").equals(count(tags=["NOUN"]))
    dogs.set_stop_words("dog")
    assert dogs.frequencies(stop_words=True)["word"].to_list() == ["The", "barks", "."]


def test_every_long_call_reports_progress_and_can_be_cancelled(dogs):
    hits = dogs.search("dog")
    for call, *arguments in (
        (hits.collocates,),
        (hits.distribution,),
        (hits.frequencies,),
        (hits.having, "word", "dog"),
        (hits.sort, "R1"),
        (hits.near, "the"),
        (hits.lines,),
        (dogs.search, "dog"),
        (dogs.frequencies,),
        (dogs.ngrams,),
        (dogs.keywords, hits),
        (dogs.overview,),
        (dogs.profile, "dog"),
        (dogs.save_subcorpus, "some", "", "dog"),
        (dogs.findings,),
    ):
        progress = postil.Progress()
        call(*arguments, progress=progress)
        progress.cancel()
        with pytest.raises(postil.Cancelled):
            call(*arguments, progress=progress)


def test_a_sample_has_the_rate_of_all_the_hits(dogs):
    hits = dogs.search("dog")
    for part in (hits.sample(10), hits.sample(50).sort("R1").sample(10), hits[:10]):
        assert part.per_million == 250_000
        assert part.distribution().row(0, named=True) == {
            "document": "a",
            "count": 10,
            "all_hits": 100,
            "per_million": 250_000,
            "tokens": 400,
        }
    assert hits.sample(100).distribution().equals(hits.distribution())


def test_a_narrowed_sample_has_the_rate_of_all_the_hits_so_narrowed(corpus_of):
    hits = corpus_of(a="\n".join(["big dog"] * 30 + ["old Dog"] * 20)).search("dog")
    assert hits.sample(10).near("big", 1, 0).per_million == 300_000
    assert hits.near("big", 1, 0).sample(10).per_million == 300_000
    assert hits.sample(10).having("word", "Dog").distribution()["all_hits"].to_list() == [20]


def test_a_seed_gives_the_lines_that_it_always_has(dogs):
    assert dogs.search("dog").sample(4, seed=1).starts.tolist() == [181, 201, 297, 381]


@pytest.mark.parametrize("seed", range(3))
def test_a_sample_is_found_again_after_edits_and_their_undoing(corpus_of, seed):
    rng = random.Random(seed)
    corpus = corpus_of(
        **{
            name: "\n".join(f"a b c/NOUN/{name}{number} d e" for number in range(20))
            for name in "xyz"
        }
    )

    def lines():
        return corpus.search('[pos="NOUN"]').at(anchors).frequencies("lemma")["lemma"].to_list()

    sample = corpus.search('[pos="NOUN"]').sample(25, seed)
    anchors, drawn = sample.anchors(), sample.frequencies("lemma")["lemma"].to_list()
    states = [drawn]
    for step in range(9):
        at = int(rng.choice(corpus.search('"a" "b" [pos="NOUN"] "d" "e"').starts))
        gone = {corpus.tokens(at + 2, at + 3)["lemma"].item()} if step % 3 == 2 else set()
        if gone:
            corpus.edit(at + 2, pos="VERB")
        elif step % 3:
            corpus.merge_tokens(at, at + 2)
        else:
            corpus.split_token(at + 1, ["b", "b", "b"])
        states.append([lemma for lemma in states[-1] if lemma not in gone])
        assert sorted(lines()) == sorted(states[-1])
    corpus.remove_documents(["x"])
    assert sorted(lines()) == sorted(lemma for lemma in states[-1] if lemma[0] != "x")
    for state in reversed(states):
        corpus.undo()
        assert sorted(lines()) == sorted(state)
    corpus.redo()
    assert sorted(lines()) == sorted(drawn)


def test_a_line_stays_when_its_own_tokens_are_split_or_merged(corpus_of):
    corpus = corpus_of(d="x/N y/N\nice/N cream/N cone/N\nz/N")
    anchors = corpus.search("[]")[3:4].anchors()
    corpus.merge_tokens(2, 5)
    assert corpus.search("[]").at(anchors).starts.tolist() == [2]
    corpus.undo()
    corpus.split_token(3, ["cre", "am"])
    assert corpus.search("[]").at(anchors).starts.tolist() == [3]
    assert corpus.search("am").at(anchors).starts.tolist() == [4]
    assert len(corpus.search('"ice|cone"').at(anchors)) == 0


def test_left_out_text_chooses_no_subcorpus(corpus_of):
    corpus = corpus_of(a="Fog .\nDogs bark .", b="Fog lifts .")
    corpus.exclude(0, 2)
    corpus.save_subcorpus("foggy", query="fog")
    assert corpus.overview(scope="foggy")["by_document"]["document"].to_list() == ["b"]


def test_left_out_text_narrows_no_hits_and_lengthens_no_sentence(corpus_of):
    corpus = corpus_of(a="fog page lifts")
    corpus.exclude(1, 2)
    assert len(corpus.search("fog").near("page")) == 0
    assert len(corpus.search("fog").near("page", present=False)) == 1
    assert len(corpus.search("fog", include_excluded=True).sort("R1").near("page")) == 1
    assert corpus.overview()["sentence_lengths"].rows() == [(2, 1)]
    assert corpus.overview(include_excluded=True)["sentence_lengths"].rows() == [(3, 1)]


def test_left_out_text_lends_no_lemma_to_all_forms(corpus_of):
    corpus = corpus_of(a="saw/V/see\nsaw/N/saw saws/N/saw sees/V/see")
    corpus.exclude(0, 1)
    assert corpus.search("saw", all_forms=True).starts.tolist() == [1, 2]
