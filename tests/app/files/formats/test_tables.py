import csv
import io
from datetime import datetime

import openpyxl
import pytest

from chaffwall.errors import Refusal

ROWS = [
    ["review_id", "product_id", "author", "rating", "verified", "date", "text", "label"],
    ["007", "kettle", "Zoë", "4.5", "true", "2024-03-14 09:30:00", 'Très bon; “quiet”, 2" wide', "ham"],
    ["8", "kettle", "Pills", "1", "false", "2024-04-02 18:05:00", "Two\nlines", "spam"],
]
FIRST = {
    "external_id": "007",
    "target_id": "kettle",
    "author_name": "Zoë",
    "rating": 4.5,
    "verified": True,
    "created_at": "2024-03-14T09:30:00Z",
    "content": 'Très bon; “quiet”, 2" wide',
    "label": "ham",
}


def table(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_separators_and_encodings(read, delimiter, encoding):
    result = read(table(delimiter=delimiter).encode(encoding))
    assert result.fields[0] == FIRST
    assert result.texts[1:] == ["Two\nlines"]


@pytest.mark.parametrize(
    "text",
    [
        'Reviews\n"Exported, by the shop\n\n' + table(),
        "sep=;\n" + table(delimiter=";"),
        table([ROWS[0], [], ROWS[1], [""] * 8, ROWS[2], []]),
        table([[f" {name.upper().replace('_', ' ')} " for name in ROWS[0]], *ROWS[1:]]),
        table([["", *row, ""] for row in ROWS]),
        table(lineterminator="\r", quoting=csv.QUOTE_ALL),
        table(ROWS[:2]) + "\ufeff" + table([ROWS[0], ROWS[2]]),
        table(delimiter=";").replace("4.5", "4,5").replace("true", "YES").replace("ham", "Ham"),
        table().replace("Zoë", "Z\x11oë").replace("lines", "li\0nes") + "\x1a",
        table().replace("8,kettle", "8.0,kettle"),
    ],
)
def test_a_file_saved_differently_reads_the_same(read, text):
    result = read(text)
    assert (result.records, result.skipped) == (read(table()).records, [])


def test_the_encoding_is_judged_where_the_first_accent_is(read):
    text = "content,label\n" + "plain words and nothing else,ham\n" * 10_000 + "crème brûlée,ham\n"
    assert read(text).texts[-1] == read(text.encode("cp1252")).texts[-1] == "crème brûlée"


def test_an_encoding_can_be_named(read):
    assert read("content\nДа\n".encode("koi8-r"), encoding="koi8-r").texts == ["Да"]
    assert "--encoding" in read(b"content\ncaf\xe9\n", encoding="utf-8").repairs[0][1]
    with pytest.raises(Refusal, match="not an encoding"):
        read("content\nx\n", encoding="base64")


def test_each_bad_row_is_skipped_with_its_line_and_cause(read):
    result = read(
        'id,text,rating,label\n1,"a\nb",9,ham\n2,one, two,5,ham\n3,"never closed,5,ham\n4,fine,5,ham\n'
        "5,odd,5,maybe\n1.23457E+15,long id,5,ham\nTotal,,29,4\n"
    )
    assert result.texts == ["fine"]
    expected = {2: "rating", 4: "5 cells under 4", 5: "quote", 7: "--spam-value", 8: "rounded", 9: "totals"}
    assert [line for line, _ in result.skipped] == list(expected)
    assert all(expected[line] in cause for line, cause in result.skipped)


def test_one_column_needs_no_quotes(read):
    assert read("content\nYes, please; now\n'Tis so\n").texts == ["Yes, please; now", "'Tis so"]


def test_map_names_any_column_and_leaves_out_others(read):
    mapping = {"content": "meinung", "rating": "Sterne", "profile.followers": "Fans", "label": ""}
    result = read("Meinung;Sterne;Fans;label;Farbe\nGut;4 stars;12;positive;rot\n", mapping=mapping)
    assert result.fields == [{"content": "Gut", "rating": 4, "profile": {"followers": 12}}]
    assert "'Farbe'" in result.notes


def test_a_row_can_describe_an_account(read):
    (record,) = read('author_id,profile,label\nu1,"{""followers"": 3, ""private"": true}",spam\n').records
    assert record.describes_account
    assert record.profile == {"followers": 3, "private": True}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Meinung,Farbe\nGut,rot\n", {}, "--map content=COLUMN.*'Meinung', 'Farbe'"),
        ("opinion,rating\nI like it a lot,5\n", {}, "line 2.*'opinion' may"),
        ("body,message\na,b\n", {}, "'body', 'message'.*--map content="),
        ("text,Text\na,b\n", {}, "two columns"),
        ("text\na\n", {"mapping": {"label": "Spam?"}}, "no column 'Spam\\?'"),
        ("text\na\n", {"mapping": {"contents": "text"}}, "Did you mean content"),
        ("text,label\na,1\nb,-1\n", {}, "line 3.*--spam-value"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_option(read, text, options, message):
    with pytest.raises(Refusal, match=message):
        read(text, **options)


def test_spam_values_settle_a_label_column(read):
    assert read("text,label\na,1\nb,-1\nc,\n", spam_values=["-1"]).labels == ["ham", "spam", None]
    assert read("COMMENT_ID,AUTHOR,DATE,CONTENT,CLASS\nx,A,,a,1\ny,B,,b,0\n").labels == ["spam", "ham"]


def test_a_workbook_reads_like_its_csv(read):
    typed = [8, "kettle", "Pills", 1, False, datetime.fromisoformat("2024-04-02 18:05"), "Two\nlines", "spam"]
    result = read(workbook(About=[["Made by the shop"]], Data=[[], ["Reviews"], *ROWS[:2], typed, [9, "x", "y", 11]]))
    assert result.records == read(table()).records
    assert [line for line, _ in result.skipped] == [6]
    assert "'About'" in result.notes


def test_a_small_workbook_that_spans_billions_of_cells_is_refused(read):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "content", "far"
    book.save(saved := io.BytesIO())
    with pytest.raises(Refusal, match="Save it as CSV"):
        read(saved.getvalue())
