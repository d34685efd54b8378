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
