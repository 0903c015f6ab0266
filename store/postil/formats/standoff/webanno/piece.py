"""The tokens, spans and dependencies in some lines of WebAnno TSV."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from postil.arrays import Ints, changes, distinct, run_at
from postil.formats.lines import Lines
from postil.formats.standoff.webanno.layers import (
    DECLARATION,
    SPAN,
    Layer,
    stacked,
    unescaped,
)
from postil.formats.treebanks.region_marks import records_of
from postil.storage import layers as stored
from postil.storage.passage import Marks
from postil.storage.regions import OPENS, SENTENCE
from postil.wording import counted, quoted

FORMAT = r'^\s*"?#FORMAT=WebAnno TSV 3'
_KNOWN_COMMENT = r"^#(FORMAT|T_..|Text|Sentence\.id)="
_ADDRESS = r"^(?P<sid>\d{1,9})-(?P<tid>\d{1,9})(?P<sub>\.\d+)?$"
_OFFSETS = r"^(?P<begin>\d{1,12})-(?P<end>\d{1,12})$"
# The columns before those of the layers.
FIXED = 3


class Piece:
    """Whole sentences. `units` has a row for each token, and for each part of one."""

    def __init__(self, lines: Lines, layers: Sequence[Layer]) -> None:
        self.lines, self._texts = lines, lines.series()
        texts = self._texts
        self.headings: Ints = np.flatnonzero(texts.str.contains(FORMAT))
        self._check_layers(layers)
        is_unit = ~texts.str.contains(r'^("?#|[ \t]*$)')
        self._rows: Ints = np.flatnonzero(is_unit)
        is_comment = texts.str.starts_with("#") & ~texts.str.contains(_KNOWN_COMMENT)
        lines.note(np.flatnonzero(is_comment), "comments were left out.")
        self._cells = _cells(texts.filter(is_unit))
        units = pl.DataFrame({"word": self._column(2).fill_null("")})
        for at, pattern, like in [(0, _ADDRESS, "3-1"), (1, _OFFSETS, "12-17")]:
            parts = (
                self._column(at).str.strip_chars(" ").str.extract_groups(pattern).struct.unnest()
            )
            for row in parts[:, 0].is_null().arg_true()[:1]:
                cause = f"{quoted(self._column(at)[row] or '')} is not like {like}"
                raise lines.row_error(self._rows[row], cause)
            units = units.hstack(parts)
        self._check_widths(FIXED + sum(len(layer.features) for layer in layers))
        word, is_token = pl.col("word"), pl.col("sub").is_null()
        units = units.with_columns(pl.col("sid", "tid", "begin", "end").cast(pl.Int64))
        # Only some versions escape the text, and a spreadsheet quotes it. Then it is too long.
        plain = unescaped(word).replace({'""""': '"', '","': ","})
        is_escaped = word.str.len_chars() > pl.col("end") - pl.col("begin")
        self.units = units.with_row_index("row").with_columns(
            word=pl.when(is_escaped).then(plain).otherwise(word),
            token=is_token.cum_sum().cast(pl.Int64) - 1,
            document=run_at(self.headings, self._rows),
        )
        self.tokens = self.units.filter(is_token)
        self.token_rows: Ints = self._rows[self.tokens["row"].to_numpy()]
        own = pl.struct("document", "sid", "tid")
        for row in self.units.filter(~is_token & own.ne_missing(own.shift()))["row"][:1]:
            raise lines.row_error(self._rows[row], "this part of a token does not follow its token")
        documents, sids, tids = (self.tokens[n].to_numpy() for n in ("document", "sid", "tid"))
        self.sentences: Ints = np.flatnonzero(changes(documents) | changes(sids) | (tids == 1))

    def _check_layers(self, layers: Sequence[Layer]) -> None:
        """Files may have been joined end to end."""
        known = {(layer.type, layer.features) for layer in layers}
        lines = self._texts.str.extract(DECLARATION, 2)
        for text in lines.drop_nulls().unique(maintain_order=True):
            if ((layer := Layer.declared(SPAN, text, 0)).type, layer.features) not in known:
                cause = "this layer is not among those at the top of the file"
                raise self.lines.row_error((lines == text).arg_true()[0], cause)

    def _check_widths(self, width: int) -> None:
        """Some scripts write more blanks than there are columns, which is harmless."""
        widths = self._cells.list.len().to_numpy()
        if (widths > width).any():
            extra = self._cells.list.slice(width).list.join("").str.contains("[^_]").to_numpy()
            widths = np.where(extra, widths, np.minimum(widths, width))
        for at in np.flatnonzero((widths != width) & ((widths > 2) | (width > FIXED)))[:1]:
            cause = f"this line has {counted(int(widths[at]), 'cell')}; its layers need {width}"
            raise self.lines.row_error(self._rows[at], cause)

    def _column(self, at: int) -> pl.Series:
        return self._cells.list.get(at, null_on_oob=True)

    def note(self, column: int, text: str) -> None:
        self.lines.note(self._rows[~self._column(column).is_in(["_", "*"]).to_numpy()], text)

    def spacing(self) -> pl.Series:
        gaps = self.tokens["begin"].shift(-1) - self.tokens["end"]
        is_last = self.tokens["document"].diff().shift(-1).fill_null(1) != 0
        spaces = pl.Series([stored.SPACED, stored.GLUED]).gather((gaps == 0).cast(pl.UInt8))
        return spaces.set(is_last, stored.SPACED if self.lines.is_last else None)

    def sentence_ids(self) -> dict[str, Marks]:
        ids = self._texts.str.extract(r'^"?#Sentence\.id=([^\t"]*)').str.strip_chars_end(" ")
        offsets = self.token_rows.searchsorted(np.flatnonzero(ids.is_not_null()))
        is_used = np.isin(offsets, self.sentences) & np.roll(changes(offsets), -1)
        fields = ids.drop_nulls().filter(is_used).to_frame("sent_id").select(unescaped(pl.first()))
        return (
            {OPENS + SENTENCE: Marks(offsets[is_used], records_of(fields))} if len(fields) else {}
        )

    def _annotations(self, keys: dict[int, str], first: int) -> pl.DataFrame:
        """A row for each annotation on each unit. The fields' names have a dot before them."""
        found = stacked(self._column(first)).drop("value")
        for at, key in keys.items():
            values = stacked(self._column(at)).drop("id").rename({"value": "." + key})
            found = found.join(values, ["row", "stack"], "left", maintain_order="left")
        return found.hstack(self.units.drop("row")[found["row"]])

    def values(self, column: int) -> pl.Series:
        """For each token. Those that are stacked, or on its parts, are joined."""
        return self._per_token(self._annotations({column: "v"}, column), pl.col(".v"))

    def _per_token(self, found: pl.DataFrame, value: pl.Expr) -> pl.Series:
        found = found.select("token", value=value).drop_nulls()
        if found["token"].is_duplicated().any():
            found = found.group_by("token", maintain_order=True).agg(pl.col("value").str.join("|"))
        empty = pl.Series(dtype=pl.String).extend_constant(None, len(self.tokens))
        return empty.scatter(found["token"], found["value"])

    def spans(self, layer: Layer) -> pl.DataFrame:
        keys = layer.keys()
        return self._joined(self._annotations(keys, min(keys, default=layer.column)))

    def mentions(self, layer: Layer) -> pl.DataFrame:
        """A link is written `relation->chain-number`, and a mention's type `type[chain]`."""
        keys = {at: "link" if "Relation" in key else "type" for at, key in layer.keys().items()}
        if sorted(keys.values()) != ["link", "type"]:
            return self.spans(layer)
        link = pl.col(".link")
        found = self._annotations(keys, layer.column).with_columns(
            link.str.extract(r"->(\d+)-\d+$").alias(".chain"),
            link.str.extract(r"^(.*)->").replace("*", None).alias(".relation"),
            id=link.str.extract(r"->(\d+-\d+)$"),
        )
        return self._joined(found.drop(".link"))

    def _joined(self, found: pl.DataFrame) -> pl.DataFrame:
        """Annotations with one id are one span. One that has part of a token takes all of it."""
        is_part = pl.col("sub").is_not_null()
        text = "an annotation on part of a token was widened to the token. Its field part has that."
        self.lines.note(self._rows[found.filter(is_part)["row"].to_numpy()], text)
        alone = pl.when(pl.col("id").is_null()).then(pl.int_range(pl.len()))
        spans = found.group_by("document", "id", alone.alias("alone"), maintain_order=True).agg(
            pl.col("token").min().alias("#first"),
            pl.col("token").max().alias("#last"),
            pl.col(r"^\..*$").first(),
            pl.col("word").filter(is_part).str.join(" ").replace("", None).alias("#part"),
        )
        part = "own_part" if ".part" in spans else "part"
        spans = spans.drop("document", "id", "alone")
        return spans.rename(lambda name: part if name == "#part" else name.removeprefix("."))

    def dependencies(self, layer: Layer) -> dict[str, pl.Series]:
        """Each stands on its dependent, and names its head. A root names itself."""
        last = layer.column + len(layer.features) - 1
        found = self._annotations(layer.keys() | {last: "head"}, last)
        head = pl.col(".head").str.extract_groups(r"^(?P<s>\d{1,9})-(?P<t>\d{1,9})")
        sid, tid = (head.struct.field(each).cast(pl.Int64) for each in "st")
        found = found.with_columns(
            number=pl.when(tid == pl.col("tid")).then(0).otherwise(tid).cast(pl.String),
            is_near=sid.eq_missing(pl.col("sid")),
            label=pl.coalesce(pl.col(r"^\.DependencyType$"), pl.lit(None, pl.String)),
            is_enhanced=pl.coalesce(pl.col(r"^\.flavor$"), pl.lit("")) == "enhanced",
        )
        far = self._rows[found.filter(~pl.col("is_near"))["row"].to_numpy()]
        self.lines.note(distinct(far), "a dependency on a head outside its sentence is not kept.")
        found = found.filter("is_near")
        # A token's second head can only be in the graph.
        is_basic = ~pl.col("is_enhanced") & pl.struct("token", "is_enhanced").is_first_distinct()
        basic, edge = (
            found.filter(is_basic),
            pl.col("number") + ":" + pl.col("label").fill_null("dep"),
        )
        return {
            "head": self._per_token(basic, pl.col("number")),
            "deprel": self._per_token(basic, pl.col("label")),
            "deps": self._per_token(found.filter(~is_basic), edge),
        }


def _cells(rows: pl.Series) -> pl.Series:
    """A row that starts with a quote mark comes from a spreadsheet that quotes all its cells."""
    rows = rows.str.strip_chars_end(" \t")
    if len(at := rows.str.starts_with('"').arg_true()):
        bare = rows.gather(at).str.replace_all(r'"((?:[^"\t]|"")*)"', "$1")
        rows = rows.scatter(at, bare.str.replace_all('""', '"').str.strip_chars_end("\t"))
    return rows.str.split("\t")
