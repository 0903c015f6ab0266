"""For each kind of file: what the fuzzer starts from, and how its input becomes the file."""

import gzip
import zipfile
from collections.abc import Callable
from typing import NamedTuple

from tests.fuzz.containers import listing, parquet, pdf, unzipped, workbook, zipped
from tests.fuzz.samples import CARREL, DOCX, SAMPLES


class Target(NamedTuple):
    seeds: list[bytes]
    pack: Callable[[bytes], bytes] = bytes


def targets() -> dict[str, Target]:
    """`xlsx` damages the container itself; `in-xlsx` changes what a sound one holds."""
    texts = {name: text.encode() for name, text in SAMPLES.items()}
    tables = [texts["pos"], texts["treetagger"], texts["csv"].replace(b",", b"\t")]
    described = listing({"d.pos": SAMPLES["pos"], "metadata.csv": CARREL["c/index.csv"]})
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
    return {name: Target([text]) for name, text in texts.items()} | {
        "all": Target(list(texts.values())),
        "gz": Target([gzip.compress(texts["pos"], level) for level in (0, 9)]),
        "zip": Target([zipped(listing(CARREL), method) for method in methods]),
        "in-zip": Target([listing(SAMPLES)], zipped),
        "carrel": Target([listing(CARREL)], zipped),
        "metadata": Target([described], zipped),
        "xlsx": Target([workbook(texts["pos"])]),
        "xlsx-xml": Target([unzipped(workbook(texts["pos"]))], zipped),
        "in-xlsx": Target([*tables, b"\f".join(tables)], workbook),
        "parquet": Target([parquet(table) for table in tables]),
        "in-parquet": Target(tables, parquet),
        "docx": Target([zipped(listing(DOCX), method) for method in methods]),
        "in-docx": Target([listing(DOCX)], zipped),
        "pdf": Target([pdf(texts["text"])]),
        "in-pdf": Target([texts["text"]], pdf),
    }
