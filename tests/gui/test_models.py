import random
from functools import partial

import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from postil.text.models import ENGLISH_TAGGER, find_model
from tests.gui import in_engine
from tests.model_hub import pipeline_files

pytestmark = pytest.mark.own_engine


@pytest.fixture
def files(tmp_path):
    return pipeline_files(tmp_path / "rules") | {"weights": random.Random(1).randbytes(2_000_000)}


@pytest.fixture
def story(new_corpus, write):
    return new_corpus(write("story.txt", "The dogs are in the garden."))


@pytest.fixture
def user(launch, story, hub):
    user = launch(story)
    user.ask(partial(in_engine.use_hub, hub.address))
    return user


def buttons(user):
    return user.dialog().findChildren(QPushButton)


def test_a_download_shows_progress_and_can_be_cancelled_and_resumed(user, story, hub, files, qtbot):
    hub.publish(ENGLISH_TAGGER, files)
    hub.flowing.clear()
    window, status = user.window, user.window.statusBar()
    user.command("model")
    assert not hub.requests
    next(each for each in buttons(user) if "Download English" in each.accessibleName()).click()
    qtbot.waitUntil(lambda: status.bar.isVisible() and 400 < status.bar.value() < 600)
    status.cancel.click()
    hub.flowing.set()
    user.settle()
    assert window.notice.offer.text() == "Resume" and ENGLISH_TAGGER.location() is None

    user.command("model")
    user.push("Resume")
    assert hub.ranges() and "en_core_web_sm" in window.notice.headline.text()
    user.click(window.notice.offer)
    assert story.search('[pos="NOUN"]').starts.tolist() == [1]


def test_a_failed_download_says_why_and_can_be_tried_again(user, hub, files):
    hub.publish(find_model("tagger", "de"), files)
    hub.status = 503
    user.command("model")
    user.click(next(each for each in buttons(user) if "German" in each.accessibleName()))
    assert "answered 503" in user.window.notice.headline.text()
    assert not user.window.settings.get("tagger", "")
    hub.status = None
    user.click(user.window.notice.offer)
    assert user.window.settings.get("tagger", "") == ""


def test_a_folder_can_be_chosen_and_given_up(user, files, tmp_path):
    (tmp_path / "empty").mkdir()
    for folder, chosen in (("empty", ""), ("rules", str(tmp_path / "rules"))):
        user.command("model")
        user.push("Choose a folder")
        user.answer_file(tmp_path / folder)
        assert user.window.settings.get("tagger", "") == chosen
    user.command("model")
    assert user.dialog().findChild(QLabel).text() == "Postil tags raw text with rules."
    user.push("Use the default")
    assert not user.window.settings.get("tagger", "")
    assert "where there is a model" in user.window.notice.headline.text()
