"""Detecting a text's language, and splitting, lemmatising and tagging by it."""

import pytest
from py3langid import classify

from postil import PostilError
from postil.formats.annotating import Annotator
from postil.formats.raw_text import RawText
from postil.text.languages import code_of, language_of, languages_of, listed
from postil.text.paragraphs import join_broken_words

GERMAN = "Die Häuser stehen im Wald, und die Kinder spielen dort jeden Tag."
FRENCH = "L'homme dont je parle a-t-il vu le week-end passer ?"
ENGLISH = "She saw the dogs that were barking in the garden."


@pytest.fixture(scope="module")
def annotator():
    return Annotator("none")


def codes(annotator, *files):
    given = [([RawText("", text) for text in texts], None) for texts in files]
    return [[each.code for each in own] for own in languages_of(given, annotator.identifier)]


def test_codes_and_names():
    assert {code_of(each) for each in ("de", "DE", "de-AT", "ger", " german")} == {"de"}
    assert (code_of("Ancient Greek"), code_of("iw"), listed()["el"]) == ("grc", "he", "Greek")
    for wrong in ("", "xx", "und", "Germish"):
        with pytest.raises(PostilError, match="no language"):
            code_of(wrong)


def test_detection_agrees_with_the_library(annotator):
    texts = [GERMAN, FRENCH, "Мы долго шли по лесу и устали.", "Talo on järven rannalla."]
    assert codes(annotator, *([text] for text in texts)) == [[classify(t)[0]] for t in texts]


def test_short_texts_follow_their_own_file_only(annotator):
    answers = [GERMAN, "Nichts", "ja", "gut", "42", "Mehr Busse am Abend", ENGLISH]
    assert codes(annotator, answers, ["gut"], ["Thanks, Bob"]) == [
        ["de"] * 6 + ["en"],
        ["en"],
        ["en"],
    ]


def test_the_user_overrules_metadata_which_overrules_a_declaration(annotator):
    declared = RawText("", GERMAN, declared_language="en-US")
    described = RawText("", GERMAN, metadata={"language": "Dutch"})
    assert language_of(declared, None, annotator.identifier) == "de"
    assert language_of(described, None, annotator.identifier) == "nl"
    assert language_of(described, "sv", annotator.identifier) == "sv"


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", FRENCH, "L' homme dont je parle a -t-il vu le week-end passer ?"),
        (
            "de",
            "Er kam z.B. am 3. Mai. „Wann?“ fragte sie.",
            "Er kam z.B. am 3. Mai . | „ Wann ? “ fragte sie .",
        ),
        ("fi", "Tiedän, ettei hän tule.", "Tiedän , ettei hän tule ."),
        ("ru", "Кто-то пришёл.", "Кто-то пришёл ."),
        ("zh", "我们喜欢风景。朋友喜欢。", "我们 喜欢 风景 。 | 朋友 喜欢 。"),
        ("hi", "बाज़ार बंद है।हम घर पर हैं।", "बाज़ार बंद है । | हम घर पर हैं ।"),
        ("en", "A 👩‍🔬👍🏽 in 🇫🇮🇸🇪 said--‘Go.’", "A 👩‍🔬 👍🏽 in 🇫🇮 🇸🇪 said -- ‘ Go . ’"),
    ],
)
def test_words_and_sentences(annotator, language, text, expected):
    raw = RawText("", text, metadata={"language": language})
    (batch,) = annotator.batches([[raw]], lambda _: None)
    words = batch.tokens["word"].to_list()
    for start in batch.sentences[:0:-1].tolist():
        words.insert(start, "|")
    assert " ".join(words) == expected


def test_texts_in_several_languages_keep_their_order(annotator):
    texts = [RawText(str(n), text) for n, text in enumerate([GERMAN, ENGLISH, GERMAN, ENGLISH])]
    (batch,) = annotator.batches([texts], lambda _: None)
    assert [each.metadata["language"] for each in batch.openings] == ["de", "en", "de", "en"]
    assert batch.tokens["lemma"].gather(batch.document_starts + 1).to_list()[::2] == ["Haus"] * 2
    assert batch.sentences.tolist() == batch.document_starts.tolist()


def test_hyphens_at_line_ends_in_german():
    start = "Nach einer langen Reise durch das Land kam "
    text = f"{start}der Ein-\nund Ausgang,\n{start}sie her-\nein."
    joined = join_broken_words(text, "de").text
    assert "Ein-\nund" in joined
    assert "herein" in joined


def test_a_corrected_language_replaces_the_tags_that_postil_made(new_corpus, write, tagger):
    corpus = new_corpus(write("a.txt", GERMAN), tagger=tagger, language="en")
    before = corpus.tokens()
    corpus.set_metadata(["a"], {"language": "German"})
    corpus.tag_document("a", tagger)
    assert corpus.tokens()["lemma"][1] == "Haus"
    assert set(corpus.tokens()["pos"]) == {""}
    assert corpus.documents()["tagger"].item() == "none"
    corpus.undo()
    assert corpus.tokens().equals(before)


def test_a_named_model_is_kept_from_another_language(corpus, write, tagger):
    report = corpus.import_files([write("a.txt", GERMAN)], tagger=tagger)
    assert corpus.documents().select("language", "tagger").row(0) == ("de", "none")
    assert "postil download tagger --language de" in str(report.notes)
