import pytest

from tests.formats.markup.showing import metadata, prose, regions, tei, words

SITTING = """<u who="#ana" ana="#chair"><seg>
<s xml:id="s{n}">
 <w xml:id="s{n}.1" lemma="ir" pos="vm" msd="UPosTag=VERB|Number=Plur">Vamos</w>
 <w xml:id="s{n}.2-3">al
  <w xml:id="s{n}.2" norm="a" lemma="a" msd="UPosTag=ADP"/>
  <w xml:id="s{n}.3" norm="el" lemma="el" msd="UPosTag=DET"/></w>
 <name type="LOC"><w xml:id="s{n}.4" msd="UPosTag=PROPN" join="right">Prado</w></name>
 <note>Risas en la sala.</note>
 <pc xml:id="s{n}.5" msd="UPosTag=PUNCT">.</pc>
 <linkGrp targFunc="head argument" type="UD-SYN">
  <link ana="ud-syn:root" target="#s{n} #s{n}.1"/>
  <link ana="ud-syn:case" target="#s{n}.4 #s{n}.2"/>
  <link ana="ud-syn:det" target="#s{n}.4 #s{n}.3"/>
  <link ana="ud-syn:obl_arg" target="#s{n}.1 #s{n}.4"/>
  <link ana="ud-syn:punct" target="#s{n}.1 #s{n}.5"/>
 </linkGrp>
</s></seg></u>"""
PEOPLE = '<person xml:id="ana"><persName>Ana Ruiz</persName><sex value="F"/></person>'


def test_a_sitting_of_parliament(read, any_pieces, tmp_path):
    body = "".join(SITTING.format(n=n) for n in range(3))
    corpus = read(tei(body, PEOPLE, ' xml:lang="spa"'))
    assert corpus.tokens().select("word", "pos", "xpos", "feats", "head", "deprel").rows() == 3 * [
        ("Vamos", "VERB", "vm", "Number=Plur", "0", "root"),
        ("a", "ADP", "", "", "4", "case"),
        ("el", "DET", "", "", "4", "det"),
        ("Prado", "PROPN", "", "", "1", "obl:arg"),
        (".", "PUNCT", "", "", "1", "punct"),
    ]
    assert prose(corpus) == " ".join(3 * ["Vamos al Prado."])
    assert regions(corpus, "ent", "type") == 3 * [("Prado", "LOC")]
    assert regions(corpus, "u", "speaker", "sex") == 3 * [("Vamos a el Prado .", "Ana Ruiz", "F")]
    assert metadata(corpus, "language") == [("es",)]
    assert "<note> was left out" in read.said
    corpus.export(tmp_path / "out.conllu", warn=False)
    assert (tmp_path / "out.conllu").read_text().count("\n2-3\tal\t") == 3


@pytest.mark.parametrize(
    ("markup", "word", "other"),
    [
        ("<choice>\n<sic>teh</sic>\n<corr>the</corr></choice>", "the", {"sic": "teh"}),
        ("<choice><orig>vp</orig><reg>up</reg></choice>", "vp", {"reg": "up"}),
        ("walk<del>s</del><add>ed</add>", "walked", {"del": "s"}),
        ("<app><rdg>moon</rdg><lem>noon</lem></app>", "noon", {"rdg": "moon"}),
        ('lan-\n  <fw>12</fw><pb/>\n <lb break="no"/>tern', "lantern", {}),
        ("\n <m>un</m>\n <m>do</m>\n", "undo", {}),
        ("New <hi>York</hi>", "New York", {}),
        ("b<gap><desc>•</desc></gap>d", "b•d", {}),
    ],
)
def test_markup_in_a_word(read, markup, word, other):
    (token,) = read(tei(f"<s><w>{markup}</w></s>")).tokens().to_dicts()
    assert token["word"] == word
    assert other.items() <= token.items()


def test_readings_and_notes_around_words(read, any_pieces):
    corpus = read(
        tei(
            "<p><s><w>a</w><note><s><w>see</w><w>there</w></s></note><del><w>no</w></del>"
            "<choice><sic><w>x</w><w>y</w></sic><corr><w>b</w></corr></choice><fw><w>7</w></fw>"
            "<w>c</w></s><s><w>d</w></s></p>"
        )
    )
    assert regions(corpus, "s") == ["a b c", "see there", "d"]
    assert regions(corpus, "note") == ["see there"]
    assert regions(corpus, "choice", "sic") == [("b", "x y")]


@pytest.mark.parametrize(
    "sentence",
    [
        "<w>We </w><w>ca</w><w>n’t</w><c>, </c><w>sir</w><c>.</c>",
        "<w>We</w>\n<c> </c>\n<w>ca</w>\n<w>n’t</w>\n<pc>,</pc><c> </c><w>sir</w>\n<pc>.</pc>",
        '<w>We</w><w>ca</w><w join="both">n’t</w><pc>,</pc><w>sir</w><pc join="left">.</pc>',
        "<w>We</w> <w>ca</w><w>n’t</w>, <w>sir</w>.",
        "<w>We</w><w>ca</w><w>n’t</w><pc>,</pc><w>sir</w><pc>.</pc>",
        "<w>We</w>\n<w>ca</w>\n<w>n’t</w>\n<pc>,</pc>\n<w>sir</w>\n<pc>.</pc>",
    ],
)
def test_each_way_of_spacing(read, sentence):
    corpus = read(tei(f"<s>{sentence}</s>"))
    assert (words(corpus), prose(corpus)) == ("We ca n’t , sir .", "We can’t, sir.")


def test_an_attribute_that_comes_late(read, any_pieces):
    corpus = read(tei("<s><w>a</w></s>" * 50 + '<s><w lemma="goose" n="1">geese</w></s>'))
    assert corpus.tokens().select("word", "lemma", "n").row(-1) == ("geese", "goose", "1")


def test_a_corpus_of_documents(read, any_pieces):
    member = "<TEI{}><teiHeader><title>{}</title></teiHeader><text>{}</text></TEI>"
    text = '<u who="#ana"><w>Hi</w> <w>all</w></u><p><w>Go</w> <w>on</w> <w>now</w></p>'
    members = member.format(' xml:id="one"', "A", text) + member.format("", "B", text)
    corpus = read(f"<teiCorpus><teiHeader>{PEOPLE}</teiHeader>{members}</teiCorpus>")
    assert metadata(corpus, "document", "title", "sentences") == [("one", "A", 2), ("x", "B", 2)]
    assert regions(corpus, "u", "speaker") == 2 * [("Hi all", "Ana Ruiz")]


def test_a_sentence_longer_than_a_batch_keeps_its_regions(read, any_pieces, monkeypatch):
    monkeypatch.setattr("postil.formats.markup.tokens.walk.MAX_SENTENCE_TOKENS", 1)
    corpus = read(tei("<s>" + '<hi><w>a</w> <w join="left">b</w></hi> ' * 9 + "</s>"))
    assert (regions(corpus, "hi"), prose(corpus)) == (9 * ["a b"], " ".join(9 * ["ab"]))
    assert corpus.info()["sentences"] == 1


def test_a_few_marked_words_do_not_make_a_file_tokenised(read):
    corpus = read(tei('<p>The old word for it was <w lemma="fen">fenne</w>, they say.</p>'))
    assert prose(corpus) == "The old word for it was fenne, they say."
    assert regions(corpus, "w", "lemma") == [("fenne", "fen")]
