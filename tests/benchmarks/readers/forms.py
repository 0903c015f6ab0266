"""The same sentences in each format. A sentence is a list of words, each with a lemma and a tag."""

import json
import zipfile
from itertools import batched

import polars as pl

_W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_OFFICE = "urn:oasis:names:tc:opendocument:xmlns"


def prose(sentence):
    return " ".join(word for word, _, _ in sentence).capitalize() + "."


def paragraphs(sentences):
    return [" ".join(map(prose, some)) for some in batched(sentences, 4, strict=False)]


def _each(template, items):
    return "".join(template.format(item, number=number) for number, item in enumerate(items, 1))


def _rows(row, sentences, before=""):
    return "".join(
        before.format(prose(sentence))
        + "".join(row.format(*token, s=s, t=t, head=t - 1) for t, token in enumerate(sentence, 1))
        + "\n"
        for s, sentence in enumerate(sentences, 1)
    )


def _package(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, text in parts.items():
            package.writestr(name, text)


def _cues(sentences, mark):
    def clock(seconds):
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{mark}000"

    return "".join(
        f"{at}\n{clock(at)} --> {clock(at + 1)}\n{prose(each)}\n\n"
        for at, each in enumerate(sentences, 1)
    )


def _webanno(sentences):
    lines, offset = ["#FORMAT=WebAnno TSV 3.3\n"], 0
    lines.append("#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n\n")
    for s, sentence in enumerate(sentences, 1):
        lines.append(f"\n#Text={' '.join(word for word, _, _ in sentence)}\n")
        for t, (word, _, tag) in enumerate(sentence, 1):
            lines.append(f"{s}-{t}\t{offset}-{offset + len(word)}\t{word}\t{tag}\t\n")
            offset += len(word) + 1
    return "".join(lines)


def _tcf(sentences):
    tokens, ids = [token for each in sentences for token in each], iter(range(1, 1 << 30))
    groups = [" ".join(f"t{next(ids)}" for _ in each) for each in sentences]
    return (
        '<D-Spin xmlns="http://www.dspin.de/data" version="0.4">'
        '<TextCorpus xmlns="http://www.dspin.de/data/textcorpus" lang="en">'
        f"<tokens>{_each('<token ID="t{number}">{0[0]}</token>\n', tokens)}</tokens>"
        f"<sentences>{_each('<sentence tokenIDs="{0}"/>\n', groups)}</sentences>"
        f"<POStags>{_each('<tag tokenIDs="t{number}">{0[2]}</tag>\n', tokens)}</POStags>"
        "</TextCorpus></D-Spin>"
    )


def _records(sentences):
    return (
        pl.DataFrame({"text": paragraphs(sentences)}).with_row_index("id").with_columns(year=1990)
    )


def _brat(path, sentences):
    lines, notes, offset = [prose(each) + "\n" for each in sentences], [], 0
    for number, line in enumerate(lines, 1):
        first = line.split()[0]
        notes.append(f"T{number}\tName {offset} {offset + len(first)}\t{first}\n")
        offset += len(line)
    path.with_suffix(".txt").write_text("".join(lines))
    path.write_text("".join(notes))


def _epub(path, sentences):
    parts = [_html(some) for some in batched(sentences, 500, strict=False)]
    items = _each(
        '<item id="c{number}" href="{number}.xhtml" media-type="application/xhtml+xml"/>', parts
    )
    spine = _each('<itemref idref="c{number}"/>', parts)
    container = f'<container xmlns="{_OFFICE}:container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>'
    book = f'<package xmlns="http://www.idpf.org/2007/opf"><metadata/><manifest>{items}</manifest><spine>{spine}</spine></package>'
    chapters = {f"{number}.xhtml": text for number, text in enumerate(parts, 1)}
    _package(
        path,
        {"mimetype": "application/epub+zip", "META-INF/container.xml": container, "book.opf": book}
        | chapters,
    )


def _odt(path, sentences):
    body = f"<office:body><office:text>{_each('<text:p>{0}</text:p>', paragraphs(sentences))}</office:text></office:body>"
    content = f'<office:document-content xmlns:office="{_OFFICE}:office:1.0" xmlns:text="{_OFFICE}:text:1.0">{body}</office:document-content>'
    _package(path, {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def _docx(path, sentences):
    body = _each("<w:p><w:r><w:t>{0}</w:t></w:r></w:p>", paragraphs(sentences))
    document = f'<w:document xmlns:w="{_W}"><w:body>{body}</w:body></w:document>'
    _package(path, {"[Content_Types].xml": "<Types/>", "word/document.xml": document})


def _html(sentences):
    return f"<html><body>{_each('<p>{0}</p>\n', paragraphs(sentences))}</body></html>"


def _tmx(sentences):
    unit = '<tu><tuv xml:lang="en"><seg>{0[0]}</seg></tuv><tuv xml:lang="nl"><seg>{0[1]}</seg></tuv></tu>\n'
    pairs = batched(map(prose, sentences[: len(sentences) // 2 * 2]), 2, strict=True)
    return f'<tmx version="1.4"><header srclang="en"/><body>{_each(unit, pairs)}</body></tmx>'


def _brackets(sentences):
    return _each("( (S {0}) )\n", (_each("(NP ({0[2]} {0[0]})) ", each) for each in sentences))


def _token_records(sentences):
    records = (
        {"tokens": [t[0] for t in each], "pos_tags": [t[2] for t in each]} for each in sentences
    )
    return _each("{0}\n", map(json.dumps, records))


_TEXTS = {
    "plain.txt": lambda s: _each("{0}\n\n", paragraphs(s)),
    "page.html": _html,
    "notes.md": lambda s: "# Notes\n\n" + _each("{0}\n\n", paragraphs(s)),
    "letter.rtf": lambda s: "{\\rtf1\\ansi " + _each("{0}\\par\n", paragraphs(s)) + "}",
    "film.srt": lambda s: _cues(s, ","),
    "film.vtt": lambda s: "WEBVTT\n\n" + _cues(s, "."),
    "any.xml": lambda s: f"<report>{_each('<para>{0}</para>\n', paragraphs(s))}</report>",
    "edition.tei": lambda s: (
        f"<TEI><text><body>{_each('<p>{0}</p>\n', paragraphs(s))}</body></text></TEI>"
    ),
    "memory.tmx": _tmx,
    "aligned.en": lambda s: _each("{0}\n", map(prose, s)),
    "texts.csv": lambda s: _records(s).write_csv(),
    "texts.json": lambda s: _records(s).write_json(),
    "texts.jsonl": lambda s: _records(s).write_ndjson(),
    "tokens.jsonl": _token_records,
    "trees.mrg": _brackets,
    "trees.conllx": lambda s: _rows("{t}\t{0}\t{1}\t{2}\t{2}\t_\t{head}\tdep\n", s),
    "trees.conll09": lambda s: _rows(
        "{t}\t{0}\t{1}\t{1}\t{2}\t{2}\t_\t_\t{head}\t{head}\tdep\tdep\t_\t_\n", s
    ),
    "notes.conll12": lambda s: (
        "#begin document (d); part 000\n"
        + _rows("d 0 {head} {0} {2} * - - - - * -\n", s)
        + "#end document\n"
    ),
    "webanno.tsv": _webanno,
    "weblicht.tcf": _tcf,
}
# For each file's name, a function that writes some sentences to a path.
FORMS = {
    name: lambda path, s, text=text: path.write_text(text(s)) for name, text in _TEXTS.items()
} | {
    "texts.xlsx": lambda path, s: _records(s).write_excel(path),
    "brat.ann": _brat,
    "book.epub": _epub,
    "letter.odt": _odt,
    "letter.docx": _docx,
}
