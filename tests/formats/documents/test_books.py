"""EPUB, and Project Gutenberg's books in every form."""

import pytest

from tests.formats.documents.reading import package, read, read_all, refusal

CONTAINER = '<container><rootfiles><rootfile full-path="B/book.opf"/></rootfiles></container>'
NAV = '<item id="nav" href="nav.xhtml" properties="nav"/>'
NCX = '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'


def xhtml(body):
    return f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'


def epub(listing="", **others):
    opf = f"""<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
    <metadata><dc:title>Gulls</dc:title><dc:title>A study</dc:title><dc:creator>Ann Lee</dc:creator>
    <dc:creator id="t">Bo Ek</dc:creator><meta refines="#t" property="role">trl</meta>
    <dc:language>en</dc:language><dc:date>1999-05-06T00:00:00Z</dc:date></metadata>
    <manifest>{listing}<item id="b" href="text/a.xhtml"/><item id="a" href="text/z%20z.xhtml"/></manifest>
    <spine><itemref idref="nav"/><itemref idref="a"/><itemref idref="b"/></spine></package>"""
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": CONTAINER,
        "B/book.opf": opf,
        "B/text/z z.xhtml": xhtml(
            '<h1>One</h1><p>Gulls&nbsp;cry<a epub:type="noteref">1</a>.</p><h1 id="two">Two</h1>'
        ),
        "B/text/a.xhtml": xhtml('<p>They fly.</p><aside epub:type="footnote">Loudly.</aside>'),
        "B/nav.xhtml": xhtml(
            '<nav epub:type="toc"><ol><li><a href="text/z%20z.xhtml">I</a></li>'
            '<li><a href="text/z%20z.xhtml#two">II</a></li></ol></nav>'
        ),
        "B/toc.ncx": "<ncx><navMap>"
        '<navPoint><navLabel><text>I</text></navLabel><content src="text/z%20z.xhtml"/></navPoint>'
        '<navPoint><navLabel><text>II</text></navLabel><content src="text/z%20z.xhtml#two"/></navPoint>'
        "</navMap></ncx>",
    }
    return package({name: part for name, part in (parts | others).items() if part})


@pytest.mark.parametrize("listing", [NAV, NCX], ids=["3", "2"])
def test_epub(listing):
    found = read(epub(listing))
    assert found.paragraphs == ["One", "Gulls\xa0cry.", "Two", "They fly.", "Loudly."]
    assert found.metadata == {"title": "Gulls", "author": "Ann Lee", "date": "1999-05-06"}
    chapters = [
        (fields["title"], text) for name, text, fields in found.stretches if name == "chapter"
    ]
    assert chapters == [("I", "One\n\nGulls\xa0cry."), ("II", "Two\n\nThey fly.\n\nLoudly.")]
    assert (found.regions("note"), found.language) == (["Loudly."], "en")


def test_without_contents_each_file_is_a_chapter():
    assert [text[:3] for text in read(epub()).regions("chapter")] == ["One", "The"]


def test_a_missing_file_is_noted():
    found = read(epub(**{"B/text/a.xhtml": None}))
    assert (found.paragraphs[-1], "B/text/a.xhtml is missing" in found.notes) == ("Two", True)


def test_drm_is_refused_but_hidden_fonts_are_not():
    def locked(part):
        listing = f'<encryption><CipherReference URI="{part}"/></encryption>'
        return epub(**{"META-INF/encryption.xml": listing, "META-INF/rights.xml": "<r/>"})

    assert "Adobe's DRM" in refusal(locked("B/text/a.xhtml")).cause
    assert read(locked("B/font.otf")).paragraphs[0] == "One"


FIELDS = "Title: Gulls\n       and Terns\n\nAuthor: Ann Lee\n\nLanguage: English\n\n"
BOOK = "Gulls cry.\n\nTerns dive."
NEW = (
    f"The Project Gutenberg eBook of Gulls\n\nFree for all.\n\n{FIELDS}"
    f"*** START OF THE PROJECT GUTENBERG EBOOK GULLS ***\n\n{BOOK}\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK GULLS ***\n\nThe terms."
)
MIDDLE = (
    f"{FIELDS}***START OF THIS PROJECT GUTENBERG EBOOK GULLS\nAND TERNS***\n\n\nProduced by Bo\nand Cy\n\n\n"
    "Gulls _cry_.\n\nTerns dive.\n\nEnd of Project Gutenberg's Gulls, by Ann Lee\n\n"
    "***END OF THIS PROJECT GUTENBERG EBOOK GULLS***\n\nThe terms."
)
SMALL_PRINT = (
    "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nThe terms.\n\n"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n"
)
OLD = (
    f"**The Project Gutenberg Etext of Gulls and Terns, by Ann Lee**\n\n{SMALL_PRINT}{BOOK}\n\n"
    "End of the Project Gutenberg Etext of Gulls\n"
)
AS_HTML = "".join(f"<p>{part}</p>" for part in NEW.split("\n\n"))


@pytest.mark.parametrize(
    "content",
    [
        NEW,
        NEW.replace("\n", "\r\n").encode("utf-16"),
        MIDDLE,
        OLD,
        xhtml(AS_HTML),
        xhtml(
            '<header id="pg-header">'
            + AS_HTML.replace("<p>Gulls cry", "</header><article><p>Gulls cry").replace(
                "<p>*** END", '</article><footer id="pg-footer"><p>*** END'
            )
        ),
        xhtml(
            "<pre>" + NEW.replace(BOOK, "</pre><p>Gulls cry.</p><p>Terns dive.</p><pre>") + "</pre>"
        ),
        epub(**{"B/text/z z.xhtml": xhtml(AS_HTML)}),
    ],
    ids=["new", "windows", "middle", "old", "html", "html-5", "old-html", "epub"],
)
def test_gutenberg(content):
    found = read(content)
    assert found.paragraphs == ["Gulls cry.", "Terns dive."]
    assert found.metadata["title"].startswith("Gulls")
    assert found.metadata["author"] == "Ann Lee"
    assert "licence were left out" in found.notes
    assert all(text == BOOK for text in found.regions("chapter"))


def test_joined_books_are_each_a_document():
    first, second = read_all(NEW + "\n\n" + NEW.replace("Gulls", "Auks"))
    assert (first.metadata["title"], second.metadata["title"]) == (
        "Gulls and Terns",
        "Auks and Terns",
    )
    assert second.paragraphs == ["Auks cry.", "Terns dive."]


def test_prose_about_gutenberg_is_whole():
    text = "The start of the Project Gutenberg ebook is dull.\n\nEnd of Project Gutenberg's story, _really_."
    found = read(text)
    assert ("\n\n".join(found.paragraphs), found.notes) == (text, "")
