from postil.formats.markup.text_builder import TextBuilder


def stretches(raw):
    return [(each.name, raw.text[each.start : each.end]) for each in raw.stretches]


def test_the_strongest_gap_is_written_and_none_at_the_edges():
    text = TextBuilder()
    text.end_paragraph()
    text.add(" a\n  b\u00a0")
    text.add("c ")
    text.break_line()
    text.add(" d")
    text.end_paragraph()
    text.break_line()
    text.break_page()
    text.add_lines("e\nf\n\ng\n")
    assert text.raw_text("x").text == "a b\u00a0c\nd\n\n\fe\nf\n\ng"


def test_stretches_hold_only_their_text():
    text = TextBuilder()
    text.add("to ")
    with text.stretch("outer"), text.stretch("inner"):
        text.add(" Ann ")
    with text.stretch("empty"):
        text.add(" ")
    text.add("Lee-\n")
    text.join("-")
    text.add("\n son")
    raw = text.raw_text("x")
    assert raw.text == "to Ann Leeson"
    assert stretches(raw) == [("outer", "Ann"), ("inner", "Ann")]
