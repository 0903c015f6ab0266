"""TEI with `<w>` and `<pc>` tokens.

expat checks the XML, with no Python called per element. The markup is then rewritten, a piece at a
time, as a vertical, so regions and documents are followed by the same code as there.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self
from xml.parsers import expat

import polars as pl

from postil.formats.batch import Batch
from postil.formats.lines import MAX_RECORD_BYTES
from postil.formats.reader import Options
from postil.formats.source import Source
from postil.formats.vertical.reader import VerticalReader
from postil.storage import regions

_TOKENS = ["w", "pc", "c"]
_CONTAINERS = ["TEI", "teiCorpus", "text", "body", "bncDoc"]
_MEANINGS = {"lemma": "lemma hw", "pos": "pos type ana ctag", "xpos": "c5", "feats": "msd"}
_HEADER_FIELDS = {"title": "title", "author": "author", "date": "date", "language": "language"}
_ITEM = r"""(?s)^(/?)(?:[\w.-]+:)?([^\s/>]+)((?:[^>"']|"[^"]*"|'[^']*')*?)(/?)>(.*)$"""
_ROOT = re.compile(rb"<(\w+:)?(TEI(\.2)?|teiCorpus|bncDoc)[\s>]")
_TOKEN_TAG = re.compile(rb"<(?:\w+:)?(?:w|pc)(\s[^>]*)?>")
_HEADER = re.compile(r"(?s)<(?:\w+:)?teiHeader\b.*?</(?:\w+:)?teiHeader>")
_UNFINISHED = ((b"<!--", b"-->"), (b"<![CDATA[", b"]]>"), (b"<teiHeader", b"</teiHeader>"))


@dataclass(frozen=True)
class TeiReader:
    name: ClassVar[str] = "tei"
    pools: ClassVar[bool] = False

    # Pairs of an attribute of the tokens' tags, and its name in Postil.
    columns: tuple[tuple[str, str], ...]
    has_sentences: bool
    spacing: str

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        head = source.head
        if not head[:200].lstrip().startswith(b"<"):
            return None
        tags = _TOKEN_TAG.findall(head[:400_000])[:3000]
        if not _ROOT.search(head[:5000]) and not (
            tags and re.search(rb"<w\b[^>]*>[^<\n]+</w>", head)
        ):
            return None
        if not tags and source.is_small:
            raise source.error(
                None, "this TEI has no <w> tokens. Save it as plain text to import it"
            )
        keys = Counter(
            key for tag in set(tags) for key in regions.read(tag.decode(errors="replace"))
        )
        columns: dict[str, str] = {}
        for name, candidates in _MEANINGS.items():
            columns |= dict.fromkeys([key for key in candidates.split() if key in keys][:1], name)
        if "xml:id" in keys:
            source.note("The tokens' own xml:id values were left out.")
        taken = {"word", "document", "sid", "tid", "position", *_MEANINGS}
        for key in keys.keys() - columns.keys() - {"xml:id", "join"}:
            columns[key] = f"{key}_2" if key in taken else key
        touching = re.search(rb"</w><(w|pc|c)\b|\s</w>", head)
        spacing = "join" if "join" in keys else "white space" if touching else ""
        ordered = sorted(columns.items(), key=lambda pair: (pair[1] not in _MEANINGS, pair[1]))
        return cls(tuple(ordered), bool(re.search(rb"<(\w+:)?s[\s>]", head)), spacing)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        names = ("word", *(name for _, name in self.columns))
        vertical = VerticalReader(
            names, "text", "s" if self.has_sentences else None, bool(self.spacing)
        )
        for batch in vertical.read(sources, self._as_vertical):
            # Lines of the vertical are not lines of the file.
            yield Batch(batch.tokens, batch.openings, batch.sentences, marks=batch.marks)

    def _as_vertical(self, source: Source) -> Iterator[bytes]:
        checker, waiting = _Checker(source), b""
        rewriting = _Rewriting(self, source, checker.entities)
        for piece in source.pieces():
            checker.feed(piece)
            waiting += piece
            if end := _safe_end(waiting):
                yield rewriting.vertical(waiting[:end].decode())
                waiting = waiting[end:]
            elif len(waiting) > MAX_RECORD_BYTES:
                raise source.error(None, f"{MAX_RECORD_BYTES >> 20} MB of it pass without a token")
        checker.feed(b"", last=True)
        yield rewriting.vertical(waiting.decode())


class _Checker:
    """Finds what is not well formed, and never reads or expands anything from outside the file."""

    def __init__(self, source: Source) -> None:
        self.entities: dict[str, str] = {}
        self._source = source
        self._parser = expat.ParserCreate("utf-8")
        self._parser.EntityDeclHandler = self._declared

    def feed(self, data: bytes, last: bool = False) -> None:
        try:
            self._parser.Parse(data, last)
        except expat.ExpatError as error:
            cause = f"the XML is broken: {expat.ErrorString(error.code)}"
            raise self._source.error(error.lineno, cause) from error

    def _declared(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter or re.search("[<&]", value) or len(value) > 100:
            cause = f"the entity {name} is more than a few letters, and such are not expanded"
            raise self._source.error(self._parser.CurrentLineNumber, cause)
        self.entities[name] = value


def _safe_end(data: bytes) -> int:
    """The start of a token's tag that lies in no header, comment or other token."""
    end = len(data)
    for opening, closing in _UNFINISHED:
        if (at := data.rfind(opening, 0, end)) > data.rfind(closing, 0, end):
            end = at
    for mark in (b"<s>", b"<s ", b"<w ", b"<w>"):
        at = data.rfind(mark, 0, end)
        inside = any(data.rfind(a, 0, at) > data.rfind(b, 0, at) for a, b in _UNFINISHED)
        if at > 0 and not inside:
            return at
    return 0


class _Rewriting:
    def __init__(self, reader: TeiReader, source: Source, entities: dict[str, str]) -> None:
        self._reader, self._source, self._entities = reader, source, entities

    def vertical(self, xml: str) -> bytes:
        xml = re.sub(r"(?s)<!--.*?-->|<\?.*?\?>|<!DOCTYPE(?:[^>\[]|\[.*?\])*>", "", xml)
        xml = re.sub(r"(?s)<!\[CDATA\[(.*?)\]\]>", lambda found: html.escape(found[1]), xml)
        xml = re.sub(r"&(?!(?:amp|lt|gt|quot|apos);)(#?\w+);", self._entity, xml)
        xml = re.sub(
            r"(?s)<(?:\w+:)?(?:TEI(?:\.2)?|bncDoc)(\s[^>]*)?>(?:\s*(" + _HEADER.pattern[4:] + "))?",
            self._document,
            xml,
        )
        xml = re.sub(r"</(?:\w+:)?(?:TEI(?:\.2)?|bncDoc)>", "</#text>", _HEADER.sub("", xml))
        items = pl.Series([xml]).str.split("<").explode()[1:].str.extract_groups(_ITEM)
        frame = items.struct.rename_fields(
            ["closing", "name", "attributes", "empty", "text"]
        ).struct.unnest()
        lines = self._lines(frame)
        return (lines.str.join("\n").item() + "\n").encode() if len(lines) else b""

    def _lines(self, items: pl.DataFrame) -> pl.Series:
        name, closing, empty = pl.col("name"), pl.col("closing") == "/", pl.col("empty") == "/"
        step = (name.is_in(_TOKENS) & ~empty).cast(pl.Int32) * (1 - 2 * closing.cast(pl.Int32))
        items = items.with_columns(depth=step.cum_sum(), step=step)
        opens = (pl.col("step") == 1) & (pl.col("depth") == 1)
        inside = pl.col("depth") > 0
        items = items.with_row_index().with_columns(
            token=opens.cum_sum(), opens=opens, inside=inside
        )
        if items.filter(~inside)["text"].str.contains(r"\S").any():
            self._source.note("Text that lies in no <w> or <pc> was left out.")
        # A token may have markup inside it, as in <w>to<lb/>ken</w>.
        tokens = (
            items.filter(pl.col("token") > 0)
            .group_by("token", maintain_order=True)
            .agg(
                pl.col("index", "attributes").first(),
                word=pl.col("text").filter("inside").str.join(""),
                touches=~pl.col("text").str.join("").str.contains(r"\s$") & (pl.len() > 1),
            )
            if items["opens"].any()
            else None
        )
        spelled = pl.concat_str(
            pl.lit("<"),
            "closing",
            name.str.strip_prefix("#"),
            _one_line(pl.col("attributes")),
            "empty",
            pl.lit(">"),
        )
        tags = items.filter(~inside & (pl.col("step") == 0) & ~name.is_in(_CONTAINERS + _TOKENS))
        lines = [tags.select("index", line=spelled)]
        if tokens is not None:
            lines.append(tokens.select("index", line=self._token_lines(tokens)))
        return pl.concat(lines).sort("index")["line"]

    def _token_lines(self, tokens: pl.DataFrame) -> pl.Series:
        def value(key: str) -> pl.Expr:
            found = pl.col("attributes").str.extract(
                rf"""\s{pl.escape_regex(key)}\s*=\s*("[^"]*"|'[^']*')"""
            )
            return _one_line(found.str.slice(1).str.head(-1).fill_null(""))

        word = _one_line(pl.col("word")).str.strip_chars(" ")
        line = pl.concat_str(word, *(value(key) for key, _ in self._reader.columns), separator="\t")
        before = after = pl.lit(False)
        if self._reader.spacing == "join":
            before, after = (
                value("join").is_in(["left", "both"]),
                value("join").is_in(["right", "both"]),
            )
        elif self._reader.spacing:
            after = pl.col("touches")
        glue = [pl.when(before).then(pl.lit("<g/>\n")), line, pl.when(after).then(pl.lit("\n<g/>"))]
        return tokens.select(pl.concat_str(glue, ignore_nulls=True)).to_series()

    def _entity(self, found: re.Match[str]) -> str:
        text = html.unescape(found[0]) if found[1].startswith("#") else self._entities.get(found[1])
        if text is None:
            self._source.note("An entity that the file does not define was kept as it is written.")
        return html.escape(found[0] if text is None else text).replace("&#x27;", "&apos;")

    def _document(self, found: re.Match[str]) -> str:
        metadata = {"id": regions.read(found[1] or "").get("xml:id", "")}
        for key, element in _HEADER_FIELDS.items():
            if field := re.search(
                rf"(?s)<(?:\w+:)?{element}(?:\s[^>]*)?(?<!/)>(.*?)</(?:\w+:)?{element}>",
                found[2] or "",
            ):
                metadata[key] = " ".join(regions.unescape(re.sub("<[^>]*>", "", field[1])).split())
        metadata["id"] = metadata["id"] or self._source.stem
        return f"<#text {regions.spell({key: value for key, value in metadata.items() if value})}>"


def _one_line(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"[ \t\n\r]*[\t\n\r][ \t\n\r]*", " ")
