"""Small treebanks, model-labelled, and the Universal Dependencies validator."""

import io
from functools import cache

from udtools import Validator

# A token is `word lemma UPOS feats head deprel deps`; `+` after it means that no space follows.
SENTENCES = {
    "keeper": [
        """The the DET Definite=Def 2 det 2:det
        keeper keeper NOUN Number=Sing 8 nsubj 4:nsubj|8:nsubj
        who who PRON _ 4 nsubj 2:ref
        lives live VERB _ 2 acl:relcl 2:acl:relcl
        here here ADV _ 4 advmod 4:advmod
        6-7 doesn't
        does do AUX _ 8 aux 8:aux
        n't not PART _ 8 advmod 8:advmod
        sleep sleep VERB _ 0 root 0:root +
        . . PUNCT _ 8 punct 8:punct""",
        """Ann Ann PROPN _ 2 nsubj 2:nsubj
        drinks drink VERB _ 0 root 0:root
        tea tea NOUN _ 2 obj 2:obj
        and and CCONJ _ 5 cc 5.1:cc
        Bo Bo PROPN _ 2 conj 5.1:nsubj
        5.1 drinks drink VERB _ _ _ 2:conj:and
        milk milk NOUN _ 5 orphan 5.1:obj +
        . . PUNCT _ 2 punct 2:punct""",
        """Ships ship NOUN Number=Plur 2 nsubj 2:nsubj|4:nsubj
        come come VERB _ 0 root 0:root
        and and CCONJ _ 4 cc 4:cc
        go go VERB _ 2 conj 2:conj:and
        in in ADP _ 6 case 6:case
        fog fog NOUN _ 4 obl 4:obl:in""",
    ],
    "phare": [
        """Il il PRON _ 2 nsubj 2:nsubj
        parle parler VERB _ 0 root 0:root
        3-4 du
        de de ADP _ 5 case 5:case
        le le DET _ 5 det 5:det
        phare phare NOUN _ 2 obl 2:obl:de +
        . . PUNCT _ 2 punct 2:punct""",
        """Elle elle PRON _ 2 nsubj 2:nsubj
        pense penser VERB _ 0 root 0:root
        3-4 au +
        à à ADP _ 4 case 4:case
        le le DET _ 2 obl 2:obl:à
        … … PUNCT _ 2 punct 2:punct""",
    ],
    "tide": [
        """Tides tide NOUN _ 2 nsubj 2:nsubj
        turn turn VERB _ 0 root 0:root
        twice twice ADV _ 2 advmod 2:advmod
        daily daily ADV _ 3 advmod 3:advmod""",
        """Nobody nobody PRON _ 2 nsubj 2:nsubj
        minds mind VERB _ 0 root 0:root +
        ! ! PUNCT _ 2 punct 2:punct""",
    ],
}


def document(name):
    """As CoNLL-U. Each word has a number of its own in MISC, by which a test can follow it."""
    blocks = (_sentence(f"{name}-{n}", text) for n, text in enumerate(SENTENCES[name], 1))
    return f"# newdoc id = {name}\n" + "".join(blocks)


def _sentence(id, source):
    lines, text, number, covered = [], "", 0, 0
    for cells in (line.split() for line in source.split("\n")):
        glue = ["SpaceAfter=No"] * (cells[-1] == "+")
        cells = cells[: len(cells) - len(glue)]
        if len(cells) == 2:
            covered = int(cells[0][-1])
            lines.append([*cells, *"_" * 7, "".join(glue) or "_"])
            text += cells[1] + " " * (not glue)
        elif len(cells) == 8:
            lines.append([*cells[:4], "_", *cells[4:], "_"])
        else:
            number += 1
            misc = "|".join([f"Id={id}-{number}", *glue])
            lines.append([str(number), *cells[:3], "x", *cells[3:], misc])
            text += (cells[0] + " " * (not glue)) * (number > covered)
    rows = "".join("\t".join(cells) + "\n" for cells in lines)
    return f"# sent_id = {id}\n# text = {text.rstrip()}\n{rows}\n"


def tree(*rows):
    """One sentence from rows of `word head deprel`, and perhaps `deps`."""
    cells = [[*row.split(), "_"][:4] for row in rows]
    lines = (
        f"{n}\t{word}\t{word.lower()}\tNOUN\tNN\t_\t{head}\t{deprel}\t{deps}\t_\n"
        for n, (word, head, deprel, deps) in enumerate(cells, 1)
    )
    return f"# sent_id = 1\n# text = {' '.join(row[0] for row in cells)}\n{''.join(lines)}\n"


TREE = tree("New 2 compound", "York 3 compound", "dogs 4 nsubj", "bark 0 root")


@cache
def _validator():
    report = io.StringIO()
    return Validator(lang="ud", level=2, output=report), report


def validation_errors(path):
    """What `udvalidate --lang ud --level 2` says of a file that does not pass; else nothing."""
    validator, report = _validator()
    report.seek(0), report.truncate()
    return "" if validator.validate_files([str(path)]).passed() else report.getvalue()
