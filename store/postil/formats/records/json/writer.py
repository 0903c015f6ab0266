"""JSON Lines, a sentence a line: lists as Hugging Face has them, and spans as doccano does."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from postil.annotation import entities
from postil.annotation.regions import LAYER, keys_in, values_in
from postil.arrays import Ints, bounds_of, chained, distinct, expand, owners_of, run_at
from postil.formats.batch import Batch
from postil.formats.export import SENTENCE_INDEX, Export
from postil.formats.headers import free_name
from postil.formats.records.json.batching import DOCUMENT_KEYS, LABELS, NAMES, ORIGIN, SPANS
from postil.formats.records.json.records import TOKEN_KEYS
from postil.formats.records.json.token_lists import SPACE_KEYS, SPACES, TIDS
from postil.formats.writer import Loss, Part, Plan, Writer, respellings, some
from postil.storage import layers
from postil.storage.regions import ENTITY, OPENS, SENTENCE, TYPE, fields_of
from postil.text.spacing import written_tokens

_OWN_KEYS = {*NAMES, *TOKEN_KEYS, *SPACE_KEYS, DOCUMENT_KEYS[0], TIDS, ORIGIN, SPANS}
_OWN_KEYS |= {"sid", "text", "meta"}
# Longer metadata, such as a summary, is only on its document's first line.
_REPEATED_CHARACTERS = 200
_dumps = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class _Shape:
    """`keys` has one for each attribute. `origin` is the key that really holds the entities."""

    keys: dict[str, str]
    field_keys: dict[str, str]
    entities: pl.DataFrame
    origin: str
    numbers: tuple[bool, bool]

    @property
    def adds_labels(self) -> bool:
        return self.origin == SPANS and LABELS not in self.keys.values()


def _plan(export: Export, path: Path) -> Plan:
    found = export.entities()
    kept_in = values_in(found["record"], LAYER).unique().to_list()
    usual = {name: key for key, name in NAMES.items()}
    used = [name for name in export.attributes if name == "word" or export.uses(name)]
    in_regions = [name for name in entities.region_names(export.snapshot) if name in kept_in]
    keys = _free(used, usual, _OWN_KEYS | ({LABELS} if in_regions else set()))
    marks = export.marks(OPENS + SENTENCE)
    fields = dict.fromkeys(key for each in marks for key in keys_in(each["text"]))
    field_keys = _free(list(fields), {}, {*_OWN_KEYS, LABELS, *keys.values()})
    columns = [c.name for c in entities.columns(export.snapshot) if c.names == kept_in]
    origin = keys.get(columns[0], "") if columns else SPANS * (len(in_regions) == len(kept_in) > 0)
    shape = _Shape(keys, field_keys, found, origin, export.has_own_numbers())
    return Plan(
        partial(_write, export, shape),
        {Part.ATTRIBUTES, Part.METADATA, Part.SPACING, Part.SENTENCE_NUMBERS, Part.TOKEN_NUMBERS},
        partial(_losses, export, shape, usual),
        regions=[SENTENCE, ENTITY],
        attributes=keys,
    )


def _free(names: list[str], usual: dict[str, str], taken: set[str]) -> dict[str, str]:
    keys: dict[str, str] = {}
    for name in names:
        own = free_name(name, {*taken, *names, *keys.values()}) if name in taken else name
        keys[name] = usual.get(name, own)
    return keys


def _losses(export: Export, shape: _Shape, usual: dict[str, str]) -> list[Loss]:
    renamed = {name: key for name, key in shape.keys.items() if name not in usual}
    losses = respellings("attribute", renamed, Part.ATTRIBUTES)
    for loss in respellings("sentences' field", shape.field_keys, Part.REGIONS):
        losses.append(Loss(loss.text, Part.REGIONS, (SENTENCE,)))
    if len(shape.entities):
        sentences = pl.concat(export.frames([SENTENCE_INDEX])).to_series()
        firsts, lasts = shape.entities["start"], shape.entities["end"] - 1
        if (sentences.gather(firsts) != sentences.gather(lasts)).any():
            text = "An entity that runs on into another sentence is cut at its sentence's end."
            losses.append(Loss(text, Part.REGIONS, (ENTITY,)))
        layers_used = values_in(shape.entities["record"], LAYER).unique().sort().to_list()
        if layers_used != [ENTITY] and shape.origin in ("", SPANS):
            text = f"The entities of {some(layers_used)} read back as the region “{ENTITY}”."
            losses.append(Loss(text, Part.REGIONS, (ENTITY,)))
    return losses


def _write(export: Export, shape: _Shape, path: Path) -> None:
    done, meta = 0, ""
    starts = shape.entities["start"].to_numpy()
    with path.open("wb") as out:
        for batch, table in export.batches_with_tables():
            low, high = starts.searchsorted([done, done + len(batch)]).tolist()
            own = shape.entities[low:high].with_columns(pl.col("start", "end") - done)
            described, meta = _descriptions(batch, shape, meta)
            lines = _records(batch, table, own, shape).str.strip_suffix("}") + described + "}"
            lines.to_frame("line").write_csv(out, include_header=False, quote_style="never")
            done += len(batch)


def _records(batch: Batch, table: pl.DataFrame, found: pl.DataFrame, shape: _Shape) -> pl.Series:
    """Each sentence's tokens and entities as a JSON object."""
    sentences, words = batch.sentences, batch.tokens["word"]
    plain = batch.tokens.drop(layers.SURFACE, strict=False)
    spaces = written_tokens(plain, sentences, guess=True)[1] != ""
    owners = owners_of(sentences, len(batch))
    bounds = chained(sentences, len(batch))
    firsts = found["start"].to_numpy()
    ends = np.minimum(found["end"].to_numpy(), bounds[owners[firsts] + 1])
    types = values_in(found["record"], TYPE)
    lists = {key: table[name] for name, key in shape.keys.items()}
    if shape.adds_labels:
        lists[LABELS] = _labels(firsts, ends, types, len(batch))
    lists |= {SPACES: spaces} | ({TIDS: table["tid"]} if shape.numbers[1] else {})
    pieces = words + pl.Series(["", " "]).gather(spaces.cast(pl.UInt8))
    is_last = np.zeros(len(batch), bool)
    is_last[bounds[1:] - 1] = True

    def by_sentence(column: pl.Series) -> pl.Series:
        frame = pl.DataFrame({"owner": pl.Series(owners).set_sorted(), "cell": column})
        return frame.group_by("owner", maintain_order=True).agg("cell")["cell"]

    columns = {"document": table["document"].gather(sentences)}
    columns |= {"sid": table["sid"].gather(sentences)} if shape.numbers[0] else {}
    columns["text"] = by_sentence(words.zip_with(pl.Series(is_last), pieces)).list.join("")
    columns |= {key: by_sentence(column) for key, column in lists.items()}
    records = pl.DataFrame({str(at): column for at, column in enumerate(columns.values())})
    encoded = records.select(
        pl.struct(pl.all()).struct.rename_fields(list(columns)).struct.json_encode()
    )
    if not len(shape.entities):
        return encoded.to_series()
    offsets = bounds_of(pieces.str.len_chars().to_numpy())
    before = offsets[sentences[owners[firsts]]]
    stops = offsets[ends - 1] + words.str.len_chars().to_numpy()[ends - 1]
    spans = _spans(owners[firsts], offsets[firsts] - before, stops - before, found, len(sentences))
    origin = f',"{ORIGIN}":{_dumps(shape.origin)}' * bool(shape.origin)
    return encoded.to_series().str.strip_suffix("}") + f',"{SPANS}":[' + spans + f"]{origin}}}"


def _labels(firsts: Ints, ends: Ints, types: pl.Series, length: int) -> pl.Series:
    """In BIO. Of entities that overlap, the first counts."""
    kept, reached = [], 0
    for at, (first, end) in enumerate(zip(firsts.tolist(), ends.tolist(), strict=True)):
        if first >= reached:
            kept.append(at)
            reached = end
    labels, firsts, ends = pl.repeat("O", length, eager=True), firsts[kept], ends[kept]
    if not kept:
        return labels
    inside = types.gather(np.repeat(kept, ends - firsts))
    return labels.scatter(expand(firsts, ends), "I-" + inside).scatter(
        firsts, "B-" + types.gather(kept)
    )


def _spans(owners: Ints, starts: Ints, ends: Ints, found: pl.DataFrame, count: int) -> pl.Series:
    """For each sentence, the items of its list of spans."""

    def rest(record: str) -> str:
        fields = fields_of(record)
        others = {"fields": fields} if fields.keys() - {TYPE} else {}
        return _dumps({"label": fields.get(TYPE, ""), **others})[1:]

    texts = pl.repeat("", count, eager=True)
    if not len(found):
        return texts
    rests = found["record"].replace_strict({each: rest(each) for each in found["record"].unique()})
    frame = pl.DataFrame({"owner": owners, "start": starts, "end": ends, "rest": rests})
    item = pl.concat_str(
        pl.lit('{"start_offset":'), "start", pl.lit(',"end_offset":'), "end", pl.lit(","), "rest"
    )
    joined = frame.group_by("owner", maintain_order=True).agg(items=item.str.join(","))
    return texts.scatter(distinct(owners), joined["items"])


def _descriptions(batch: Batch, shape: _Shape, meta: str) -> tuple[pl.Series, str]:
    """Each sentence's fields and metadata; and the metadata of the document that is left open."""

    def written(metadata: dict[str, str]) -> str:
        return f',"meta":{_dumps(metadata)}' if metadata else ""

    repeated, whole = [meta], []
    for opening in batch.openings:
        own = {key: value for key, value in opening.metadata.items() if not layers.is_hidden(key)}
        whole.append(written(own))
        repeated.append(written({k: v for k, v in own.items() if len(v) <= _REPEATED_CHARACTERS}))
    owners = batch.document_starts.searchsorted(batch.sentences, "right")
    texts = [repeated[owner] for owner in owners.tolist()]
    for at, text in zip(
        run_at(batch.sentences, batch.document_starts).tolist(), whole, strict=True
    ):
        texts[at] = text
    if (marks := batch.marks.get(OPENS + SENTENCE)) is not None:
        fields: dict[int, str] = {}
        rows = run_at(batch.sentences, marks.offsets).tolist()
        for at, record in zip(rows, marks.texts.to_list(), strict=True):
            fields[at] = fields.get(at, "") + record
        for at, record in fields.items():
            if own := {shape.field_keys[key]: value for key, value in fields_of(record).items()}:
                texts[at] = f",{_dumps(own)[1:-1]}{texts[at]}"
    return pl.Series(texts), repeated[-1]


WRITER = Writer("JSON Lines", (".jsonl",), _plan)
