"""The tables of keys. Ctrl is the Mac's Command key, Alt its Option key, and Meta its Control."""

from collections import Counter
from pathlib import Path

import pytest
from PySide6.QtGui import QKeySequence

from postil_gui import keys

ARROWS = ("Left", "Right", "Up", "Down")
KEPT_BY_MACOS = [
    *("Ctrl+H", "Ctrl+Alt+H", "Ctrl+M", "Ctrl+Alt+M", "Ctrl+Alt+W", "Ctrl+`", "Ctrl+Tab", "Ctrl+,"),
    *("Ctrl+Space", "Ctrl+Alt+Space", "Ctrl+Alt+Esc", "Ctrl+Alt+D", "Ctrl+Shift+Q", "Ctrl+?"),
    *("Ctrl+Shift+/", "Ctrl+Shift+3", "Ctrl+Shift+4", "Ctrl+Shift+5", "Ctrl+Meta+Q", "Ctrl+Meta+F"),
    # Services that are on by default.
    *("Ctrl+Shift+A", "Ctrl+Shift+L", "Ctrl+Shift+M", "Ctrl+Shift+Y"),
    *(f"{held}+{arrow}" for held in ("Alt", "Ctrl", "Meta", "Alt+Shift", "Ctrl+Shift") for arrow in ARROWS),
    *(f"{held}F{number}" for held in ("", "Shift+") for number in range(1, 13)),
]  # fmt: skip


def sequences(system):
    listed = map(QKeySequence.listFromString, keys.table(system).values())
    return [each.toString() for some in listed for each in some]


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_no_two_commands_share_a_key(qapp, system):
    assert all(sequences(system))
    assert [key for key, count in Counter(sequences(system)).items() if count > 1] == []


def test_macos_keeps_its_own_keys(qapp):
    kept = {QKeySequence(key).toString() for key in KEPT_BY_MACOS}
    assert kept & set(sequences("darwin")) == set()
    assert {"Ctrl+M", "Ctrl+H", "Alt+Left"} <= kept & set(sequences("linux"))


def test_the_menus_and_the_sheet_follow_the_table(launch, monkeypatch):
    mac = keys.table("darwin")
    monkeypatch.setattr(keys, "table", lambda: mac)
    ui = launch()
    for name in mac.keys() - set(keys.TREE_COMMANDS):
        assert ui.window.commands[name].shortcut().toString() == mac[name].partition("; ")[0]
    ui.command("keys")
    sheet = ui.dialog().list
    items = map(sheet.topLevelItem, range(sheet.topLevelItemCount()))
    shown = {item.text(1): item.text(2) for item in items}
    assert shown["Merge the tokens"] == keys.native("Ctrl+J")
    assert shown["Rename the document"] == keys.native("Ctrl+Alt+R")


def test_the_manual_lists_every_key_that_differs_on_macos():
    manual = (Path(__file__).parents[2] / "docs/getting-started.md").read_text("utf-8")
    for name, mac in keys.table("darwin").items():
        if mac != keys.table("linux")[name]:
            assert mac.replace("Ctrl", "Cmd").replace("Alt", "Option") in manual
