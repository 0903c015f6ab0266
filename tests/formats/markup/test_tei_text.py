import pytest

import postil
from tests.formats.markup.showing import metadata, prose, regions, tei, words


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('the<lb/>old store\n <lb break="no"/>house', "the old storehouse"),
        ('Eisen-<lb/>\n<fw type="catch">bahn</fw><lb/>\n<pb n="2"/>\nbahn', "Eisenbahn"),
        ("Ein-<lb/> und Ausgang in Nord-<lb/>Amerika", "Ein- und Ausgang in Nord-Amerika"),
        ("a well-<lb/>known and well-known man", "a well-known and well-known man"),
        ("so -<lb/>then", "so - then"),
        ('ho<g ref="char:EOLhyphen"/>nour', "honour"),
        ("<choice>\n<abbr>Dr</abbr>\n<expan>Doctor</expan>\n</choice> Who", "Doctor Who"),
        ("on <subst>\n<del>Monday</del>\n<add>Friday</add>\n</subst>.", "on Friday."),
        ("at <app><lem>noon</lem><rdg>dusk</rdg></app> now", "at noon now"),
        ("a<gap><desc>two words</desc></gap>b", "a b"),
        ("<persName><forename>Ann</forename><surname>Lee</surname></persName>", "Ann Lee"),
        ('true<ref target="#n">1</ref>', "true 1"),
        ("it <note>A note.</note>goes <figure><head>A map.</head></figure>on.", None),
        ("山川\n<lb/>草木\n花鳥", "山川草木花鳥"),
    ],
)
def test_running_text(read, markup, text):
    assert prose(read(tei(f"<p>{markup}</p>"))) == (text or "it goes on. A note. A map.")


def test_no_region_cuts_a_word(read):
    corpus = read(tei('<pb n="i"/><p><hi>T</hi>he moun<pb n="ii"/>tain <name>Ann</name>s</p>'))
    assert words(corpus) == "The mountain Anns"
    assert (regions(corpus, "hi"), regions(corpus, "ent")) == (["The"], ["Anns"])
    assert regions(corpus, "page", "n") == [("The mountain", "i"), ("Anns", "ii")]


def test_a_play(read, any_pieces):
    people = '<person xml:id="a" sex="FEMALE"><persName>Ada</persName></person>'
    body = """<div type="act"><head>One</head><sp who="#a"><speaker>ADA</speaker>
    <lg><l n="1">To <placeName>Rome</placeName><note>A city</note></l><l n="2">we go</l></lg>
    </sp><stage>Exit</stage></div>"""
    corpus = read(tei(body, people))
    assert regions(corpus, "p") == ["One", "ADA", "To Rome we go", "A city", "Exit"]
    assert regions(corpus, "l", "n") == [("To Rome", "1"), ("we go", "2")]
    assert corpus.regions("sp").select("speaker", "sex").rows() == [("Ada", "FEMALE")]
    assert regions(corpus, "ent", "type") == [("Rome", "LOC")]
    assert "Rome\nwe" in prose(corpus)


def test_marked_sentences_are_kept(read):
    corpus = read(tei("<p><s>Go. Now</s><s>and then</s></p>"))
    assert regions(corpus, "s") == ["Go . Now", "and then"]


def test_the_header_of_a_letter(read):
    header = """<titleStmt><title type="sub">Draft</title><title type="main">To Bo</title>
    <author><persName><forename>Al</forename><surname>Roe</surname></persName><idno>7</idno>
    </author><author>Cy</author></titleStmt><publicationStmt><date>2020</date></publicationStmt>
    <correspAction type="sent"><persName>Al</persName><date when="1801-02-03">3 Feb.</date>
    </correspAction><correspAction type="received"><persName>Bo</persName></correspAction>"""
    corpus = read(tei("<p>Dear Bo, all is well.</p>", header))
    keys = ("title", "author", "date", "sender", "recipient")
    assert metadata(corpus, *keys) == [("To Bo", "Al Roe; Cy", "1801-02-03", "Al", "Bo")]
    assert prose(corpus) == "Dear Bo, all is well."


def test_an_old_file_whose_letters_are_in_a_dtd(read):
    corpus = read(
        '<!DOCTYPE TEI.2 SYSTEM "tei2.dtd" [<!ENTITY % more SYSTEM "more.dtd"> %more;\n'
        '<!ENTITY me "<name>Zo&euml;</name>">]>\n'
        "<TEI.2><text><div1><p>Caf&eacute; for &me; &odd;</p></div1></text></TEI.2>"
    )
    assert (prose(corpus), regions(corpus, "ent")) == ("Café for Zoë &odd;", ["Zoë"])
    assert "does not define" in read.said


def test_a_corpus_of_documents(read, any_pieces):
    member = "<TEI><teiHeader><title>{0}</title></teiHeader><text><p>{0} ran.</p></text></TEI>"
    inner = f"<teiCorpus><teiHeader/>{member.format('Bo')}</teiCorpus>"
    corpus = read(
        f"<teiCorpus><teiHeader><p>No</p></teiHeader>{member.format('Al')}{inner}</teiCorpus>"
    )
    assert metadata(corpus, "document", "title") == [("x", "Al"), ("x-2", "Bo")]
    assert words(corpus) == "Al ran . Bo ran ."


def test_included_files_are_not_followed(read, write):
    write("other.xml", tei("<p>Hidden words.</p>"))
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="other.xml"/>'
    assert words(read(tei(f"<p>Shown</p>{include}"))) == "Shown"
    assert "XInclude" in read.said
    with pytest.raises(postil.InputError, match="only names other files"):
        read(f"<teiCorpus><teiHeader/>{include}</teiCorpus>")


@pytest.mark.parametrize("encoding", ["iso-8859-2", "utf-16", "utf-8"])
def test_a_declared_encoding(read, encoding):
    text = tei("<p>Żółta łódź</p>").replace("?>", f' encoding="{encoding}"?>')
    assert words(read(text.encode(encoding))) == "Żółta łódź"


def test_faults_that_leave_the_text_clear_pass(read):
    body = '<p xml:id="1">a</p><p xml:id="1"><x:y>b</x:y></p>' * 200
    assert len(read("\n" + tei(body))) == 400


GROWING = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (tei("<p>a\n</q>"), 5, "</q> comes before the end of the <p> of line 4"),
        ("<TEI>\n<text><p>a b", 2, "the file ends inside the <p>"),
        (tei("<p>salt & pepper</p>"), 4, "a lone & must be written"),
        (tei('<p xml:id="1">a</p>' * 200 + "<p>\n</q>"), 5, "</q> comes before"),
        (tei("<p>a</p>") + "more", 2, "text follows the end"),
        (tei("<div>" * 150 + "a" + "</div>" * 150), 4, "nest more than 100"),
        (tei("<div>" * 900 + "a" + "</div>" * 900), 4, "nest more than 250"),
        (f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{GROWING}]><TEI>&e9;</TEI>', 1, "expand too far"),
        (tei("<p/>"), None, "has no text"),
        ('<listPerson xmlns="http://www.tei-c.org/ns/1.0">Al</listPerson>', None, "has no text"),
    ],
    ids=range(10),
)
def test_refusals(read, content, line, cause):
    with pytest.raises(postil.InputError, match=cause) as raised:
        read(content)
    assert raised.value.line == line


def test_the_size_of_a_document_is_limited(read, monkeypatch):
    monkeypatch.setattr("postil.formats.markup.xml_stream.MAX_WHOLE_BYTES", 100_000)
    with pytest.raises(postil.InputError, match="Split the file"):
        read(tei("<p>Some words.</p>" * 10_000))
