"""Small inputs of every format. A case is a list of imports, and an import is a set of files."""

import random

from tests.benchmarks.repair import shatter
from tests.editing.treebanks import document
from tests.formats import awkward_corpora
from tests.fuzz import containers
from tests.fuzz.samples import CARREL, DOCX, SAMPLES
from tests.text.essays import ESSAY

# A token is `word lemma tag label`. Some tags, lemmas and breaks are wrong, for checks to find.
_NEWS = [
    "Ann Ann PROPN B-PER|Lee Lee PROPN I-PER|left leave VERB O|Port Port PROPN B-LOC|Isaac Isaac PROPN I-LOC|. . PUNCT O",
    "She she PRON O|left left VERB O|12 12 VERB O|ships[1 ship NOUN O|to to ADP O|Dr. Dr. PROPN O",
    "Moss Moss PROPN B-PER|Lee Lee PROPN B-PER|, , NOUN O|who who PRON O|left leave VERB O|cafÃ©s café NOUN O|. . PUNCT O",
    "The the DET O|Harbour Harbour PROPN I-ORG|Board Board PROPN I-ORG|left leave VERB O|Truro Truro PROPN I-LOC",
]


def _news(token, before="", after=""):
    return "".join(
        before.format(s=sid)
        + "".join(
            token.format(*cells.split(), s=sid, t=tid, h=tid - 1)
            for tid, cells in enumerate(sentence.split("|"), 1)
        )
        + after
        for sid, sentence in enumerate(_NEWS, 1)
    )


_TABLE = "doc_id\tsid\ttid\ttoken\tlemma\tpos\tner\n" + "".join(
    _news(name + "\t{s}\t{t}\t{0}\t{1}\t{2}\t{3}\n") for name in ("news", "copy")
)
_PARSED = "doc_id,sentence_id,token_id,token,lemma,upos,feats,head_token_id,dep_rel\n" + _news(
    'parsed,{s},{t},"{0}","{1}",{2},Case=Nom|Number=Sing,{h},dep\n'
)
_NESTED = """<corpus lang="en">
<text id="minutes" year="1902">
<div type="session" n="1">
<sp who="Ann &amp; Bo">
<p>
<s id="m1" mood="plain">
<np case="nom">
<np>
The\tDET\tthe
<hi>
old\tADJ\told
</hi>
keeper\tNOUN\tkeeper
</np>
of\tADP\tof
<ne type="LOC">
<np case="gen">
Port\tPROPN\tPort
Isaac\tPROPN\tIsaac
</np>
</ne>
</np>
<pb n="2"/>
spoke\tVERB\tspeak
<g/>
.\tPUNCT\t.
</s>
<!-- a pause -->
<s id="m2">
<q>
Fog\tNOUN\tfog
<hi rend="it">
came\tVERB\tcome
</q>
down\tADV\tdown
</s>
<s>
And\tCCONJ\tand
</hi>
stayed\tVERB\tstay
</s>
</p>
</sp>
</div>
</text>
<text id="reply">
<s id="r1">
<ne type="PER">
Bo\tPROPN\tBo
</ne>
agreed\tVERB\tagree
</s>
</text>
</corpus>
"""
_TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader><title>A letter</title><author>Doe</author></teiHeader>
<text><body><div type="letter"><p n="1">
<s xml:id="s1"><persName ref="#ann"><w lemma="Ann" pos="PROPN">Ann</w> <w lemma="Lee" pos="PROPN">Lee</w></persName>
<w lemma="write" pos="VERB" msd="Tense=Past">wrote</w><pc>.</pc></s><pb n="2"/>
<s xml:id="s2"><w lemma="it" pos="PRON">It</w> <hi rend="it"><w lemma="rain" pos="VERB">rained</w></hi>
<w lemma="in" pos="ADP">in</w> <name type="LOC"><w lemma="Truro" pos="PROPN">Truro</w></name><pc>!</pc></s>
</p></div></body></text></TEI>
"""
_PLUS = "# global.columns = ID FORM UPOS HEAD DEPREL PARSEME:MWE\n" + _news(
    "{t}\t{0}\t{2}\t{h}\tdep\t*\n", "# sent_id = plus-{s}\n", "\n"
)
_NAMED = "# newdoc id = named\n# meta::year = 1950\n# newpar id = p1\n" + _news(
    "{t}\t{0}\t{1}\t{2}\t_\t_\t{h}\tdep\t_\tNER={3}\n",
    "# sent_id = n{s}\n# speaker = Ann\n# a remark\n",
    "\n",
)
_PARAGRAPH = ESSAY.split("\n")[0]


def own():
    """By name: what is imported first, and what is imported after some changes."""
    treebank = {"bank.conllu": document("keeper") + document("phare")}
    return {
        "tables": [
            {"news.tsv": _TABLE, "metadata.csv": "id,genre\nnews,press\n"},
            {"parsed.csv": _PARSED, "flat.txt": SAMPLES["flattened"]},
        ],
        "binary tables": [
            {"book.xlsx": containers.workbook(_TABLE.encode())},
            {"frame.parquet": containers.parquet(SAMPLES["pos"].encode())},
        ],
        "treebank": [treebank, {"tide.conllu": document("tide")}],
        "named treebank": [{"named.conllu": _NAMED}, {"plus.conllup": _PLUS}],
        "vertical": [{"nested.vrt": _NESTED}, {"glued.vrt": SAMPLES["vertical"]}],
        "tei": [{"letter.xml": _TEI}, {"tale.xml": SAMPLES["tei"]}],
        "columns": [
            {"bio.conll": "-DOCSTART- -X- O\n\n" + _news("{0} {2} {3}\n", after="\n")},
            {"tree.txt": SAMPLES["treetagger"], "inline.txt": SAMPLES["inline"]},
        ],
        "carrel": [CARREL, treebank],
        "raw text": [
            {"shattered.txt": shatter(_PARAGRAPH), "plain.txt": SAMPLES["text"]},
            {
                "word.docx": containers.zipped(containers.listing(DOCX)),
                "pages.pdf": containers.pdf(b"The fog came down.\n\nIt stayed all day."),
            },
        ],
    }


def awkward(seed):
    rng = random.Random(seed)
    kinds = awkward_corpora.SOURCES
    return [make(rng) for make in rng.choices(list(kinds), list(kinds.values()), k=2)]
