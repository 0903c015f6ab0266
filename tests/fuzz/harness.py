"""What the fuzzers share: their options, damaging an input, and keeping one that fails."""

import argparse
import faulthandler
import re
import shutil
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import mkdtemp

import hypothesis
import polars as pl
from hypothesis import strategies as st

_PARTS = re.compile(rb"\w+|.", re.DOTALL)
_VALUES = re.compile(rb'(\d+)|(?<=[:=]")([^"]*)|([A-Za-z]+)')
_EXTREMES = [b"", b"0", b"-1", b"1000", b"2147483647", b"4294967296", b"9" * 20, b"\xc2\xa0", b"*"]
_HANG_SECONDS = 60


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--examples", type=int, default=1000, help="how many inputs to try")
    parser.add_argument("--seed", type=int, help="to repeat a run")
    return parser


@st.composite
def _other_value(draw: st.DrawFn, data: bytes) -> bytes:
    if not (values := list(_VALUES.finditer(data))):
        return data
    old = values[draw(st.integers(0, len(values) - 1))]
    alike = [new[0] for new in values if new.lastindex == old.lastindex]
    new = draw(st.sampled_from(alike) | st.sampled_from(_EXTREMES))
    return data[: old.start()] + new + data[old.end() :]


@st.composite
def _other_parts(draw: st.DrawFn, parts: list[bytes]) -> bytes:
    at, removed = draw(st.integers(0, len(parts))), draw(st.sampled_from([0, 1, 2, 9]))
    added = draw(st.lists(st.sampled_from(parts or [b""]), max_size=2))
    return b"".join([*parts[:at], *added, *parts[at + removed :]])


@st.composite
def _other_bytes(draw: st.DrawFn, data: bytes) -> bytes:
    at, removed = draw(st.integers(0, len(data))), draw(st.integers(0, 4))
    added = draw(st.binary(max_size=4) | st.text(max_size=4).map(str.encode))
    return data[:at] + added + data[at + removed :]


@st.composite
def damaged(draw: st.DrawFn, seeds: Sequence[bytes]) -> bytes:
    """Most changes move whole values, lines or words, so that the input gets past its parser."""
    data = draw(st.sampled_from(seeds))
    for _ in range(draw(st.integers(1, 6))):
        data = draw(
            _other_value(data)
            | _other_parts(data.splitlines(keepends=True))
            | _other_parts(_PARTS.findall(data))
            | _other_bytes(data)
        )
    return data


def fuzz(
    test: Callable[[bytes, Path], None], seeds: Sequence[bytes], options: argparse.Namespace
) -> None:
    """After a hang or a crash of the process, the input is in the folder's file `last`."""
    folder = Path(mkdtemp(prefix="postil-fuzz-"))
    print(f"Working in {folder}", flush=True)

    @hypothesis.seed(options.seed)
    @hypothesis.settings(
        max_examples=options.examples,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(damaged(seeds))
    def run(data: bytes) -> None:
        (folder / "last").write_bytes(data)
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        try:
            test(data, folder)
        except (Exception, pl.exceptions.PanicException) as error:
            kept = shutil.copy(folder / "last", folder / f"failure-{zlib.crc32(data):08x}")
            hypothesis.note(f"The input is in {kept}")
            if isinstance(error, Exception):
                raise
            raise AssertionError("Polars panicked") from error
        finally:
            faulthandler.cancel_dump_traceback_later()

    run()
    shutil.rmtree(folder, ignore_errors=True)
    print("Nothing failed.")
