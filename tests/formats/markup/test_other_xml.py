import pytest

import postil
from tests.formats.markup.showing import metadata, prose, regions, words


def test_blocks_and_inline_elements_are_told_apart(read):
    corpus = read(
        """<bericht jahr="1950"><meta><autor>Eva Horn</autor></meta><kopf>Am See</kopf>
        <abs>Wir sahen <art lat="Ardea">Reiher</art>paare<fn>Nur zwei.</fn> am frühen Morgen.</abs>
        <abs><art>Enten</art></abs><abs>Sonst war<umbruch/>es still.</abs></bericht>"""
    )
    assert regions(corpus, "p") == [
        "Am See",
        "Wir sahen Reiherpaare am frühen Morgen .",
        "Nur zwei .",
        "Enten",
        "Sonst war es still .",
    ]
    assert regions(corpus, "art", "lat") == [("Reiherpaare", "Ardea"), ("Enten", "")]
    assert metadata(corpus, "jahr", "autor") == [("1950", "Eva Horn")]


@pytest.mark.parametrize(
    "record",
    [
        "<avis><id>{}</id><ville>{}</ville><propos>{}</propos></avis>",
        '<row id="{}" ville="{}" Body="{}"/>',
        '<doc id="{}" ville="{}">\n{}\n</doc>',
        '<item id="{}"><ville>{}</ville><description><![CDATA[<p>{}</p>]]></description></item>',
        '<row><field name="id">{}</field><field name="ville">{}</field>'
        '<field name="b">{}</field></row>',
    ],
)
@pytest.mark.parametrize("file", ["<tous>{}</tous>", '<?xml version="1.0"?><a><b>{}</b></a>', "{}"])
def test_records_are_documents(read, record, file):
    rows = [("a", "Lyon", "Le repas était très bon."), ("b", "Nice", "Il faisait trop froid.")]
    corpus = read(file.format("\n".join(record.format(*row) for row in rows)))
    assert metadata(corpus, "document", "ville") == [row[:2] for row in rows]
    assert prose(corpus) == " ".join(row[2] for row in rows)


def test_the_user_names_the_field_that_is_text(read):
    record = "<r><tag>red</tag><why>It is what I like most.</why></r>"
    assert words(read(f"<all>{record * 2}</all>", text_column="tag")) == "red red"
    with pytest.raises(postil.InputError, match="no field “colour”"):
        read(f"<all>{record * 2}</all>", text_column="colour")


def test_fields_of_a_records_parts_are_named_for_them(read):
    page = (
        "<page><id>{}</id><by><id>9</id></by>"
        "<revision><id>7</id><text>It is a page.</text></revision></page>"
    )
    corpus = read(f"<wiki>{page.format(1)}{page.format(2)}</wiki>")
    assert metadata(corpus, "document", "by_id", "revision_id") == [(n, "9", "7") for n in "12"]


def test_short_lines_of_verse_are_running_text(read):
    lines = ["Still ist", "der See,", "und kalt", "der Schnee"]
    corpus = read("<lied>" + "".join(f"<zeile>{line}</zeile>" for line in lines) + "</lied>")
    assert prose(corpus) == " ".join(lines)


def test_a_feed_on_one_line_is_not_a_vertical(read):
    item = "<item><guid>1</guid><description>It rained all day.</description></item>"
    corpus = read(f'<?xml version="1.0"?><rss><channel>{item * 2}</channel></rss>')
    assert metadata(corpus, "tokens") == [(5,), (5,)]


def test_sections_are_not_records(read):
    section = "<teil><title>Part</title><p>It was a long and quiet day.</p></teil>"
    corpus = read(f"<work>{section * 3}</work>")
    assert (len(corpus.documents()), len(regions(corpus, "teil"))) == (1, 3)


def test_an_article_keeps_its_abstract(read):
    corpus = read(
        "<article><front><article-meta><article-title>Bees</article-title><abstract><p>Bees dance"
        " at noon.</p></abstract></article-meta></front><body><p>We saw it.</p></body></article>"
    )
    assert (prose(corpus), metadata(corpus, "title")) == (
        "Bees dance at noon. We saw it.",
        [("Bees",)],
    )


def test_lines_without_spaces_are_not_a_vertical(read):
    corpus = read('<doc id="a">\n今天下雨了，我们没有出门。\n明天再去。\n</doc>\n')
    assert prose(corpus) == "今天下雨了，我们没有出门。明天再去。"
    assert len(corpus) > 4


@pytest.mark.parametrize(
    ("token", "around"),
    [
        ('<token lemma="{1}" pos="{2}">{0}</token>', "<sentence>{}</sentence>"),
        ('<ord lemma="{1}" pos="{2}">{0}</ord>', "<mening>{}</mening>"),
        (
            '<t word="{0}" lemma="{1}" pos="{2}"/>',
            "<s><graph><terminals>{}</terminals></graph></s>",
        ),
        ("<token><word>{0}</word><lemma>{1}</lemma><POS>{2}</POS></token>", "<s>{}</s>"),
        ('<w><t>{0}</t><pos class="{2}"/><lemma class="{1}"/></w>', "<s><t>Dogs ran.</t>{}</s>"),
        ('<w><ana lex="{1}" pos="{2}"/>{0}</w>', "<se>{}</se>"),
        ('<{2} wd="{0}" lem="{1}" pos="{2}"/>', "<sentence><S>{}</S></sentence>"),
        (
            "<tok><orth>{0}</orth><lex><base>no</base><ctag>no</ctag></lex>"
            '<lex disamb="1"><base>{1}</base><ctag>{2}</ctag></lex></tok>',
            '<chunk type="s">{}</chunk>',
        ),
    ],
)
def test_tokens_in_any_vocabulary(read, any_pieces, token, around):
    rows = [("Dogs", "dog", "N"), ("ran", "run", "V"), (".", ".", "F")]
    sentence = around.format("\n" + "".join(token.format(*row) + "\n" for row in rows))
    text = '<text id="{}"><genre>tale</genre>\n' + f"{sentence}\n" * 2 + "</text>\n"
    corpus = read(f"<corpus>\n{text.format('a')}{text.format('b')}</corpus>")
    assert corpus.tokens().select("word", "lemma", "pos").rows() == rows * 4
    assert metadata(corpus, "document", "genre", "sentences") == [
        ("a", "tale", 2),
        ("b", "tale", 2),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        '<word id="{n}7" form="Dogs" pos="N" head="{n}9" relation="sb"/>'
        '<word id="{n}9" form="ran" pos="V" head="0" relation="root"/>',
        '<token id="1" pos="N">Dogs</token><token id="2" pos="V">ran</token><dependencies>'
        '<dep type="root"><governor idx="0"/><dependent idx="2"/></dep>'
        '<dep type="sb"><governor idx="2"/><dependent idx="1"/></dep></dependencies>',
    ],
)
def test_heads(read, sentence):
    corpus = read("<bank>" + "".join(f"<s>{sentence.format(n=n)}</s>" for n in "12") + "</bank>")
    assert corpus.tokens().select("head", "deprel").rows() == 2 * [("2", "sb"), ("0", "root")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<svg>\n<desc>This is a picture of a house.</desc>\n</svg>", "a drawing"),
        ('<app>\n<key name="a" value="1"/>\n<key name="b" value="2"/>\n</app>\n', "<app>.*data"),
        ("<all><r><city>New York</city><n>8</n></r><r><city>Rome</city></r></all>", "holds data"),
        ('<?xml version="1.0"?><points><p x="1"/><p x="2"/></points>', "holds data"),
    ],
)
def test_data_is_refused(read, content, cause):
    with pytest.raises(postil.InputError, match=cause):
        read(content)


def test_data_is_read_when_asked(read):
    assert words(read("<all><city>New York</city><n>8</n></all>", format="xml")) == "New York 8"
