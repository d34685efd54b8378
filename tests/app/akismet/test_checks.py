import time
from urllib.parse import urlencode

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import update

from chaffwall.domain import MAX_TEXT
from chaffwall.store import tables
from tests.support import chaffwall, sqlite_only

pytestmark = sqlite_only

HAM = {"comment_author": "Reader", "user_ip": "198.51.100.4", "comment_content": "Which flour did you use for this?"}
SPAM = {**HAM, "comment_content": "Best online casino, free spins, join now https://spin.example/join"}
WORDPRESS = {"User-Agent": "WordPress/6.1 | Akismet/5.0.2"}


def test_answers_are_byte_exact_and_never_say_discard(blog):
    ham, spam = blog.check(**HAM), blog.check(**SPAM)

    assert (ham.status_code, ham.content, spam.content) == (200, b"false", b"true")
    assert ham.headers["content-type"] == "text/plain; charset=utf-8"
    assert "x-akismet-pro-tip" not in spam.headers
    assert blog.stored(ham)["content"] == HAM["comment_content"]


def test_only_listed_fields_are_stored(blog):
    secrets = {
        "POST_password": "hunter2",
        "HTTP_AUTHORIZATION": "Basic hunter2",
        "referrer": "https://a.example/hunter2",
    }
    answer = blog.check(
        **HAM,
        **secrets,
        comment_author_email="reader@example.org",
        permalink="https://blog.example/rye",
        user_ID="0",
        user_agent="Firefox",
        comment_date_gmt="2024-05-01 10:00:00",
        **{"comment_context[]": ["bread", "rye"]},
    )

    row = blog.stored(answer)
    assert "hunter2" not in str(row) and blog.key not in str(row)
    assert (row["target_id"], row["author_id"], row["context"]) == ("https://blog.example/rye", None, "bread, rye")
    assert (row["ip"], row["user_agent"], row["created_at"][:19]) == ("198.51.100.4", "Firefox", "2024-05-01T10:00:00")


@pytest.mark.parametrize(
    ("fields", "kind", "rating"),
    [
        ({"POST_rating": "4"}, "review", 4),
        ({"comment_type": "review"}, "review", None),
        ({"POST_rating": "9"}, "comment", None),
        ({"POST_rating": "nan"}, "comment", None),
    ],
)
def test_a_rating_makes_a_review(blog, fields, kind, rating):
    row = blog.stored(blog.check(**HAM, **fields))

    assert (row["kind"], row["rating"]) == (kind, rating)


def test_the_test_conventions(blog):
    staff = {"user_role": "administrator,super_admin"}

    assert blog.check(comment_author="akismet-guaranteed-spam", **staff).text == "true"
    assert blog.check(comment_author="viagra-test-123").text == "true"
    assert blog.check(comment_author_email="akismet-guaranteed-spam@example.com").text == "true"
    assert blog.stored() == []
    assert blog.check(**SPAM, **staff).text == "false"


@pytest.mark.parametrize(("flag", "stored"), [("1", 0), ("true", 0), ("True", 0), ("False", 1), ("false", 1), ("", 1)])
def test_a_test_is_answered_but_not_stored_learned_or_counted(blog, flag, stored):
    assert blog.check(**SPAM, is_test=flag).text == "true"
    blog.submit("spam", **SPAM, is_test=flag)

    assert [row["label"] for row in blog.stored()] == ["spam"] * stored
    assert blog.post("/1.2/usage-limit").json()["usage"] == stored


@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ({"honeypot_field_name": "web site", "web site": "x"}, "true"),
        ({"honeypot_field_name": "trap", "trap": ""}, "false"),
        ({"honeypot_field_name": "trap"}, "false"),
        ({"POST_ak_hp_textarea": "x"}, "true"),
    ],
)
def test_honeypots(blog, fields, body):
    assert blog.check(**HAM, **fields).text == body


@pytest.mark.parametrize(
    ("headers", "fields", "body", "pending"),
    [
        (WORDPRESS, {}, "false", True),
        ({}, {"akismet_comment_nonce": "passed"}, "false", True),
        ({}, {}, "true", False),
        ({}, {"comment_post_ID": "3"}, "true", True),
        (WORDPRESS, {"comment_type": "forum-post"}, "true", True),
        (WORDPRESS, {"recheck_reason": "retry"}, "hold", True),
        ({**WORDPRESS, "X-Chaffwall-Plugin": "1"}, {"recheck_reason": "retry"}, "false", True),
    ],
)
def test_no_client_publishes_a_hold(blog, doubtful, headers, fields, body, pending):
    answer = blog.check(headers, **doubtful, **fields)

    assert (answer.text, "x-akismet-error" in answer.headers) == (body, pending)
    assert blog.stored(answer)["folder"] == "queue"


def test_a_key_can_choose_its_answer_to_a_hold(blog_with, doubtful, client):
    answers = {hold: blog_with(hold=hold).check(**doubtful) for hold in ("ham", "spam", "pending")}
    by_command = chaffwall("keys", "add", "akismet", "--hold", "ham").stdout.strip()

    assert {hold: (a.text, "x-akismet-error" in a.headers) for hold, a in answers.items()} == {
        "ham": ("false", False),
        "spam": ("true", False),
        "pending": ("false", True),
    }
    assert blog_with().check(**doubtful, api_key=by_command).text == "false"
    assert client.post("/v1/admin/keys", json={"role": "submit", "hold": "ham"}).status_code == 422


def test_a_pingbacks_early_check_is_not_stored(blog, doubtful):
    assert blog.check(**doubtful, akismet_pre_check="1").text == "false"
    assert blog.stored() == []


def test_slashes_are_taken_off_only_where_wordpress_added_them(blog):
    def stored(content, **fields):
        return blog.stored(blog.check(comment_content=content, **fields))["content"]

    assert stored(r"It\'s in C:\\bin", akismet_comment_nonce="passed") == r"It's in C:\bin"
    assert stored(r"It's in \\host", akismet_comment_nonce="failed") == r"It's in \\host"
    assert stored(r"Write \' there") == r"Write \' there"


def test_the_same_post_much_later_is_a_new_one_and_gets_the_feedback(blog, db):
    first = blog.check(**HAM)
    with db.write(1) as connection:
        connection.execute(update(tables.submissions).values(received_at=time.time() - 3_700))

    second, double_click = blog.check(**HAM), blog.check(**HAM)
    blog.submit("spam", **HAM)

    assert first.headers["x-akismet-guid"] != second.headers["x-akismet-guid"] == double_click.headers["x-akismet-guid"]
    assert [row["label"] for row in blog.stored()] == [None, "spam"]


def test_oversized_or_odd_fields_still_get_a_verdict(blog):
    odd = {
        "user_agent": "x" * 9_000,
        "permalink": "y" * 9_000,
        "comment_date_gmt": "0000-00-00 00:00:00",
        "user_ip": "",
    }

    assert blog.check(**HAM | odd).text == "false"
    assert blog.check().text == "false"


def test_a_text_too_long_to_read_is_not_published(blog):
    answer = blog.check(comment_content="Thanks." + " " * MAX_TEXT + SPAM["comment_content"])

    row = blog.stored(answer)
    assert (answer.text, row["folder"], row["reasons"][0]["signal"]) == ("true", "queue", "length")


def test_too_many_fields_are_refused_with_the_cause(blog):
    answer = blog.client.post("/1.1/comment-check", content=f"api_key={blog.key}" + "&" * 100_000)

    assert (answer.text, answer.headers["x-akismet-debug-help"]) == ("invalid", "A request may have 5,000 fields.")


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["comment-check", "submit-spam", "submit-ham"]),
    st.sampled_from(
        ["utf-16", "punycode", "idna", "hex", "unicode_escape", "utf-7", "shift_jis", "\0", "undefined", ""]
    ),
    st.dictionaries(
        st.sampled_from(
            "comment_content comment_author comment_author_email comment_author_url user_ip permalink blog guid "  # noqa: SIM905
            "comment_ID recheck_reason comment_date_gmt POST_rating honeypot_field_name comment_context[0]".split()
        ),
        st.binary(max_size=20) | st.sampled_from([b"edit", b"\\ud800", b"<a href=", b"&#" + b"9" * 5_000]),
    ),
)
def test_any_bytes_get_an_answer(blog, endpoint, charset, fields):
    body = urlencode({"api_key": blog.key, "blog_charset": charset, **fields})

    answer = blog.client.post(f"/1.1/{endpoint}", content=body)

    assert answer.text in ("true", "false", "Thanks for making the web a better place.")
