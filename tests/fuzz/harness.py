"""What the fuzzers share: running libFuzzer, and telling each kind of failure once."""

import pkgutil
import random
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp

import atheris

_PARTS = re.compile(rb"\w+|.", re.DOTALL)
_VALUES = re.compile(rb'(\d+)|(?<=[:=]")([^"]*)|([A-Za-z]+)')
_EXTREMES = [b"", b"0", b"-1", b"1000", b"2147483647", b"4294967296", b"9" * 20, b"\xc2\xa0", b"*"]


def import_whole(*packages: str) -> None:
    """Postil imports most modules on first use, which is too late for them to be instrumented."""
    for name in packages:
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)


def _mutate(data: bytes, limit: int, seed: int) -> bytes:
    """Few inputs run in a second, so most changes move whole values, lines or words, and still parse."""
    rng = random.Random(seed)
    for _ in range(rng.randint(1, 4)):
        way = rng.random()
        if way < 0.2 or not data:
            data = atheris.Mutate(data, limit)
            continue
        if way < 0.5 and (values := list(_VALUES.finditer(data))):
            old = rng.choice(values)
            alike = [new[0] for new in values if new.lastindex == old.lastindex]
            new = rng.choice(rng.choice([alike, _EXTREMES]))
            data = data[: old.start()] + new + data[old.end() :]
            continue
        parts = data.splitlines(keepends=True) if way < 0.8 else _PARTS.findall(data)
        at = rng.randrange(len(parts))
        parts[at : at + rng.choice([0, 1, 1, 2, 9])] = rng.choices(parts, k=rng.randint(0, 2))
        data = b"".join(parts)
    return data[:limit]


def fuzz(test: Callable[[bytes, Path], None], seeds: Iterable[bytes], flags: list[str]) -> None:
    """A run goes on after a failure, because a start costs more than a hundred inputs.

    The seeds and the failing inputs are left in a temporary folder: libFuzzer ends the process.
    """
    folder = Path(mkdtemp(prefix="postil-fuzz-"))
    inputs = folder / "inputs"
    inputs.mkdir()
    for number, seed in enumerate(seeds):
        (inputs / str(number)).write_bytes(seed)
    seen: set[tuple[type, str, int | None]] = set()

    def one(data: bytes) -> None:
        try:
            test(data, folder)
        except KeyboardInterrupt, SystemExit:
            raise
        except BaseException as error:  # A panic in Polars is not an Exception.
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            if (kind := (type(error), last.filename, last.lineno)) not in seen:
                seen.add(kind)
                saved = folder / f"failure-{len(seen)}"
                saved.write_bytes(data)
                print(f"FAILED {saved} {last.filename}:{last.lineno} {error!r:.300}", flush=True)

    atheris.Setup(
        [sys.argv[0], str(inputs), f"-artifact_prefix={folder}/", "-timeout=10", *flags],
        one,
        custom_mutator=_mutate,
    )
    atheris.Fuzz()
