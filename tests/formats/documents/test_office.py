"""Word and OpenDocument files, and the packages that are refused."""

import pytest

from tests.formats.documents.reading import package, read, refusal

TRANSITIONAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def docx(body, namespace=TRANSITIONAL):
    def part(content):
        return f'<w:part xmlns:w="{namespace}" xmlns:mc="mc" xmlns:wp="wp">{content}</w:part>'

    def links(**targets):
        listed = (
            f'<Relationship Type="x/{kind.replace("_", "-")}" Target="{to}"/>'
            for kind, to in targets.items()
        )
        return f"<Relationships>{''.join(listed)}</Relationships>"

    return package(
        {
            "[Content_Types].xml": '<Types><Override ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
            "_rels/.rels": links(officeDocument="/w/Main.xml", core_properties="core.xml"),
            "w/_rels/main.xml.rels": links(footnotes="../notes.xml", styles="s.xml"),
            "w/main.xml": part(body),
            "w/s.xml": part('<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'),
            "notes.xml": part(
                f"<w:footnote><w:p/></w:footnote><w:footnote>{p('A note.')}</w:footnote>"
            ),
            "core.xml": "<core><title>Tides</title><creator>Ann</creator><lastModifiedBy>Bo</lastModifiedBy><created>2020-01-02T03:04:05Z</created></core>",
        }
    )


def r(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def p(*runs):
    return f"<w:p>{''.join(run if run[0] == '<' else r(run) for run in runs)}</w:p>"


def field(instruction, result=None):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    shown = "" if result is None else mark("separate") + r(result)
    code = (
        instruction
        if instruction[0] == "<"
        else f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    )
    return mark("begin") + code + shown + mark("end")


BOX = f"<w:txbxContent>{p('Boxed')}</w:txbxContent>"


@pytest.mark.parametrize("namespace", [TRANSITIONAL, STRICT], ids=["transitional", "strict"])
@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        (
            p(
                "High",
                f"<w:r><mc:AlternateContent><mc:Choice><wp:posOffset>5</wp:posOffset>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
                " tide",
            ),
            ["High tide", "Boxed"],
        ),
        (
            p(
                "Hi ",
                "<w:r><mc:AlternateContent><mc:Choice/><mc:Fallback><w:t>🌊</w:t></mc:Fallback></mc:AlternateContent></w:r>",
            ),
            ["Hi 🌊"],
        ),
        (
            p(
                f"<w:ruby><w:rt>{r('うみ')}</w:rt><w:rubyBase>{r('海')}</w:rubyBase></w:ruby>",
                "と",
                field(r"EQ \* jc2 \o\ad(\s\up 9(やま),山)"),
            ),
            ["海と山"],
        ),
        (
            p("See ", field("REF a", "table 1"), " ", field(field("PAGE", "7"), "now")),
            ["See table 1 now"],
        ),
        (
            p(
                "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>",
                "A ",
                f"<w:moveFrom>{r('low')}</w:moveFrom><w:ins>{r('high')}</w:ins>",
            )
            + p(" tide"),
            ["A high tide"],
        ),
        (
            p(
                "<w:r><w:rPr><w:vanish/></w:rPr><w:t>no</w:t></w:r>",
                '<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>yes</w:t></w:r>',
            ),
            ["yes"],
        ),
        (f"<w:tbl><w:tr><w:tc>{p('a')}</w:tc><w:tc>{p('b')}</w:tc></w:tr></w:tbl>", ["a", "b"]),
    ],
    ids=["box", "emoji", "ruby", "fields", "changes", "hidden", "table"],
)
def test_docx(body, paragraphs, namespace):
    assert read(docx(body, namespace)).paragraphs == [*paragraphs, "A note."]


def test_a_docx_has_regions_and_names_nobody():
    found = read(
        docx(
            p('<w:pPr><w:pStyle w:val="Titre1"/></w:pPr>', "Tides")
            + p(f"<w:ins>{r('Ebb.')}</w:ins>")
        )
    )
    assert found.metadata == {"title": "Tides", "created": "2020-01-02"}
    assert (found.regions("head"), found.regions("note")) == (["Tides"], ["A note."])
    assert "tracked changes" in found.notes


NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {
        "office": "office",
        "text": "text",
        "style": "style",
        "draw": "drawing",
        "table": "table",
    }.items()
)
META = "<office:meta><title>Tides</title><initial-creator>Ann</initial-creator><creator>Bo</creator></office:meta>"
CONTENT = """<style:style style:name="H"><style:text-properties text:display="none"/></style:style>
<office:body><office:text>
<text:tracked-changes><text:changed-region><text:deletion><text:p>Gone</text:p></text:deletion></text:changed-region></text:tracked-changes>
<text:h>Tides</text:h>
<text:p>The<text:s/>s<text:span>ea</text:span><text:note><text:note-citation>1</text:note-citation><text:note-body>
<text:p>A note.</text:p></text:note-body></text:note><draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box><desc>Alt</desc>
</draw:frame> ri<office:annotation><creator>Bo</creator><text:p>Hm</text:p></office:annotation>ses<text:span text:style-name="H">no</text:span>.</text:p>
<table:table><table:table-row><table:table-cell><text:p>a<text:line-break/>b</text:p></table:table-cell></table:table-row></table:table>
<text:list><text:list-item><text:p><text:ruby><text:ruby-base>海</text:ruby-base><text:ruby-text>うみ</text:ruby-text></text:ruby></text:p></text:list-item></text:list>
</office:text></office:body>"""
ODT = {
    "mimetype": "application/vnd.oasis.opendocument.text",
    "content.xml": f"<office:document-content {NAMESPACES}>{CONTENT}</office:document-content>",
    "meta.xml": f"<office:document-meta {NAMESPACES}>{META}</office:document-meta>",
}
FLAT = f'<?xml version="1.0"?>\n<office:document {NAMESPACES}>{META}{CONTENT}</office:document>'


@pytest.mark.parametrize(
    "content", [package(ODT), FLAT, FLAT.encode("utf-16")], ids=["odt", "flat", "utf-16"]
)
def test_odt(content):
    found = read(content)
    assert found.paragraphs == ["Tides", "The sea rises.", "Boxed", "a\nb", "海", "A note."]
    assert (found.format, found.metadata) == ("odt", {"title": "Tides"})
    assert (found.regions("head"), found.regions("note")) == (["Tides"], ["A note."])
    assert all(word in found.notes for word in ("tracked changes", "comments", "hidden"))


COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
REFUSED = {
    "password": package(ODT | {"META-INF/manifest.xml": "<m><encryption-data/></m>"}),
    "content.xml is missing": package({"mimetype": ODT["mimetype"]}),
    "not well formed": docx("<w:p>" * 300 + "</w:p>" * 300),
    "(odp). Save it as PDF": package(
        {"mimetype": "application/vnd.oasis.opendocument.presentation"}
    ),
    "(ods). Save it as xlsx": FLAT.replace("office:text>", "office:spreadsheet>"),
    "(pptx)": package({"[Content_Types].xml": "<Types/>", "ppt/presentation.xml": "<p/>"}),
    "(doc). Save it as docx": COMPOUND + "WordDocument".encode("utf-16-le"),
    "is encrypted": COMPOUND + "EncryptedPackage".encode("utf-16-le"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals(cause):
    assert cause in refusal(REFUSED[cause]).cause


def test_the_deepest_nesting_that_is_allowed_is_read():
    assert read(docx("<w:p>" * 250 + r("Deep") + "</w:p>" * 250)).paragraphs[0] == "Deep"


def test_the_parts_of_a_formula_do_not_fuse():
    formula = '<oMath xmlns="http://purl.oclc.org/ooxml/officeDocument/math"><t>10</t><sup><t>3</t></sup></oMath>'
    assert read(docx(p("Of", formula))).paragraphs[0] == "Of 10 3"
