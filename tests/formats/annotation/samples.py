"""A small file in each format of annotation, and ways to look at what was read."""

PENN = r"""
( (S (NP-SBJ-1 (NNP Ann) (POS 's) (NN cat))
    (VP (VBD was)
      (VP (VBN fed) (NP (-NONE- *-1))
        (PRN (-LRB- -LRB-) (CD 1\/2) (-RRB- -RRB-))))
    (. .)) )
(ROOT (FRAG (NP (CD 0) (SYM \*))))
"""

CONLL_X = """\
1\tKatte\tkat\tN\tNC\tpl|indef\t2\tsubj
2\tsover\tsove\tV\tVA\t_\t0\tROOT

1\t_\t_\tX\tXP\t_\t0\tROOT
"""

CONLL_2009 = """\
1 Cats cat cats NNS NNP _ _ 2 2 SBJ SBJ _ _ A0 A0
2 try try try VBP VBP _ _ 0 0 ROOT ROOT Y try.01 _ _
3 fishing fish fishing VBG NN _ _ 2 2 OPRD OBJ Y fish.01 A1 _

1 Yes yes yes UH UH _ _ 0 0 ROOT ROOT _ _
""".replace(" ", "\t")

CONLL_2012 = """\
#begin document (bc/talk_01); part 000
bc/talk_01  0  0  Ann    NNP   (TOP(S(NP(NP*  -     -   -  Bo_Li  (PERSON*  (ARG0*  (3|(7
bc/talk_01  0  1  Lee    NNP   *)             -     -   -  Bo_Li  *)        *       7)
bc/talk_01  0  2  -LRB-  -LRB- *)             -     -   -  Bo_Li  *         *)      3)
bc/talk_01  0  3  sings  VBZ   (VP*)          sing  01  2  Bo_Li  *         (V*)    -
bc/talk_01  0  4  /.     .     *))            -     -   -  Bo_Li  *         *       -

#end document
#begin document (bc/talk_01); part 001
bc/talk_01  1  0  Her    PRP   (TOP(NP*))     -     -   -  Cy     *         (7)

#end document
#begin document (bc/talk_02); part 000
bc/talk_02  0  0  Oslo   NNP   (TOP(NP*))     -     -   -  -      (GPE)     -

#end document
"""

DKPRO = "de.tudarmstadt.ukp.dkpro.core.api"
WEBANNO = f"""\
#FORMAT=WebAnno TSV 3.3
#T_SP={DKPRO}.lexmorph.type.pos.POS|PosValue|coarseValue
#T_SP={DKPRO}.ner.type.NamedEntity|identifier|value
#T_RL={DKPRO}.syntax.type.dependency.Dependency|DependencyType|flavor|BT_{DKPRO}.lexmorph.type.pos.POS


#Sentence.id=first\\_1
#Text=Oslo Zoo opens.
1-1\t0-4\tOslo\tNNP\tPROPN\t*[1]|Q585\tORG[1]|LOC\tcompound\tbasic\t1-2\t
1-2\t5-8\tZoo\tNNP\tPROPN\t*[1]\tORG[1]\tnsubj|dep\tbasic|enhanced\t1-3|1-1\t
1-3\t9-14\topens\tVBZ\tVERB\t_\t_\troot\tbasic\t1-3\t
1-4\t14-15\t.\t.\tPUNCT\t_\t_\tpunct\tbasic\t1-3\t

#Text=😀_ ex-Rome
2-1\t16-18\t😀\t_\t_\t_\t_\t_\t_\t_\t
2-2\t18-19\t\\_\t\\_\tSYM\t_\t_\t_\t_\t_\t
2-3\t20-27\tex-Rome\tJJ\tADJ\t_\t_\t_\t_\t_\t
2-3.1\t23-27\tRome\t_\t_\t*\tLOC\\|old\t_\t_\t_\t
"""

TEXTS = {
    "penn": PENN,
    "conllx": CONLL_X,
    "conll2009": CONLL_2009,
    "conll2012": CONLL_2012,
    "webanno": WEBANNO,
}


def column(corpus, name="word"):
    return corpus.tokens()[name].to_list()


def spans(corpus, name, *fields):
    """The words of each region, and some of its fields."""
    words = column(corpus)
    rows = corpus.regions(name).select("start", "end", *fields).rows()
    return [(" ".join(words[start:end]), *values) for start, end, *values in rows]


def notes(report):
    return "\n".join(note for _, note in report.notes)
