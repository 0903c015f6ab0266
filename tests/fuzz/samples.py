"""A small, valid file in each text format, for the fuzzer to start from."""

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
