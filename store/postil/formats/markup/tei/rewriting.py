"""Rewriting well-formed TEI as a vertical, a piece at a time."""

import html
import re
from collections.abc import Mapping, Sequence

import polars as pl

from postil.formats.markup import xml_attributes
from postil.formats.source import Source

# How a file shows which tokens have no space between them.
JOIN, WHITE_SPACE = "join", "white space"

_TOKENS = ["w", "pc", "c"]
_CONTAINERS = ["TEI", "teiCorpus", "text", "body", "bncDoc"]
_HEADER_FIELDS = ("title", "author", "date", "language")
_ITEM = (
    r"(?s)^(?<closing>/?)(?:[\w.-]+:)?(?<name>[^\s/>]+)"
    r"""(?<attributes>(?:[^>"']|"[^"]*"|'[^']*')*?)(?<empty>/?)>(?<text>.*)$"""
)
_HEADER = r"<(?:\w+:)?teiHeader\b.*?</(?:\w+:)?teiHeader>"
_DOCUMENT = r"(?:\w+:)?(?:TEI(?:\.2)?|bncDoc)"


class Rewriting:
    """`keys` are the attributes of the tokens' tags that become columns."""

    def __init__(
        self, source: Source, keys: Sequence[str], spacing: str, entities: Mapping[str, str]
    ) -> None:
        self._source, self._keys, self._spacing, self._entities = source, keys, spacing, entities
        self._unfinished = pl.Series("item", [], pl.String)

    def vertical(self, xml: str) -> bytes:
        """An item is a tag and the text that follows it."""
        found = pl.Series([self._simplified(xml)]).str.split("<").explode()[1:]
        items = self._taken_apart(pl.concat([self._unfinished, found.alias("item")]))
        # A token may hold others, as a contraction does, so a piece can end inside one.
        whole = items.filter(pl.col("depth") == 0)["index"]
        end = whole[-1] + 1 if len(whole) else 0
        items, self._unfinished = items[:end], items["item"][end:]
        if items.filter(pl.col("depth") == 0)["text"].str.contains(r"\S").any():
            self._source.note("Text that lies in no <w> or <pc> was left out.")
        lines = pl.concat([_tag_lines(items), self._token_lines(items)]).sort("index")["line"]
        return (lines.str.join("\n").item() + "\n").encode() if len(lines) else b""

    def _simplified(self, xml: str) -> str:
        """With nothing but elements, text and XML's own entities."""
        xml = re.sub(
            r"(?s)<(?=[!?])(?:!\[CDATA\[(.*?)\]\]>|!--.*?-->|\?.*?\?>|!DOCTYPE(?:[^>\[]|\[.*?\])*>)",
            lambda found: html.escape(found[1] or "", quote=False),
            xml,
        )
        xml = re.sub(r"&(?!(?:amp|lt|gt|quot|apos);)(#?\w+);", self._entity, xml)
        if any(name in xml for name in ("TEI", "bncDoc", "teiHeader")):
            xml = re.sub(rf"(?s)<{_DOCUMENT}(\s[^>]*)?>(?:\s*({_HEADER}))?", self._document, xml)
            xml = re.sub(f"</{_DOCUMENT}>", "</#text>", re.sub(f"(?s){_HEADER}", "", xml))
        return xml

    def _taken_apart(self, items: pl.Series) -> pl.DataFrame:
        # Most items recur, so each is taken apart once.
        kinds = items.unique().to_frame()
        kinds = kinds.hstack(kinds["item"].str.extract_groups(_ITEM).struct.unnest())
        is_token = pl.col("name").is_in(_TOKENS) & (pl.col("empty") == "")
        kinds = kinds.with_columns(
            step=pl.when(is_token).then(1 - 2 * (pl.col("closing") == "/")).otherwise(0),
            cells=pl.concat_str(pl.lit(""), *map(_value, self._keys), separator="\t"),
            join=_value("join") if self._spacing == JOIN else pl.lit(""),
        )
        found = items.to_frame().join(kinds, on="item", how="left", maintain_order="left")
        return found.with_row_index().with_columns(depth=pl.col("step").cum_sum())

    def _token_lines(self, items: pl.DataFrame) -> pl.DataFrame:
        opens = (pl.col("step") == 1) & (pl.col("depth") == 1)

        def texts(rows: pl.DataFrame) -> pl.Series:
            """The text from each token's start to the next one's. XML cannot hold a NUL."""
            marked = pl.when(opens).then("\0" + pl.col("text")).otherwise("text")
            return rows.select(marked.str.join("").str.split("\0")).to_series().explode()[1:]

        # A token may have markup inside it, as in <w>to<lb/>ken</w>.
        tokens = items.filter(opens).with_columns(word=texts(items.filter(pl.col("depth") > 0)))
        before, after = (pl.col("join").is_in([side, "both"]) for side in ("left", "right"))
        if self._spacing == WHITE_SPACE:
            after = pl.lit(~texts(items).str.contains(r"\s$"))
        line = pl.concat_str(
            pl.when(before).then(pl.lit("<g/>\n")),
            _one_line(pl.col("word")).str.strip_chars(" "),
            "cells",
            pl.when(after).then(pl.lit("\n<g/>")),
            ignore_nulls=True,
        )
        return tokens.select("index", line=line)

    def _entity(self, found: re.Match[str]) -> str:
        text = html.unescape(found[0]) if found[1].startswith("#") else self._entities.get(found[1])
        if text is None:
            self._source.note("An entity that the file does not define was kept as it is written.")
        return html.escape(found[0] if text is None else text).replace("&#x27;", "&apos;")

    def _document(self, found: re.Match[str]) -> str:
        metadata = {"id": xml_attributes.read(found[1] or "").get("xml:id") or self._source.stem}
        for name in _HEADER_FIELDS:
            element = rf"(?s)<(?:\w+:)?{name}(?:\s[^>]*)?(?<!/)>(.*?)</(?:\w+:)?{name}>"
            if field := re.search(element, found[2] or ""):
                metadata[name] = " ".join(
                    xml_attributes.unescape(re.sub("<[^>]*>", "", field[1])).split()
                )
        given = {key: value for key, value in metadata.items() if value}
        return f"<#text {xml_attributes.spell(given)}>"


def _tag_lines(items: pl.DataFrame) -> pl.DataFrame:
    name = pl.col("name")
    tags = items.filter((pl.col("depth") == 0) & ~name.is_in(_CONTAINERS + _TOKENS))
    parts = ("closing", name.str.strip_prefix("#"), _one_line(pl.col("attributes")), "empty")
    return tags.select("index", line=pl.format("<{}{}{}{}>", *parts))


def _value(key: str) -> pl.Expr:
    pair = rf"""\s{pl.escape_regex(key)}\s*=\s*("[^"]*"|'[^']*')"""
    return _one_line(pl.col("attributes").str.extract(pair).str.slice(1).str.head(-1).fill_null(""))


def _one_line(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"[ \t\n\r]*[\t\n\r][ \t\n\r]*", " ")
