"""Downloads from the real Hugging Face Hub. They need the network, but no public corpus."""

import json
from dataclasses import replace

import pytest

from postil.errors import Cancelled
from postil.progress import Progress
from postil.text.download import download
from postil.text.models import find_model


def test_the_encoder_is_cancelled_resumed_and_whole():
    model = find_model("encoder")
    progress = Progress(lambda share: share > 0.02 and progress.cancel())
    with pytest.raises(Cancelled):
        download(model, progress)
    seen = []
    folder = download(model, Progress(seen.append))
    # Having found the first 2% on disk, it reported no share from within them.
    assert not [share for share in seen if 0.0001 < share < 0.02]
    sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
    assert set(sizes) == set(model.wanted)
    assert round(sum(sizes.values()) / 1e6) == model.megabytes


def test_the_multilingual_encoder_s_revision_is_there():
    model = replace(find_model("multilingual-encoder"), wanted=("config.json",))
    config = json.loads((download(model, Progress()) / "config.json").read_text())
    assert (config["num_hidden_layers"], config["hidden_size"]) == (12, 384)
