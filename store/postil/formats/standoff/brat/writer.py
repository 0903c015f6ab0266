"""Writing a brat collection. It has two files a document, so it is a zip, which appears whole."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from postil.annotation import entities
from postil.arrays import Ints, bounds_of, chained
from postil.formats.export import Export
from postil.formats.standoff.brat.reader import FRAGMENT_OF, NOTE, REFERENCE, TRUE
from postil.formats.standoff.names import field_key
from postil.formats.writer import Loss, Part, Plan, Writer, respellings, some
from postil.storage import layers
from postil.storage.passage import Marks
from postil.storage.regions import OPENS, PARAGRAPH, TYPE, fields_of
from postil.text.spacing import written_tokens

# What Python's `splitlines` or a tab would cut a line of annotation at.
_BREAKS = "[\t\n\x0b\x0c\r\x1c-\x1e\x85\u2028\u2029]"
_REFERENCES = re.compile(r"[^\s:]+:\S+(; [^\s:]+:\S+)*")
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
# Windows keeps these names for devices, and an import takes the others for no document.
_NOT_A_DOCUMENT = re.compile(
    r"(con|prn|aux|nul|com\d|lpt\d|readme|licen[cs]e|copying|changelog|citation)(\.|$)|\.|$",
    re.IGNORECASE,
)
_LONGEST_NAME = 200

type Fields = Mapping[str, str]


def _plan(export: Export, path: Path) -> Plan:
    found, names = export.entities(), _file_names(export.documents.names)
    given = {record: fields_of(record) for record in found["record"].unique(maintain_order=True)}
    spelled = {record: _spelled(fields) for record, fields in given.items()}

    def losses() -> list[Loss]:
        lost = [Loss("the division into sentences and tokens", Part.TOKENS, is_left_out=True)]
        lost += respellings("document name", names, Part.DOCUMENT_NAMES)
        changed = {
            key
            for record, fields in given.items()
            for key, value in fields.items()
            if spelled[record].get(key, "") != value
        }
        if changed:
            text = f"brat cannot spell all of the entities' {some(sorted(changed))}"
            lost.append(Loss(f"{text}: white space and some signs become _.", Part.ENTITIES))
        if export.values("word").str.contains(r"^[\s\x1c-\x1f]*$").any():
            text = (
                "A token of nothing but white space is lost, as is an entity of only such tokens."
            )
            lost.append(Loss(text, Part.ENTITIES))
        return lost

    return Plan(
        partial(_write, export, list(names.values()), found, spelled),
        {Part.SPACING, Part.SPELLING},
        losses,
        regions=[PARAGRAPH, *entities.region_names(export.snapshot)],
        attributes=layers.CORE_ATTRIBUTES,
        advice=lambda: "For brat, unpack the zip into a new folder in its data folder.",
    )


def _file_names(names: list[str]) -> dict[str, str]:
    """Each is allowed on every system, and differs from the others in more than its case."""
    files, taken, numbers = {}, set(), defaultdict[str, int](lambda: 1)
    for name in names:
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^~(?=\$)', "_", name)
        safe = safe.encode()[:_LONGEST_NAME].decode(errors="ignore")
        file = safe = "_" * bool(_NOT_A_DOCUMENT.match(safe)) + safe
        while file.casefold() in taken:
            numbers[safe.casefold()] += 1
            file = f"{safe}_{numbers[safe.casefold()]}"
        taken.add(file.casefold())
        files[name] = file
    return files


def _spelled(fields: Fields) -> dict[str, str]:
    """A type or an attribute's value is one word, without the separators of annotation.conf."""
    spelled = {TYPE: "Entity"}
    for key, value in fields.items():
        if key == NOTE:
            value = re.sub(_BREAKS, " ", value).strip()
        elif not (key == REFERENCE and _REFERENCES.fullmatch(value)):
            value = re.sub(r"[\s|,]", "_", value)
        if value:
            spelled[key if key == TYPE else field_key(key, spelled)] = value
    return spelled


def _write(
    export: Export, names: list[str], found: pl.DataFrame, fields: Mapping[str, Fields], path: Path
) -> None:
    starts, first = found["start"].to_numpy(), 0
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (words, gaps) in zip(names, _documents(export), strict=True):
            pieces = words + gaps
            text, offsets = pieces.str.join("").item(), bounds_of(pieces.str.len_chars().to_numpy())
            own = found[slice(*starts.searchsorted([first, first + len(words)]))]
            # The first token of a contraction has all its text, and the others have none.
            is_written = (words != "").to_numpy()
            written = np.maximum.accumulate(np.arange(len(words)) * is_written)
            edges = (
                offsets[written[own["start"].to_numpy() - first]].tolist(),
                offsets[own["end"].to_numpy() - first].tolist(),
                [fields[record] for record in own["record"]],
            )
            archive.writestr(f"{name}.txt", text.rstrip("\n") + "\n")
            lines = _annotations(text, list(zip(*edges, strict=True)))
            archive.writestr(f"{name}.ann", "".join(line + "\n" for line in lines))
            first += len(words)
        archive.writestr("annotation.conf", _settings(list(fields.values())))


def _documents(export: Export) -> Iterator[tuple[pl.Series, pl.Series]]:
    """Each token as it is written, and what follows it. brat shows a sentence a line."""
    waiting: list[pl.DataFrame] = []
    for batch in export.batches():
        words, gaps = written_tokens(batch.tokens, batch.sentences, guess=True)
        gaps = gaps.replace("\n", " ").scatter(chained(batch.sentences[1:], len(batch)) - 1, "\n")
        is_first = np.zeros(len(batch), bool)
        is_first[batch.marks.get(OPENS + PARAGRAPH, Marks.of([])).offsets] = True
        words = words.str.replace_all(_BREAKS, " ")
        frame = pl.DataFrame({"word": words, "gap": gaps, "is_first": is_first})
        edges: Ints = chained(0, batch.document_starts, len(batch))
        for at, (start, end) in enumerate(pairwise(edges.tolist())):
            if at and waiting:
                yield _with_paragraphs(waiting)
                waiting = []
            waiting += [frame[start:end]] * (start < end)
    if waiting:
        yield _with_paragraphs(waiting)


def _with_paragraphs(parts: list[pl.DataFrame]) -> tuple[pl.Series, pl.Series]:
    words, gaps, is_first = pl.concat(parts).get_columns()
    return words, gaps.scatter(np.flatnonzero(is_first.to_numpy()[1:]), "\n\n")


def _annotations(text: str, found: list[tuple[int, int, Fields]]) -> Iterator[str]:
    """No span may hold a line break, so an entity has a fragment on each of its lines."""
    whole: dict[object, tuple[Fields, list[re.Match[str]]]] = {}
    for at, (start, end, fields) in enumerate(found):
        same = tuple(fields.items()) if FRAGMENT_OF in fields else at
        whole.setdefault(same, (fields, []))[1].extend(_LINE.finditer(text, start, end))
    # The fragments of one entity keep the id that they had.
    own = {fields.get(FRAGMENT_OF, "") for fields, _ in whole.values()}
    ids = (f"T{number}" for number in count(1) if f"T{number}" not in own)
    waiting, numbers = {id for id in own if re.fullmatch(r"T\d+", id)}, count(1)
    for fields, spans in whole.values():
        if not spans:
            continue
        id = fields[FRAGMENT_OF] if fields.get(FRAGMENT_OF) in waiting else next(ids)
        waiting.discard(id)
        offsets = ";".join(f"{span.start()} {span.end()}" for span in spans)
        quote = " ".join(span[0] for span in spans)
        yield f"{id}\t{fields[TYPE]} {offsets}\t{quote}"
        if NOTE in fields:
            yield f"#{next(numbers)}\tAnnotatorNotes {id}\t{fields[NOTE]}"
        if _REFERENCES.fullmatch(fields.get(REFERENCE, "")):
            for reference in fields[REFERENCE].split("; "):
                yield f"N{next(numbers)}\tReference {id} {reference}\t{quote}"
        for key, value in _attributes(fields).items():
            yield f"A{next(numbers)}\t{key} {id}" + f" {value}" * (value != TRUE)


def _attributes(fields: Fields) -> dict[str, str]:
    return {
        key: value
        for key, value in fields.items()
        if key not in (TYPE, NOTE, FRAGMENT_OF)
        if not (key == REFERENCE and _REFERENCES.fullmatch(value))
    }


def _settings(kinds: list[Fields]) -> str:
    """brat lets people annotate only with the types and attributes that are declared."""
    values = defaultdict[str, set[str]](set)
    for fields in kinds:
        for key, value in _attributes(fields).items():
            values[key].add(value)
    attributes = [
        f"{key}\tArg:<ENTITY>" + f", Value:{'|'.join(sorted(own))}" * (own != {TRUE})
        for key, own in values.items()
    ]
    sections = {
        "entities": sorted({fields[TYPE] for fields in kinds}) or ["Entity"],
        "relations": ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"],
        "events": [],
        "attributes": attributes,
    }
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())


WRITER = Writer("brat collection", (".zip",), _plan)
