import textwrap
import zipfile

import pytest
from fpdf import FPDF

import postil
from postil.text.paragraphs import join_broken_words, paragraphs
from postil.text.prose import read_prose
from tests.benchmarks.repair import shatter
from tests.corpora import texts
from tests.model_hub import pipeline_files
from tests.text.essays import ESSAY

STORY = "The dog didn't bark (much). It slept in the sun.\n\nThen it was gone."


def solid(text):
    return "".join(text.split())


def test_without_a_model_text_is_split_and_can_be_tagged_later(corpus, write, tagger):
    report = corpus.import_files([write("story.txt", STORY)])
    assert "No tagging model was found" in str(report)
    assert (corpus.info()["sentences"], set(corpus.tokens()["pos"])) == (3, {""})
    assert texts(corpus.search("<p/>"))[1] == "Then it was gone ."
    with pytest.raises(postil.PostilError, match="No tagging model"):
        corpus.tag_document("story")
    corpus.edit(0, pos="MINE")
    corpus.tag_document("story", tagger)
    assert corpus.tokens(0, 4).select("lemma", "pos").rows() == [
        ("the", "MINE"),
        ("dog", "NOUN"),
        ("do", "AUX"),
        ("not", "PART"),
    ]
    assert corpus.documents()["tagger"].item().startswith("en_core_web_sm 3.")
    corpus.undo()
    assert set(corpus.tokens()["pos"]) == {"", "MINE"}


def test_the_default_model_is_kept_from_other_languages(new_corpus, write, tagger, monkeypatch):
    monkeypatch.setenv("POSTIL_TAGGER", tagger)
    corpus = new_corpus(
        write("en.txt", STORY), write("fr.txt", "Le chien dort au soleil près du mur. " * 9)
    )
    assert [name[:4] for name in corpus.documents()["tagger"]] == ["en_c", "none"]
    assert texts(corpus.search('[head.lemma="bark" & deprel="nsubj"]')) == ["dog"]


def test_shattered_text_is_rebuilt_and_can_be_read_again_as_it_came(new_corpus, write):
    original = shatter(ESSAY)
    corpus = new_corpus(write("essay.txt", original), write("story.txt", STORY))
    assert len(corpus.search('"harbour" "master"')) == 2
    assert corpus.original_text("essay") == original
    assert corpus.documents()["reconstructed"][0] == "100% of the text"
    corpus.reread_document("essay")
    assert len(corpus.search('"harbour"')) == 0
    assert solid("".join(corpus.tokens()["word"])) == solid(original + STORY)
    corpus.undo()
    assert len(corpus.search("harbour master")) == 2


def test_a_wrapped_text_keeps_every_character(new_corpus, write, tmp_path):
    wrapped = (textwrap.fill(part, 70, break_on_hyphens=False) for part in ESSAY.split("\n"))
    text = "\ufeff" + "\n\n".join(wrapped).replace("\n", "\r\n")
    new_corpus(write("essay.txt", text)).export(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text("utf-8").strip() == ESSAY.replace("\n", "\n\n")


def test_one_long_line_is_tagged_in_pieces(new_corpus, write, small_pieces, monkeypatch):
    monkeypatch.setattr("postil.formats.annotating.pieces.LONGEST_PIECE", 70)
    monkeypatch.setattr("postil.formats.annotating.pieces._CHARACTERS_AT_ONCE", 200)
    text = " ".join(f"Word{n} goes here." for n in range(200))
    corpus = new_corpus(write("long.txt", text))
    assert str(read_prose(corpus.file.snapshot(), 0, len(corpus))) == text
    assert (corpus.info()["sentences"], len(corpus.search("<p/>"))) == (200, 1)


def test_wrapped_lines_are_joined_and_verse_is_not():
    lines = [
        "A line that has been wrapped by a typesetter will div-",
        "ide where it must, but a word such as well-known is well-",
        "known for keeping its hyphen.",
    ]
    assert paragraphs(join_broken_words("\n".join(lines)).text) == [
        "A line that has been wrapped by a typesetter will divide where it must, but a word "
        "such as well-known is well-known for keeping its hyphen."
    ]
    assert paragraphs("the sea\nis wide\n\nand grey") == ["the sea\nis wide", "and grey"]


def pdf(pages, password=None):
    document = FPDF()
    document.set_font("Helvetica", size=11)
    if password:
        document.set_encryption(owner_password=password, user_password=password)
    for lines in pages:
        document.add_page()
        document.rect(10, 200, 50, 50)
        for number, line in enumerate(lines):
            document.text(20, 20 + 5 * number, line)
    return bytes(document.output())


def test_a_pdf_keeps_its_pages(new_corpus, write):
    first = [
        "The keeper of the light wrote down every word that the fisher-",
        "men used for fog, and by her ninth winter she had found so",
    ]
    corpus = new_corpus(
        write("a.pdf", pdf([first, ["many that the inspector did not believe her."]]))
    )
    assert "the fishermen used for fog" in str(read_prose(corpus.file.snapshot(), 0, len(corpus)))
    assert texts(corpus.search('<page n="2"> []')) == ["many"]
    assert corpus.info()["sentences"] == 1


@pytest.mark.parametrize("cause", ["scanned", "encrypted", "broken"])
def test_a_pdf_that_cannot_be_read_says_why(corpus, write, cause):
    content = {
        "scanned": pdf([[]]),
        "encrypted": pdf([["a"]], "secret"),
        "broken": pdf([["a"]])[:60],
    }
    with pytest.raises(postil.InputError, match=cause):
        corpus.import_files([write("a.pdf", content[cause])])


def test_docx(new_corpus, tmp_path):
    body = (
        "<w:p><w:r><w:t>One</w:t><w:tab/><w:t>t</w:t></w:r><w:del><w:r><w:t>x</w:t></w:r></w:del>"
        '<w:r><w:t>wo.</w:t></w:r></w:p><w:p><w:r><w:br w:type="page"/><w:t>Three.</w:t></w:r></w:p>'
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr(
            "word/document.xml", f'<w:document xmlns:w="{namespace}">{body}</w:document>'
        )
    corpus = new_corpus(tmp_path / "a.docx")
    assert (
        texts(corpus.search("<p/>")) == texts(corpus.search("<page/>")) == ["One two .", "Three ."]
    )


def test_tagging_later_adds_features_and_entities_and_spares_corrections(
    new_corpus, write, tmp_path
):
    pipeline_files(folder := tmp_path / "rules")
    corpus = new_corpus(write("a.txt", "Ann saw dogs in New York. The dogs slept."), tagger="none")
    corpus.edit(8, pos="X")
    corpus.tag_document("a", str(folder))
    assert corpus.search('[Number="Plur"]').starts.tolist() == [2, 8]
    assert corpus.search('<ent type="GPE"> []+ </ent>').lines()["hit"].to_list() == ["New York"]
    assert corpus.tokens()["pos"].gather([2, 8]).to_list() == ["NOUN", "X"]
    corpus.undo()
    assert (
        "feats" not in corpus.attributes and "<ent" not in corpus.file.snapshot().blocks.mark_layers
    )
