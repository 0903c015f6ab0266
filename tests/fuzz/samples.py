"""A small, valid file in each text format, and the parts of a carrel and of a docx."""

_SENTENCES = [
    [("The", "the", "DET"), ("cafés", "café", "NOUN"), ("close", "close", "VERB")],
    [("Dogs", "dog", "NOUN"), (",", ",", "PUNCT"), ("cats", "cat", "NOUN"), ("run", "run", "VERB")],
    [("We", "we", "PRON"), ("saw", "see", "VERB"), ("12", "12", "NUM"), ("men", "man", "NOUN")],
]


def _spelled(token: str, before: str = "", after: str = "") -> str:
    return "".join(
        before.format(s=sid)
        + "".join(
            token.format(s=sid, t=tid, h=tid - 1, w=word, l=lemma, p=pos)
            for tid, (word, lemma, pos) in enumerate([*sentence, (".", ".", "PUNCT")], 1)
        )
        + after
        for sid, sentence in enumerate(_SENTENCES, 1)
    )


_POS = "id\tsid\ttid\ttoken\tlemma\tpos\n" + _spelled("d\t{s}\t{t}\t{w}\t{l}\t{p}\n")

SAMPLES = {
    "pos": _POS,
    "csv": "doc_id,sentence_id,token_id,token,lemma,upos,head_token_id,dep_rel\nd,1,1-2,Th,,,,\n"
    + _spelled('d,{s},{t},"{w}","{l}",{p},{h},dep\n'),
    "flattened": " ".join(_POS.split()) + "\n",
    "conllu": "# newdoc id = d\n# newpar\n1-2\tThecafés\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + _spelled(
        "{t}\t{w}\t{l}\t{p}\t_\tA=b\t{h}\tdep\t_\tSpaceAfter=No\n", "# sent_id = {s}\n", "\n"
    ),
    "vertical": '<corpus n="c">\n<text id="d" year="1999">\n<p>\n'
    + _spelled("{w}\t{p}\t{l}\n", '<s n="{s}">\n', "<g/>\n</s>\n")
    + "</p>\n<gap/>\n</text>\n</corpus>\n",
    "treetagger": _spelled("{w}\t{p}\t{l}\n"),
    "conll2003": "-DOCSTART- -X- -X- O\n\n" + _spelled("{w} {p} B-NP O\n", after="\n"),
    "inline": _spelled("{w}_{p} ", after="\n"),
    "tei": '<?xml version="1.0" encoding="UTF-8"?>\n<TEI xmlns="http://www.tei-c.org/ns/1.0">\n'
    "<teiHeader><title>A tale</title></teiHeader>\n<text><body><p>\n"
    + _spelled('<w lemma="{l}" pos="{p}">{w}</w>\n', '<s n="{s}">\n', "</s>\n")
    + "</p></body></text></TEI>\n",
    "text": "The cafés close at ten, and the dogs and the cats of the town all run to their res-\n"
    'ting places. We saw 12 men. "Who are they?" she asked, but no one knew.\n\nThe end.\n',
}

CARREL = {
    "c/pos/d.pos": _POS,
    "c/txt/d.txt": "The cafés close. Dogs, cats run.\nWe saw 12 men.\n",
    "c/ent/d.ent": "id\tsid\teid\tentity\ttype\nd\t1\t1\tThe cafés\tORG\nd\t3\t1\t12\tCARDINAL\n",
    "c/bib/d.bib": "id\tauthor\ttitle\twords\tflesch\nd\tDoe\tA tale\t11\t90\n",
    "c/wrd/d.wrd": "id\tkeyword\nd\tdogs\nd\tcats\n",
    "c/etc/stopwords.txt": "the\nwe\n",
    "c/index.csv": 'file,author,year\nd.txt,"Doe, J",1999\ne.txt,Roe,2001.0\n',
}

_WORD_PART = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">\n'
    "{}</w:document>\n"
)
DOCX = {
    "[Content_Types].xml": "<Types/>",
    "word/document.xml": _WORD_PART.format(
        "<w:p>\n<w:t>The cafés close.</w:t>\n<w:tab/>\n<w:br/>\n<w:t>Dogs run.</w:t>\n</w:p>\n"
        '<w:br w:type="page"/>\n<w:del><w:t>Gone</w:t></w:del>\n<w:lastRenderedPageBreak/>\n'
        "<w:p><w:t>We saw 12 men.</w:t><w:noBreakHyphen/></w:p>\n"
    ),
    "word/footnotes.xml": _WORD_PART.format("<w:p><w:t>A note.</w:t></w:p>\n"),
}
