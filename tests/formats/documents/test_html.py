import pytest

from postil.formats.reader import Options
from postil.formats.readers import recognise
from tests.corpora import texts
from tests.formats.documents.reading import read, refusal, source_of

STORY = "The ferry left at dawn, and nobody on the pier waved to it."


def page(body, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        (
            "<h1>Tides</h1>High<p>wa<b>ter</b>\n is &lt;late&gt;<li>a<li>b",
            ["Tides", "High", "water is <late>", "a", "b"],
        ),
        ("<table><tr><td>one<td>two<tr><th>three</table>", ["one", "two", "three"]),
        ("a<br>b<br> <br>c<pre>d\n  e\n\nf</pre>", ["a\nb", "c", "d\ne", "f"]),
        ("<ruby>漢<rp>(<rt>かん<rp>)</rp>字<rt>じ</ruby>を\n  書く", ["漢字を書く"]),
        (
            "a<script>x</script><style>y</style><!-- z --><svg><text>q</text></svg><select><option>r</select>",
            ["a"],
        ),
        (
            'sea<sup><a href="#n1">1</a></sup> m<sup>2</sup> sh<span class="pagenum">[4]</span>ore',
            ["sea m2 shore"],
        ),
        (
            '<p><img alt="T" src="t.png">HE end<img src="x.png" alt="A boat">again',
            ["THE end again"],
        ),
        ("<p>before</p></body></html><p>after", ["before", "after"]),
        ("<h2><button>Why?</button></h2><button>Send</button>", ["Why?"]),
        ("<p><font size=2>a" * 1500, ["a"] * 1500),
    ],
    ids=range(10),
)
def test_layout(body, paragraphs):
    assert read(page(body)).paragraphs == paragraphs


@pytest.mark.parametrize(
    "part",
    [
        '<nav><ul><li><a href="/">Home</a></ul></nav>',
        '<nav><div><a href="/">Home</a></nav>',
        '<div id="top-menu"><a href="/">Home</a> | <a href="/b">Boats</a></div>',
        "<p hidden>Secret</p>",
        '<div style="color: red; DISPLAY: none">Secret<p hidden>twice</p></div>',
        "<noscript>Turn scripts on</noscript>",
        "<footer>All rights reserved</footer>",
        "<header>The Harbour Post</header><aside>Weather</aside>",
    ],
)
def test_what_is_around_the_text_is_left_out_with_a_note(part):
    found = read(page(f"{part}<main><p>{STORY}</p></main>"))
    assert found.paragraphs == [STORY]
    assert "left out" in found.notes


@pytest.mark.parametrize(
    "wrapper",
    [
        "<nav>",
        "<div hidden>",
        "<noscript>",
        "<footer>",
        '<div class="has-sidebar">',
        "<form>",
        "<main>Hi</main><aside>",
    ],
)
def test_the_main_text_is_never_lost(wrapper):
    assert read(page(f"<p>Hello</p>{wrapper}" + f"<p>{STORY}" * 5)).paragraphs[-1] == STORY


def test_an_articles_own_header_and_footer_stay():
    body = f"<header><h1>Ferry</h1></header><main><article><header>By Ann</header>{STORY}<footer>Tags</footer>"
    assert read(page(body)).paragraphs == ["Ferry", "By Ann", STORY, "Tags"]


def test_metadata():
    head = (
        '<title> The\nferry </title><meta name="Author" content="Ann Lee">'
        '<meta property="article:published_time" content="2021-03-04T10:00:00Z">'
    )
    found = read(page(STORY, head).replace("<html>", '<html lang="en-GB">'))
    assert found.metadata == {"title": "The ferry", "author": "Ann Lee", "date": "2021-03-04"}
    assert (found.language, found.paragraphs) == ("en-GB", [STORY])
    from_word = read(page(STORY, head + '<meta name=Generator content="Microsoft Word 15">'))
    assert "author" not in from_word.metadata


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("koi8-r", "koi8-r", "Паром ушёл."),
        ("iso-8859-1", "cp1252", "“Café” – ouvert."),
        ("Shift_JIS", "cp932", "船が出た①。"),
        ("windows-1251", "utf-8", "Паром ушёл."),
        ("utf-8", "utf-16", "Паром ушёл."),
        ("", "cp1251", "Паром ушёл на рассвете, и никто на причале не помахал ему вслед."),
    ],
)
def test_charsets(declared, encoding, text):
    head = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}">'
    assert read(page(text, head * bool(declared)).encode(encoding)).paragraphs == [text]


def test_xhtml_with_empty_elements():
    markup = (
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>'
        '<script src="a.js"/></head><body><p>a<br/>b&nbsp;<![CDATA[<c>]]></p></body></html>'
    )
    assert read(markup).paragraphs == ["a\nb\xa0<c>"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "<p>One ferry.</p>\n<p>Two <i>boats</i>.</p>"),
        ("a.html", "One ferry.<p>Two <i>boats</i>."),
        ("a", "<!-- saved from url=(0014)about:internet -->\n<HTML><P>One ferry.<P>Two boats."),
        (
            "a.mht",
            'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n'
            "--B\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
            "<p class=3Da>One fer=\r\nry.<p>Two boats.\r\n--B\r\nContent-Type: text/css\r\n\r\np {}\r\n--B--\r\n",
        ),
    ],
)
def test_fragments_and_saved_pages(name, content):
    assert read(content, name)[:2] == ("html", ["One ferry.", "Two boats."])


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("<p>\nDogs\tNNS\nbark\tVBP\n.\t.\n</p>\n", "vertical"),
        ("Write <p> before a paragraph, and </p> after it.", "text"),
    ],
)
def test_other_files_with_its_tags(content, format):
    assert recognise(source_of(content), Options()).name == format


@pytest.mark.parametrize(
    "body",
    ["<div>" * 10_001, "".join(f"<p><b id={n}>x" for n in range(101))],
    ids=["deep", "unclosed"],
)
def test_nesting_is_limited(body):
    error = refusal(page("\n" + body))
    assert (error.line, "nest too deeply" in error.cause) == (2, True)


def test_size_is_limited(monkeypatch):
    monkeypatch.setattr("postil.formats.documents.contents.MAX_DOCUMENT_BYTES", 1 << 20)
    assert "larger than 1 MB" in refusal(page(STORY * 20_000)).cause


def test_a_heading_is_a_sentence_and_a_region(new_corpus, write):
    corpus = new_corpus(write("a.html", page("<h1>High water</h1>comes at noon.")), tagger="none")
    assert texts(corpus.search("<s/>")) == ["High water", "comes at noon ."]
    assert texts(corpus.search("<head/>")) == ["High water"]


def test_a_list_of_links_is_a_menu_unless_it_is_the_page():
    links = "<ul>" + '<li><a href="/">Boats</a>' * 3 + "</ul>"
    assert read(page(links + f"<p>{STORY}" * 5)).paragraphs == [STORY] * 5
    assert read(page(f"<h1>Index</h1>{links}")).paragraphs == ["Index", *["Boats"] * 3]


def test_a_hidden_sentence_is_not_the_main_text_of_a_short_page():
    assert read(page(f"<p>Hello</p><p hidden>{STORY}")).paragraphs == ["Hello"]
    assert read(page(f"<p hidden>{STORY}")).paragraphs == [STORY]
