"""Tables with a text in each row."""

import csv
import datetime
import io

import openpyxl
import pytest

import postil
from postil.formats.reader import Options
from postil.formats.readers import recognise
from postil.formats.source import Source

HEADER = ["Nr", "Region", "Alter (Jahre)", "Was fehlt Ihnen im Ort?"]
ANSWERS = [
    ["1", "Nord", "34", "Der Bus fährt zu selten; abends gar nicht."],
    ["2", "Süd", "51", 'Ein Laden.\n\nDer "alte" Markt, den es früher gab, war besser.'],
    ["3", "Nord", "", "Nichts"],
    ["4", "Süd", "29", ""],
    ["5", "Süd", "62", "Nichts"],
    ["6", "Nord", "47", "Ein Radweg zum Bahnhof und ein Bus am Sonntag."],
]


def delimited(rows, **style):
    out = io.StringIO()
    csv.writer(out, **style).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def recognised(content, name="table.csv", **options):
    data = content.encode() if isinstance(content, str) else content
    source = Source(name, name, len(data), lambda: io.BytesIO(data))
    return recognise(source, Options(**options)), source


def read(content, name="table.csv", **options):
    reader, source = recognised(content, name, **options)
    return [(each.name, each.text, each.metadata) for each in reader.texts(source)]


def guessed(content, **options):
    reader, source = recognised(content, **options)
    guess = reader.guess(source)
    return ",".join(guess.columns), guess.is_doubtful


TABLE = [HEADER, *ANSWERS]
SAVED = {
    "commas": delimited(TABLE),
    "semicolons": delimited(TABLE, delimiter=";"),
    "tabs": delimited(TABLE, delimiter="\t"),
    "all quoted": delimited(TABLE, quoting=csv.QUOTE_ALL),
    "utf-16": delimited(TABLE, delimiter="\t").encode("utf-16"),
    "titles": delimited([["Umfrage 2024, Teil 1"], ["Stand:", "Mai"], [], *TABLE], delimiter=";"),
    "padded title": delimited([["Umfrage im Ort", "", "", ""], *TABLE]),
    "sep line": "sep=;\n" + delimited(TABLE, delimiter=";"),
    "empty column": delimited([[*row, ""] for row in TABLE]),
    "header again": delimited([*TABLE[:3], [], HEADER, *TABLE[3:]]),
    "totals": delimited([*TABLE, ["Summe", "", "223", ""]]),
    "pandas": delimited([HEADER, *([n, r, age and f"{age}.0", t] for n, r, age, t in ANSWERS)]),
    "qualtrics": delimited([HEADER, ["Nummer", "Wo wohnen Sie?", "Wie alt sind Sie?", "Bitte in ganzen Sätzen."], ['{"ImportId":"QID1"}'] * 4, *ANSWERS]),
    "xlsx": workbook(Antworten=[[], ["Umfrage"], HEADER, *([int(n), r, float(a) if a else None, t] for n, r, a, t in ANSWERS)]),
    "xlsx with questions": workbook(A=[HEADER, ["Nummer", "Wo wohnen Sie?", "Wie alt sind Sie?", "Bitte in ganzen Sätzen."], *ANSWERS]),
}  # fmt: skip


@pytest.mark.parametrize("way", SAVED)
def test_a_survey_is_the_same_however_it_was_saved(way):
    expected = [
        (name, text, {"region": region} | ({"alter_jahre": age} if age else {}))
        for name, region, age, text in ANSWERS
        if text
    ]
    assert read(SAVED[way]) == expected
    roles, is_doubtful = guessed(SAVED[way])
    assert roles.startswith("document,region,alter_jahre,text") and not is_doubtful


def test_a_survey_gives_keywords_by_region(corpus, write):
    report = corpus.import_files([write("umfrage.xlsx", SAVED["xlsx"])], tagger="none")
    assert any("line 7: Left out 1 row with no text" in note for _, note in report.notes)
    assert len(corpus.search('[word="Nichts" & doc.language="de"]')) == 2
    assert len(corpus.search('[word="Bus" & doc.alter_jahre="47"]')) == 1
    corpus.save_subcorpus("north", 'region="Nord"')
    keywords = corpus.keywords("north", min_count=2, punctuation=False)
    assert keywords[0, 0].lower() == "bus"


@pytest.mark.parametrize(
    ("content", "roles", "is_doubtful"),
    [
        ("1\tThe road is shut again.\n2\tIt has rained all week.\n", "column1,text", False),
        ("ham,See you at the gate\nspam,Win a boat now\nham,I am late again\n", "column1,text", False),
        ("编号,地区,意见\n1,北京,公交车太少了晚上根本没有车\n2,上海,希望附近能有一个菜市场\n", "编号,地区,text", False),
        ("id,title,text\na,A very long title indeed,It rained all day.\nb,Another long title here,It did not rain.\n", "document,title,text", False),
        ("id,likes,dislikes\n1,The view from the hill,The noise at night\n2,Good bread and beer,Far too many cars\n", "document,text,text", True),
        ("user_id,Mood,Why\n" + "".join(f"{n % 2},I do not agree at all,Reason number {n} is mine\n" for n in range(9)), "user_id,mood,text", False),
        ("id,form,text\na,5b,We went to the sea.\nb,6a,My dog is called Rex.\n", "document,form,text", False),
        ("ID;Tag;Text\na;Mo;Gut\nb;Di;Nein\nc;Mi;Ja\nd;Do;Es war zu laut\n", "document,tag,text", False),
        (",Text,Text,A b,a-B\n0,It rained all day.,x,1,2\n1,It did not rain.,y,3,4\n", "column1,text,text_2,a_b,a_b_2", False),
        ('id, text\n1, "Well, it rained all day."\n2, It did not rain.\n', "document,text", False),
        ('text\n"Well, it rained all day."\nIt did not rain.\n', "text", False),
    ],
)  # fmt: skip
def test_roles_are_guessed_from_headings_and_content(content, roles, is_doubtful):
    assert guessed(content) == (roles, is_doubtful)


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("text,lemma,pos\nCrows,crow,NOUN\nin front of,in front of,ADP\nus,we,PRON\nfly,fly,VERB\n", "table"),
        ("doc_id,sentence,token\n" + "".join(f"d,The big crows fly,{w}\n" for w in ["The", "big", "crows", "fly"]), "table"),
        ('"\tPUNCT\nWe\tPRON\nin front of\tADP\n"\tPUNCT\n' + "go\tVERB\n" * 20, "columns"),
        ("Well, it rained all day.\nStill, we went out.\nLater, it cleared up.\nThen, we ate.\n", "text"),
        ("Dear Ann, hello\nWe have 1,200 sheep now.\nThey cost us 3,000 pounds.\n", "text"),
        ("\tThe first paragraph is indented.\n\tSo is the second one.\n\tAnd the third is too.\n", "text"),
        ("Text\nIt rained all day, and all night.\nWe stayed in.\n", "text"),
        ("The wind is in the barley,\nThe rain is on the hill,\nThe cows are in the meadow,\n", "text"),
        ("今天下雨了,我们没有出门。\n明天如果天晴,我们就去爬山。\n山上有一座庙,很旧,庙里有个和尚。\n", "text"),
    ],
)  # fmt: skip
def test_token_tables_and_prose_are_not_taken_for_rows(content, format):
    assert recognised(content, "file.txt")[0].name == format


def test_quote_marks_in_unquoted_cells_are_text():
    content = 'id\ttext\n1\t"No," she said to me.\n2\tA 5" nail will do.\n3\t"It never closes\n'
    assert [text for _, text, _ in read(content)] == [
        '"No," she said to me.',
        'A 5" nail will do.',
        '"It never closes',
    ]


def test_the_users_roles_are_obeyed():
    content = SAVED["commas"]
    assert read(content, columns=("-", "text", "Age now", "-"))[0] == (
        "table-1",
        "Nord",
        {"age_now": "34"},
    )
    assert guessed(content, text_column="region")[0].startswith("document,text,alter_jahre,was_")
    assert guessed(content, text_column="2") == guessed(content, text_column="Region")
    assert guessed("a,b\n1,yes\n2,no\n", format="rows") == ("a,text", True)
    with pytest.raises(postil.InputError, match="no column “Antwort”, only “Nr”, “Region”"):
        read(content, text_column="Antwort")
    with pytest.raises(postil.InputError, match="it has 4 columns, but 2 columns were named"):
        read(content, columns=("text", "a"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("9,x,It rained, and we left.\n", "this row has 4 cells; the table has 3"),
        ("and then we left.\n", "this row has 1 cell; the table has 3"),
        ('9,x,"It never closes\n', "a cell in quotes does not close"),
        ("9,x,It\0rained\n", "NUL"),
    ],
)
def test_a_broken_row_is_refused_with_its_line(row, cause):
    good = '1,x,"Well, it rained all day."\n' * 4
    with pytest.raises(postil.InputError, match=f"line 6: .*{cause}"):
        read(f"id,kind,text\n{good}{row}{good}")


def test_sheets_are_told_apart_and_dates_are_as_shown():
    when = [datetime.date(2020, 1, 2), datetime.time(9, 30), 0.1 + 0.2]
    rows = [["day", "time", "share", "text"], [*when, "It rained all day."]]
    content = workbook(May=rows, Codes=[["a", 1], ["b", 2]], June=rows)
    about = {"day": "2020-01-02", "time": "09:30:00", "share": "0.3"}
    assert read(content) == [
        (f"table-{sheet}-1", "It rained all day.", {"sheet": sheet, **about})
        for sheet in ("May", "June")
    ]
    assert "“Codes”" in recognised(content)[1].notes()[0]


def test_dialogue_is_prose():
    prose = (
        '"That is so," said Bo.\n\n"Yes," said Al.\n\n"Well," said Bo. "It cost 1,200 in all."\n'
    )
    assert recognised(prose, "talk.txt")[0].name == "text"


def test_rows_that_agree_by_chance_are_kept_and_a_longer_export_adds_its_new_rows(corpus, write):
    first = "id,text\n1,No\n2,The bus is always late.\n3,We need a shop here.\n"
    second = "id,text\n1,No\n2,The bus is better now.\n3,The shop has shut again.\n"
    corpus.import_files([write("a.csv", first), write("b.csv", second)], tagger="none")
    assert len(corpus.search("No")) == 2
    report = corpus.import_files(write("c.csv", first + "4,A late answer came.\n"), tagger="none")
    assert report.documents == 1


def test_a_workbook_describes_a_folders_documents(new_corpus, write):
    rows = [["Our letters"], ["File", "Year", "Sent"], ["a.txt", 1990.0, datetime.date(1990, 5, 1)]]
    write("letters/a.txt", "It snowed.")
    path = write("letters/metadata.xlsx", workbook(Notes=[["By Al"]], Letters=rows))
    corpus = new_corpus(path.parent, tagger="none")
    assert corpus.documents()["document", "year", "sent"].rows() == [("a", "1990", "1990-05-01")]


def test_cells_may_be_quoted_with_apostrophes():
    content = "Web;It rained all day.\nArt;'We left; it''s late.'\n" + "Web;It did not rain.\n" * 9
    assert read(content)[1][1] == "We left; it's late."


def test_a_survey_tools_file_is_read_even_if_its_answers_are_short():
    rows = [["ResponseId", "Q1"], ["Response ID", "How do you feel?"], ['{"ImportId":"x"}'] * 2]
    content = delimited([*rows, ["R_1", "Quite well"]])
    assert read(content) == [("R_1", "Quite well", {})] and guessed(content)[1]


def test_a_read_me_sheet_and_a_total_are_not_texts():
    read_me = [["Exported from the town hall"], ["Ask Al about the codes"]]
    rows = [["Answer", "Town", "Age"], ["It rained all day.", "Ely", 30], ["Total", None, 30]]
    assert [text for _, text, _ in read(workbook(A=read_me, B=rows))] == ["It rained all day."]
    tokens = [["word", "pos"], ["Dogs", "NOUN"]]
    assert recognised(workbook(A=read_me, B=tokens))[0].name == "xlsx"
