import pytest

import postil
from tests.formats.markup.showing import metadata, prose, regions

FILE = """<D-Spin xmlns="http://www.dspin.de/data" version="5"><MetaData/>
<tc:TextCorpus xmlns:tc="http://www.dspin.de/data/textcorpus" lang="de">{}</tc:TextCorpus></D-Spin>"""
TEXT = "<tc:text>Eva Horn lacht . Gut-so</tc:text>"
TOKENS = "".join(
    f'<token ID="t{n}">{word}</token>'
    for n, word in enumerate(["Eva", "Horn", "lacht", ".", "Gut", "-", "so"])
)
LAYERS = f"""<tokens>{TOKENS}</tokens>
<sentences><sentence tokenIDs="t0 t1 t2 t3"/><sentence tokenIDs="t4 t5 t6"/></sentences>
<lemmas><lemma tokenIDs="t2">lachen</lemma><lemma tokenIDs="t9">fehlen</lemma></lemmas>
<POStags><tag tokenIDs="t0 t1">NE</tag><tag tokenIDs="t2">VVFIN</tag></POStags>
<morphology><analysis tokenIDs="t2"><tag><fs><f name="person">3</f><f name="number">sg</f></fs></tag>
</analysis></morphology>
<depparsing><parse><dependency depIDs="t2" func="ROOT"/><dependency govIDs="t2" depIDs="t0 t1"
func="SB"/></parse><parse><dependency govIDs="t4" depIDs="t6" func="MO"/></parse></depparsing>
<parsing><parse><constituent cat="S"><constituent cat="PN"><constituent cat="NE" tokenIDs="t0"/>
<constituent cat="NE" tokenIDs="t1"/></constituent><constituent cat="V" tokenIDs="t2"/>
</constituent></parse></parsing>
<namedEntities><entity class="PER" tokenIDs="t0 t1"/></namedEntities><geo/>"""


def test_the_layers(read):
    corpus = read(FILE.format(TEXT + LAYERS))
    tokens = corpus.tokens().select("lemma", "pos", "feats", "head", "deprel")
    assert tokens[1:3].rows() == [
        ("", "NE", "", "3", "SB"),
        ("lachen", "VVFIN", "person=3|number=sg", "0", "ROOT"),
    ]
    assert tokens["head"][4:].to_list() == ["", "", "1"]
    assert prose(corpus) == "Eva Horn lacht . Gut-so"
    assert regions(corpus, "s") == ["Eva Horn lacht .", "Gut - so"]
    assert regions(corpus, "ent", "type") == [("Eva Horn", "PER")]
    assert regions(corpus, "constituent", "label") == [("Eva Horn lacht", "S"), ("Eva Horn", "PN")]
    assert metadata(corpus, "language") == [("de",)]
    assert "layer geo was left out" in read.said
    assert "line 4: annotation of a token that is not there" in read.said


def test_text_alone_is_split(read):
    assert regions(read(FILE.format("<tc:text>Es regnet. Wir bleiben.</tc:text>")), "s") == [
        "Es regnet .",
        "Wir bleiben .",
    ]


@pytest.mark.parametrize(
    ("layers", "cause"), [("", "neither tokens nor text"), (f"<tokens>{TOKENS * 2}</tokens>", "ID")]
)
def test_refusals(read, layers, cause):
    with pytest.raises(postil.InputError, match=cause):
        read(FILE.format(layers))
