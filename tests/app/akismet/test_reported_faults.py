"""Faults that users reported in similar tools, through Akismet's protocol."""

import json
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.support import sqlite_only

LINES = (Path(__file__).parents[1] / "api" / "reported-faults.jsonl").read_text().splitlines()
CASES = {case["id"]: case for case in map(json.loads, LINES)}
NAMES = {
    "content": "comment_content",
    "author_name": "comment_author",
    "author_email": "comment_author_email",
    "author_url": "comment_author_url",
    "ip": "user_ip",
    "type": "comment_type",
    "rating": "POST_rating",
    "target_id": "permalink",
}

pytestmark = sqlite_only


def form(record, id_field="comment_ID", n=0):
    names = NAMES | {"external_id": id_field}
    return {names.get(name, name): str(value).replace("{n}", str(n)) for name, value in record.items()}


def play(blog, case, id_field="comment_ID"):
    for step in case.get("given", ()):
        for n in range(1, step.get("repeat", 1) + 1):
            if step["action"] == "check":
                blog.check(**form(step, id_field, n))
            else:
                blog.submit(step["action"].removeprefix("mark_"), **form(step, id_field, n))
    return blog.check(**form(case["input"], id_field))


@pytest.mark.parametrize("name", ["B11", "B17", "B28", "B30"])
def test_the_answer_is_right(blog, name):
    assert play(blog, CASES[name]).text == {"spam": "true", "ham": "false"}[CASES[name]["expect"]]


@pytest.mark.parametrize("id_field", ["comment_ID", "not_sent"])
@pytest.mark.parametrize(("name", "body", "first_label"), [("B21", "true", "ham"), ("B22", "false", None)])
def test_an_edit_is_judged_afresh_as_a_second_version(blog, name, body, first_label, id_field):
    assert play(blog, CASES[name], id_field).text == body
    assert [(row["version"], row["label"], row["campaign"]) for row in blog.stored()] == [
        (1, first_label, None),
        (2, None, None),
    ]


def test_a_double_click_is_stored_once(blog):
    assert [play(blog, CASES["B23"]).text for _ in range(2)] == ["false", "false"]
    assert len(blog.stored()) == 1


def test_a_bland_text_repeated_across_pages_is_one_campaign(blog):
    answer = play(blog, CASES["B24"])

    row = blog.stored(answer)
    assert answer.text == "true"
    assert "copies" in {reason["signal"] for reason in row["reasons"]}
    assert [other["campaign"] for other in blog.stored()] == [row["campaign"]] * 7 != [None] * 7


def test_the_blogs_charset_is_used_and_a_wrong_one_still_gets_a_verdict(blog):
    text = "Спасибо, инструкция помогла."
    body = urlencode({"api_key": blog.key, "blog_charset": "windows-1251", "comment_content": text}, encoding="cp1251")

    answer = blog.client.post("/1.1/comment-check", content=body)

    assert (answer.text, blog.stored(answer)["content"]) == ("false", text)
    for charset in ("UTF-8", "no-such-charset"):
        wrong = blog.client.post("/1.1/comment-check", content=body.replace("windows-1251", charset))
        assert wrong.text in ("true", "false")


def test_windows_1252_that_is_declared_as_latin_1_keeps_its_signs(blog):
    form = f"api_key={blog.key}&blog_charset=ISO-8859-1&comment_content=Danke%2C+die+Gr%F6%DFe+passt+%96+12+%80."

    assert (
        blog.stored(blog.client.post("/1.1/comment-check", content=form))["content"] == "Danke, die Größe passt – 12 €."
    )


def test_jetpacks_further_fields_are_read(blog):
    fields = {"contact_form_field_details": "Best online casino, free spins", "contact_form_field_site": "spin.example"}

    stored = blog.stored(blog.check(comment_type="contact_form", comment_content="Hello", **fields))

    assert (stored["kind"], stored["content"]) == ("message", "Hello\n\nBest online casino, free spins\n\nspin.example")


def test_an_editors_note_is_neither_stored_nor_learned(blog):
    note = {"comment_type": "note", "comment_post_ID": "1", "comment_content": "Cut the casino bonus paragraph"}

    assert blog.check(**note).text == "false"
    blog.submit("spam", **note)
    assert blog.stored() == []


def test_the_ham_that_nodebb_reports_by_itself_is_no_label_and_publishes_nothing(blog, doubtful):
    nodebb = {"User-Agent": "NodeBB/4.0.0 | nodebb-plugin-spam-be-gone/2.3.2"}
    assert blog.check(nodebb, **doubtful).text == "true"

    for fields in (doubtful, {"comment_content": "Never checked"}):
        blog.submit("ham", headers=nodebb, **fields)

    assert [(row["label"], row["folder"]) for row in blog.stored()] == [(None, "queue")]


def test_each_month_of_the_statistics_has_what_automattics_sdk_requires(blog):
    for address in ("https://one.example", "https://two.example"):
        blog.check(blog=address, comment_content=f"Hello from {address[8:11]}")

    [(month, entry)] = blog.post("/1.2/get-key-stats").json()["breakdown"].items()

    assert entry.keys() == {"spam", "ham", "missed_spam", "false_positives", "blogs", "da"}
    assert (entry["blogs"], entry["da"]) == (2, f"{month}-01")
