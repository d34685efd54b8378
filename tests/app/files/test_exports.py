"""Files with the columns or keys of real exports, and invented rows."""

import json
from pathlib import Path

import pytest

from chaffwall.errors import Refusal

EXPORTS = Path(__file__).with_name("exports")


def test_yotpos_real_layout(read):
    first, second = read((EXPORTS / "yotpo-export.csv").read_bytes()).records

    assert (first.content, first.rating, first.author_name, first.verified) == (
        "It's quick & quiet.",
        5,
        "Ann C.",
        True,
    )
    assert (second.content, second.rating, second.kind, second.verified) == ("The lid leaks.", 1, "review", False)


@pytest.mark.parametrize("separator", [",", ", ", ";"])
def test_a_dump_of_wordpress_without_a_header(read, separator):
    dump = (EXPORTS / "wp_comments-no-header.csv").read_text()
    result = read(dump.replace(",", separator).replace(', "', ',"'))

    assert result.texts == ["Does it work with spelt?\nI only have that.", "Cheap loans at https://loans.example"]
    assert (result.labels, result.records[1].ip, result.skipped) == (["ham", "spam"], "203.0.113.9", [])


def test_commento_joins_comments_to_their_authors(read):
    assert read((EXPORTS / "commento.json").read_bytes()).fields == [
        {"content": "Does it work with spelt?", "kind": "comment", "external_id": "aa01", "target_id": "/rye"}
        | {"author_id": "bb01", "author_name": "Ann", "author_email": "ann@example.org"}
        | {"created_at": "2021-03-12T11:21:56Z", "label": "ham"}
    ]


def test_comentario_joins_pages_too_and_its_guests_are_nobody(read):
    nobody = "00000000-0000-0000-0000-000000000000"
    comments = [
        {"id": "c1", "pageId": "p", "markdown": "One", "userCreated": "u", "isApproved": True},
        {"id": "c2", "pageId": "p", "markdown": "Two", "userCreated": nobody, "authorName": "Bo", "isPending": True},
        {"id": "c3", "pageId": "p", "markdown": "Three", "userCreated": nobody},
    ]
    pages, commenters = [{"id": "p", "path": "/rye", "title": "Rye"}], [{"id": "u", "name": "Ann"}]

    records = read(json.dumps({"version": 3, "pages": pages, "comments": comments, "commenters": commenters})).records

    assert {(record.target_id, record.context) for record in records} == {("/rye", "Rye")}
    assert [(record.author_id, record.author_name, record.label, record.removed) for record in records] == [
        ("u", "Ann", "ham", False),
        (None, "Bo", None, False),
        (None, None, None, True),
    ]


@pytest.mark.parametrize("last", ["spam", "review"])
def test_a_row_of_data_is_not_taken_for_the_header(read, last):
    table = f"Item,Type,Feedback\nKettle,approved,Boils fast\nToaster,{last},Buy pills\nFan,approved,Quiet\n"

    with pytest.raises(Refusal, match="'Item', 'Type', 'Feedback'"):
        read(table)
    assert read(table, mapping={"content": "Feedback"}).texts == ["Boils fast", "Buy pills", "Quiet"]


def test_a_status_that_is_not_known_is_named(read):
    result = read("content,status\nOne,approved\nTwo,pending\nThree,Freigegeben\nFour,#REF!\n")

    assert result.labels == ["ham", None, None, None]
    assert result.notes.endswith("give no label: 'freigegeben', '#ref!'")


def test_lines_above_the_header_are_counted(read):
    assert "not read: 2" in read("Our comments\n\nMade on 2024-01-05\ncontent,label\nHello,ham\n").notes


def test_a_pdf_and_an_infinite_rating_are_named(read):
    with pytest.raises(Refusal, match="is a PDF"):
        read(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj")
    result = read('{"content": "Fine", "rating": NaN}\n{"content": "Great", "rating": Infinity}')
    assert result.texts == ["Fine"]
    assert "rating: 'inf' is not a number of stars" in result.skipped[0][1]
