import functools
import http.server
import threading
import zipfile
from contextlib import contextmanager

import pytest
from fpdf import FPDF

import postil
from postil.text.download import download_english
from postil.text.paragraphs import join_broken_words, paragraphs
from postil.text.prose import read_prose
from tests.corpora import shared, texts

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
    assert set(corpus.tokens()["lemma"]) == {""}


def test_the_default_model_is_kept_from_other_languages(new_corpus, write, tagger, monkeypatch):
    monkeypatch.setenv("POSTIL_TAGGER", tagger)
    corpus = new_corpus(
        write("en.txt", STORY), write("fr.txt", "Le chien dort au soleil près du mur. " * 9)
    )
    assert [name[:4] for name in corpus.documents()["tagger"]] == ["en_c", "none"]
    assert texts(corpus.search('[head.lemma="bark" & deprel="nsubj"]')) == ["dog"]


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


def test_one_long_line_is_tagged_in_pieces(new_corpus, write, small_pieces, monkeypatch):
    monkeypatch.setattr("postil.text.tagging.LONGEST_PIECE", 70)
    monkeypatch.setattr("postil.text.tagging._CHARACTERS_AT_ONCE", 200)
    text = " ".join(f"Word{n} goes here." for n in range(200))
    corpus = new_corpus(write("long.txt", text))
    assert str(read_prose(corpus.snapshot(), 0, len(corpus))) == text
    assert (corpus.info()["sentences"], len(corpus.search("<p/>"))) == (200, 1)


def test_wrapped_lines_are_joined_and_verse_is_not():
    lines = [
        "A line that has been wrapped by a typesetter will div-",
        "ide where it must, but a word such as well-known is well-",
        "known for keeping its hyphen.",
    ]
    assert paragraphs(join_broken_words("\n".join(lines))) == [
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
    assert "the fishermen used for fog" in str(read_prose(corpus.snapshot(), 0, len(corpus)))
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


@contextmanager
def serving(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def test_a_downloaded_model_becomes_the_default(new_corpus, write, tmp_path, monkeypatch):
    import spacy

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "dog"}]], {"POS": "NOUN"})
    nlp.to_disk(tmp_path / "pipeline")
    with zipfile.ZipFile(tmp_path / "model.whl", "w") as wheel:
        wheel.writestr("package/__init__.py", "raise SystemExit")
        for file in (tmp_path / "pipeline").rglob("*"):
            wheel.write(file, f"package/data/{file.relative_to(tmp_path / 'pipeline')}")
    write("page.whl", "<html>Not a model</html>")
    with serving(tmp_path) as address:
        for name in ("missing.whl", "page.whl"):
            with pytest.raises(postil.PostilError, match="could not be downloaded"):
                download_english(tmp_path / "Models", postil.Progress(), address + name)
        assert not list((tmp_path / "Models").iterdir())
        download_english(tmp_path / "Models", postil.Progress(), address + "model.whl")
    assert texts(new_corpus(write("story.txt", STORY)).search('[pos="NOUN"]')) == ["dog"]
