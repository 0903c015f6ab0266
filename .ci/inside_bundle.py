"""Run by the Linux bundle's own Python, to find what it lacks before a user does."""

import importlib
from dataclasses import replace
from pathlib import Path

from postil.formats.annotating import Annotator
from postil.formats.raw_text import RawText
from postil.progress import Progress
from postil.text.download import download
from postil.text.languages import code_of
from postil.text.models import find_model

ROOT = Path(__file__).resolve().parents[1]

for folder in (ROOT / "store", ROOT / "gui"):
    for path in sorted(folder.rglob("*.py")):
        name = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        if not name.startswith("postil.cli"):
            module = importlib.import_module(name)
            # A lazy import is loaded when its name is first read.
            for attribute in dir(module):
                getattr(module, attribute)

# Detection, the names of languages, spaCy's rules, ICU's dictionaries and lemmas each need data.
files = [
    [RawText("de", "Die Häuser stehen z.B. im Wald.")],
    [RawText("zh", "我们喜欢这里的风景。")],
]
(batch,) = Annotator("none").batches(files, lambda _: None)
assert [each.metadata["language"] for each in batch.openings] == ["de", "zh"]
assert {"z.B.", "喜欢"} <= set(batch.tokens["word"])
assert "Haus" in batch.tokens["lemma"]
assert code_of("German") == "de"

fetched = download(replace(find_model("encoder"), wanted=("config.json",)), Progress())
assert "hidden_size" in (fetched / "config.json").read_text()
