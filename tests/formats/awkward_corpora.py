"""Random corpora from every kind of source, full of what formats find hard to hold."""

import csv
import io
from contextlib import suppress
from xml.sax.saxutils import escape, quoteattr

import polars as pl

import postil
from tests.formats.annotation.samples import TEXTS

PLAIN = ["dog", "Ünï", "ran", "the", ".", ",", "!", "𝑥"]
AWKWARD = [
    *['"', '"a,b"', '""""', "NA", "_", "#", "# x", "|", "a=b", "a b", " a", "\xa0", " ", "\u2028"],
    *["=1+1", "'=1", "-5", "-x", "'-x", "@a", "007", "1-2", "1.0", "TRUE", "\ufeff", "\x01", ";"],
    *["<b>", "</s>", "<g/>", "<!-- c -->", "&amp;", "&#9;", "_x000D_", "\\p", "a\rb"],
    *["word", "pos", "Total", "-DOCSTART-"],
]
BROKEN = ["a\tb", "a\nb", "a\r\nb", "a\r"]
TAGS = [["NOUN", "VERB", "PUNCT"], ["NNP", "VBD", ".", "NOUN"], ["ADJA", "VVFIN", "NN", ""]]
NAMES = ["a", "b", "a (2)", "a b", "a_b", " a", "1", "Total", "=x", "<t>", '"', "é=f", "out"]
KEYS = ["year", "id", "name", "first author", "first_author", "own_id", "a=b", "a_b", "k ", "2nd"]
KEYS += ["xml:id", "a\nb", "é", "newdoc", "corpus_lang", 'q"', "a--b"]
ATTRIBUTES = ["ner", "Gloss", "gloss", "my col", "my_col", "id", "note", "a|b", "misc", "xpos"]
ATTRIBUTES += ["feats", "=f", "s", "-->"]
# Names that mean something else at the top of a table.
MISLEADING = ["file", "tag", "upos", "dep", "text", "whitespace", "sentence"]


def value(rng, broken=False):
    return rng.choice(rng.choices([PLAIN, AWKWARD, BROKEN], [6, 2, 0.1 * broken])[0])


def sentences(rng):
    return [range(1, rng.randint(2, 6)) for _ in range(rng.randint(1, 4))]


def token_rows(rng, broken):
    """Rows under Postil's names, for a table with some of its usual columns."""
    names = ["word", *(n for n in ("document", "sid", "tid", "lemma") if rng.random() < 0.6), "pos"]
    names += rng.sample(ATTRIBUTES[:5] + ATTRIBUTES[6:], rng.choice([0, 0, 1, 3]))
    names += ["head", "deprel"] * (rng.random() < 0.3)
    tags, first, step = rng.choice(TAGS), rng.choice([0, 1, 1]), rng.choice([1, 1, 2])
    label, empty = rng.choice(["{}", "{}", "1{}", "s{}"]), rng.choice([*names[2:], *[None] * 5])
    groups = []
    for document in rng.sample(NAMES, rng.randint(1, 3) if "document" in names else 1):
        for sid, tids in enumerate(sentences(rng), 1):
            numbers = [first + step * (tid - 1) for tid in tids]
            groups.append([])
            for tid in numbers:
                cells = {name: rng.choice(["", value(rng, broken)]) for name in names}
                cells |= {empty: "", "word": value(rng, broken) if rng.random() < 0.98 else ""}
                cells |= {"document": document, "sid": label.format(sid), "tid": str(tid)}
                cells |= {"pos": rng.choice(tags), "deprel": rng.choice(["det", "pobj"])}
                cells["head"] = str(rng.choice([0, *numbers]))
                groups[-1].append({name: cells[name] for name in names})
    return rng.sample(names, len(names)) if rng.random() < 0.3 else names, groups


def table(rng):
    separator = rng.choice("\t\t,;")
    names, groups = token_rows(rng, broken=separator != "\t")
    headings = {"document": rng.choice(["id", "doc_id"]), "word": rng.choice(["word", "token"])}
    headings["sid"] = "sentence_id"
    rows, has_gaps = [[headings.get(name, name) for name in names]], rng.random() < 0.4
    for group in groups:
        rows += [[row[name] for name in names] for row in group] + [[]] * has_gaps
    text, end = io.StringIO(), rng.choice(["\n", "\r\n"])
    if separator == "\t":
        text.writelines("\t".join(row) + end for row in rows)
    else:
        csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return {"t.tsv": rng.choice(["", "\ufeff"]) + text.getvalue()}


def parquet(rng):
    rows = [row for group in token_rows(rng, broken=True)[1] for row in group]
    pl.DataFrame(rows).rename({"sid": "sent_id"}, strict=False).write_parquet(out := io.BytesIO())
    return {"p.parquet": out.getvalue()}


def conllu(rng):
    is_plus, repeats_id = rng.random() < 0.2, rng.random() < 0.3
    lines = ["# global.columns = ID FORM UPOS HEAD DEPREL PARSEME:MWE"] * is_plus

    def row(id, form, lemma="_", upos="_", head="_", deprel="_", misc="_"):
        cells = [lemma, upos, "_", "_", head, deprel, "_", misc]
        lines.append("\t".join([id, form, *([upos, head, deprel, "*"] if is_plus else cells)]))

    for number in range(rng.randint(1, 3)):
        name = rng.choice(["a", "b", "c d", "", ""])
        for sid, tids in enumerate(sentences(rng)):
            if name and (repeats_id or not sid):
                lines.append(f"# newdoc id = {name}")
            elif number and not sid:
                lines.append("# newdoc")
            lines += ["# meta::year = 1900"] * (not sid and rng.random() < 0.4)
            lines += ["# newpar"] * (rng.random() < 0.3) + [f"# sent_id = {number}-{sid}"]
            has_range = len(tids) > 2 and rng.random() < 0.4
            for tid in tids:
                misc, deprel = rng.choice(["_", "SpaceAfter=No"]), "det" if tid > 1 else "root"
                if has_range and tid == 2:
                    row("2-3", "du", misc=misc)
                misc = "_" if has_range and tid in (2, 3) else misc
                row(str(tid), value(rng), value(rng), "NOUN", str(tid - 1), deprel, misc)
                if rng.random() < 0.05:
                    row(f"{tid}.1", "gap")
            lines.append("")
    return {"c.conllu": "\n".join(lines) + "\n"}


def fields(rng, keys):
    pairs = (f" {key}={quoteattr(value(rng, True))}" for key in keys if rng.random() < 0.5)
    return "".join(pairs)


def vertical(rng):
    names = ["word", *rng.sample(["pos", "lemma", "ner", *MISLEADING], rng.randint(0, 3))]
    element, wrapper = rng.choice(["text", "text", "doc", "chapter"]), rng.random() < 0.4
    true = "".join(f' attribute.{name}="{name}"' for name in names)
    lines = [f"<!-- #vrt positional-attributes: {' '.join(names)} -->"]
    lines += [f'<!-- #postil element="{element}"{true} -->'] + ['<corpus lang="en">'] * wrapper
    for name in rng.sample(NAMES, rng.randint(1, 3)):
        lines.append(f"<{element} id={quoteattr(name)}{fields(rng, ['year', 'xml:id'])}>")
        opened = []
        for tids in sentences(rng):
            lines.append(f"<s{fields(rng, ['n'])}>")
            for _ in tids:
                if rng.random() < 0.25:
                    opened.append(rng.choice(["p", "np", "text", "doc"]))
                    opened[-1] += "2" * (opened[-1] == element)
                    lines.append(f"<{opened[-1]}{fields(rng, ['type'])}>")
                lines.append("\t".join(escape(value(rng)) for _ in names))
                lines += rng.choices([[], ["<g/>"], ["<gap/>"]], [8, 2, 0.5])[0]
                if opened and rng.random() < 0.4:
                    lines.append(f"</{opened.pop(rng.randrange(len(opened)))}>")
            lines.append("</s>")
        lines.append(f"</{element}>")
    return {"v.vrt": "\n".join(lines + ["</corpus>"] * wrapper) + "\n"}


def tei(rng):
    def word():
        text = escape(value(rng).replace("\x01", "x"))
        return f"<w{fields(rng, ['lemma', 'pos', 'dep'])}>{text}</w>".replace("\x01", "x")

    body = "".join(f"<s>{' '.join(word() for _ in tids)}</s><lb/>" for tids in sentences(rng))
    header = "<teiHeader><title>A &amp; B</title></teiHeader>"
    return {"x.xml": f"<TEI>{header}<text><p>{body}</p></text></TEI>"}


def carrel(rng):
    words = "new york sleeps , really .".split()
    rows = "".join(f"k\t1\t{tid}\t{word}\t{word}\tNNP\n" for tid, word in enumerate(words, 1))
    return {
        "k/pos/k.pos": "id\tsid\ttid\ttoken\tlemma\tpos\n" + rows,
        "k/txt/k.txt": rng.choice(["New York", "new york"]) + " sleeps, really.",
        "k/ent/k.ent": "id\tsid\teid\tentity\ttype\nk\t1\t1\tNew York\tGPE\n",
        "k/bib/k.bib": f"id\tsummary\nk\t{'Long. ' * rng.choice([1, 600])}\n",
        "k/etc/stopwords.txt": "really\n",
    }


def annotated(rng):
    return {"w.txt": rng.choice(list(TEXTS.values()))}


def verse(rng):
    return {"r.txt": "The sun has set,\nThe day is done,\nWe sleep.\n\nHello, world. It is late.\n"}


def tagged(rng):
    return {"i.txt": "Dogs_NNS bark_VBP ._.\nCats_NNS sleep_VBP\n"}


SOURCES = {table: 6, conllu: 4, vertical: 4, parquet: 1, tei: 1, carrel: 1, verse: 0.5, tagged: 0.5}
SOURCES[annotated] = 2


def fill(corpus, rng, write):
    """Import some sources. One that is too awkward to read is refused, and another is tried."""
    for number in range(rng.choice([1, 1, 1, 2, 3])):
        before = len(corpus)
        while len(corpus) == before:
            (source,) = rng.choices(list(SOURCES), list(SOURCES.values()))
            paths = [write(f"{number}/{name}", text) for name, text in source(rng).items()]
            path = paths[0] if len(paths) == 1 else paths[0].parents[1]
            corpus.import_files(path, strict=False, tagger="none")


def change(corpus, rng):
    """One thing that a user does, unless Postil refuses it."""
    at, name = rng.randrange(len(corpus)), rng.choice(corpus.documents()["document"].to_list())
    actions = [
        lambda: corpus.edit(at, **{rng.choice(corpus.attributes): rng.choice([*AWKWARD, ""])}),
        lambda: corpus.edit(at, word=rng.choice(AWKWARD)),
        lambda: corpus.set_metadata(name, {k: value(rng, True) for k in rng.sample(KEYS, 4)}),
        lambda: corpus.set_metadata(name, {rng.choice(KEYS): rng.choice([*BROKEN, "", name])}),
        lambda: corpus.rename_document(name, rng.choice(NAMES)),
        lambda: len(corpus.documents()) > 1 and corpus.remove_documents(name),
        lambda: corpus.note(at, "private " + value(rng, True), sentence=rng.random() < 0.5),
        lambda: corpus.exclude(at, at + 2),
        lambda: corpus.mark_reviewed(at, at + 1),
        lambda: corpus.split_token(at, ["x", "y"]),
        lambda: corpus.merge_tokens(at, at + 2),
        lambda: corpus.split_sentence(at),
        lambda: corpus.merge_sentences(at),
        lambda: corpus.add_region("ent", at, at + rng.randint(1, 3), type=value(rng, True)),
        lambda: corpus.add_region("ent", at, at + rng.randint(1, 3), type="PER", note=value(rng)),
    ]
    with suppress(postil.PostilError):
        rng.choice(actions)()
