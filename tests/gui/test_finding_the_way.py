import re

import pytest
from PySide6.QtWidgets import QMenu


@pytest.fixture
def ui(launch, corpus_of):
    text = "the/DET fog/NOUN lifts/VERB"
    return launch(corpus_of(sea1=text, sea2=text, land=text))


def test_no_two_entries_of_a_menu_share_a_mnemonic(ui):
    window = ui.window
    with_context_menus = [window.tree.view, window.reading.view, window.grid.table]
    for menu in [window.menuBar(), *window.findChildren(QMenu), *with_context_menus]:
        entries = [action.text().replace("&&", "").lower() for action in menu.actions()]
        letters = re.findall("&(.)", " ".join(entries))
        assert len(letters) == len(set(letters)), entries


@pytest.mark.parametrize("tab", "1234")
def test_f6_goes_round_the_panes_in_view(ui, tab):
    ui.press(f"Ctrl+{tab}")
    seen = [ui.focus()]
    for _ in range({"3": 3, "4": 4}.get(tab, 5)):
        ui.press("F6")
        seen.append(ui.focus())
    assert seen.pop() is seen[0]
    assert len(set(seen)) == len(seen) and all(each.isVisible() for each in seen)


@pytest.mark.parametrize("tab", "1234")
def test_tab_is_never_trapped(ui, tab):
    ui.search("fog")
    ui.press(f"Ctrl+{tab}")
    seen = []
    while ui.focus() not in seen:
        seen.append(ui.focus())
        ui.press("Tab")
    assert ui.focus() is seen[0]
    assert {ui.window.tree.view, ui.window.search_bar.box} <= set(seen)


def test_a_filtered_corpus_stands_for_the_documents_shown(ui):
    ui.type_into(ui.window.tree.name_filter, "sea")
    ui.click_node(0)
    assert set(ui.column(0)) == {"sea1", "sea2"}


def test_a_profile_is_of_the_search_when_no_word_is_selected(ui):
    ui.command("profile")
    pane = ui.window.statistics.content
    assert pane.table.empty_text.startswith("Type a word")
    assert not pane.chart_button.isEnabled()
    ui.search("lifts")
    ui.command("profile")
    assert pane.summary.text().startswith("“lift")
