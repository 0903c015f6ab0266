import json
import random

import filelock
import pytest
from click.testing import CliRunner

from postil.cli.main import main
from postil.errors import Cancelled, PostilError
from postil.progress import Progress
from postil.text.download import download
from postil.text.models import ENGLISH_TAGGER, MODELS, find_model
from tests.corpora import texts
from tests.model_hub import pipeline_files

ENCODER = find_model("encoder")
FILES = {
    "config.json": b"{}",
    "model.safetensors": random.Random(1).randbytes(1_000_000),
    "tokenizer.json": b'{"version": "1.0"}',
}


@pytest.fixture(autouse=True)
def published(hub):
    hub.publish(ENCODER, FILES | {"onnx/model.onnx": b"unused", "pytorch_model.bin": b"unused"})


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def cancelled_download():
    progress = Progress(lambda share: share > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        download(ENCODER, progress)
    return (ENCODER.partial_folder / "model.safetensors").stat().st_size


def run(*arguments):
    return CliRunner().invoke(main, ["download", *arguments], catch_exceptions=False)


def test_only_the_needed_files_are_fetched_with_steady_progress():
    seen = []
    assert content(download(ENCODER, Progress(seen.append))) == FILES
    assert seen == sorted(seen) and seen[-1] == 1 and len(set(seen)) > 10
    assert (ENCODER.location(), ENCODER.is_partial()) == (ENCODER.folder, False)


def test_the_hub_is_asked_for_the_pinned_revision_and_told_nothing_else(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    download(ENCODER, Progress())
    assert len(hub.requests) > len(FILES)
    for path, headers in hub.requests:
        assert ENCODER.revision in path
        assert "Authorization" not in headers and "agent/" not in headers["User-Agent"]


def test_a_cancelled_download_resumes_where_it_stopped(hub):
    arrived = cancelled_download()
    assert 300_000 < arrived < 1_000_000 and ENCODER.location() is None
    assert content(download(ENCODER, Progress())) == FILES
    assert set(hub.ranges()) == {f"bytes={arrived}-"}


def test_a_server_that_cannot_resume_sends_the_whole_file_again(hub):
    cancelled_download()
    hub.honours_ranges = False
    assert content(download(ENCODER, Progress())) == FILES


def test_a_broken_connection_keeps_what_arrived(hub):
    hub.spoil = lambda data: data[:400_000]
    with pytest.raises(PostilError, match=r"connection .* failed .* kept for the next try"):
        download(ENCODER, Progress())
    hub.spoil = bytes
    assert content(download(ENCODER, Progress())) == FILES
    assert set(hub.ranges()) == {"bytes=400000-"}


def test_a_hub_that_falls_silent_is_given_up(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.3)
    hub.flowing.clear()
    with pytest.raises(PostilError, match="timed out"):
        download(ENCODER, Progress())


def test_a_file_damaged_on_its_way_is_never_used(hub):
    hub.spoil = lambda data: data[::-1]
    with pytest.raises(PostilError, match=r"model\.safetensors arrived damaged"):
        download(ENCODER, Progress())
    assert ENCODER.location() is None
    hub.spoil = bytes
    assert content(download(ENCODER, Progress())) == FILES


def test_a_file_damaged_between_two_tries_is_never_used():
    cancelled_download()
    (ENCODER.partial_folder / "config.json").write_bytes(b"[]")
    with pytest.raises(PostilError, match=r"config\.json arrived damaged"):
        download(ENCODER, Progress())
    assert content(download(ENCODER, Progress())) == FILES


@pytest.mark.parametrize("status", [401, 403, 404, 429, 503])
def test_a_refusal_is_reported(hub, status):
    hub.status = status
    result = run("encoder")
    assert result.exit_code == 1 and f"the model hub answered {status}" in result.stderr
    assert (ENCODER.location(), ENCODER.is_partial()) == (None, False)


@pytest.mark.parametrize("answer", [b"<html>Sign in to this network</html>", b"{}", b"[]"])
def test_an_answer_from_something_else_is_reported(hub, answer):
    hub.answers = dict.fromkeys(hub.answers, answer)
    with pytest.raises(PostilError, match="did not come from a model hub"):
        download(ENCODER, Progress())


@pytest.mark.parametrize(
    ("model", "files"),
    [(ENCODER, {"config.json": b"{}"}), (ENGLISH_TAGGER, {"vocab/../../outside": b"x"})],
)
def test_a_wrong_list_of_files_is_refused(hub, model, files):
    hub.publish(model, files)
    with pytest.raises(PostilError, match="list of its files is wrong"):
        download(model, Progress())
    assert len(hub.requests) == 1


def test_offline_mode_is_respected(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE is set" in run("encoder").stderr and not hub.requests


def test_a_folder_that_cannot_be_made_is_reported(write):
    write("Models", "a file in the folder's place")
    with pytest.raises(PostilError, match="cannot be saved"):
        download(ENCODER, Progress())


def test_two_programs_do_not_write_one_download():
    ENCODER.folder.parent.mkdir()
    with filelock.FileLock(ENCODER.folder.with_name(f".{ENCODER.name}.lock")):
        assert "another Postil is downloading it" in run("encoder").stderr


def test_listing_uses_no_network_nor_does_asking_twice(hub):
    def states():
        rows = [json.loads(line) for line in run("--json").stdout.splitlines()]
        assert [row["repository"] for row in rows] == [model.repository for model in MODELS]
        return {row["name"]: row["state"] for row in rows}

    assert set(states().values()) == {"not downloaded"} and not hub.requests
    cancelled_download()
    assert states()["encoder"] == "partly downloaded"
    assert str(ENCODER.folder) in run("encoder").stdout
    hub.requests.clear()
    assert states()["encoder"] == "ready" and f"ready in {ENCODER.folder}" in run().stdout
    assert run("encoder").exit_code == 0 and not hub.requests


@pytest.mark.parametrize(
    ("name", "advice"), [("tagger", "--tagger"), ("encoder", "multilingual-encoder")]
)
def test_a_language_with_no_model_is_refused_with_advice(hub, name, advice):
    result = run(name, "--language", "cy")
    assert result.exit_code == 1 and advice in result.stderr and not hub.requests


def test_the_english_tagger_becomes_the_default(hub, new_corpus, write, tmp_path):
    hub.publish(ENGLISH_TAGGER, pipeline_files(tmp_path / "rules") | {"the-same.whl": b"unused"})
    story = write("story.txt", "The dogs are in the garden.")
    assert set(new_corpus(story).tokens()["pos"]) == {""} and not hub.requests
    assert run("tagger").exit_code == 0
    assert texts(new_corpus(story).search('[pos="NOUN"]')) == ["dogs"]
    assert not list(ENGLISH_TAGGER.folder.glob("*.whl"))


def test_another_language_s_tagger_is_used_by_its_name(hub, new_corpus, write, tmp_path):
    hub.publish(find_model("tagger", "de"), pipeline_files(tmp_path / "rules", "de"))
    assert "German is now tagged" in run("tagger", "--language", "de").stdout
    corpus = new_corpus(write("brief.txt", "Ann wohnt in Paris."), tagger="de_core_news_sm")
    assert corpus.documents()["tagger"].item() == "de_rules 1.0"
