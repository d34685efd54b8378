import json

import pytest

from tests.support import sqlite_only

HAM = {"content": "Which glue did you use for the corners?"}
SPAM = {"content": "Best online casino, free spins and a big bonus, join now https://spin.example/join"}


def stored(client, **query):
    return client.get("/v1/submissions", params={"limit": 1000, **query}).json()["items"]


def test_a_comment_gets_a_verdict_with_reasons_and_is_stored(client):
    response = client.post("/v1/comments", json={**SPAM, "external_id": 17})

    verdict = response.json()
    assert response.status_code == 201
    assert (verdict["external_id"], verdict["verdict"], verdict["model"]) == ("17", "spam", "starter")
    assert verdict["reasons"]
    assert {"bayes", "ngrams", "ensemble", "graph", "ddf", "account"} <= verdict["signals"].keys()
    assert client.get(f"/v1/submissions/{verdict['id']}").json().items() >= {**verdict, **SPAM, "label": None}.items()


def test_every_field_of_a_review_comes_back(client):
    review = {
        **{"content": "Boils fast.", "title": "Good", "rating": 4, "verified": True, "external_id": "r1"},
        **{
            "target_id": "kettle",
            "context": "Kettle",
            "author_id": "u1",
            "author_name": "Reader",
            "ip": "198.51.100.7",
        },
        **{
            "author_email": "a@example.org",
            "user_agent": "Browser",
            "device_id": "d1",
            "profile": {"posts": 3, "new": False},
        },
    }
    verdict = client.post("/v1/reviews", json={**review, "created_at": "2026-03-01T10:00:00+02:00"}).json()

    found = client.get(f"/v1/submissions/{verdict['id']}").json()
    assert found.items() >= {**review, "kind": "review", "created_at": "2026-03-01T08:00:00Z"}.items()


def test_a_retry_stores_nothing_and_answers_with_the_label_once_there_is_one(client):
    comment = {**HAM, "external_id": "c1"}
    first = client.post("/v1/comments", json=comment).json()

    retry = client.post("/v1/comments", json=comment)
    client.put(f"/v1/submissions/{first['id']}/label", json={"label": "spam"})

    assert (retry.status_code, retry.json()) == (200, first)
    assert client.post("/v1/comments", json=comment).json()["verdict"] == "spam"
    assert len(stored(client)) == 1


def test_the_same_id_on_another_page_or_kind_is_another_submission(client):
    for route, target in (("comments", "a"), ("comments", "b"), ("reviews", "a")):
        assert client.post(f"/v1/{route}", json={**HAM, "external_id": "1", "target_id": target}).status_code == 201


def test_an_edit_is_judged_afresh_and_the_earlier_version_keeps_its_label(client):
    first = client.post("/v1/comments", json={**HAM, "external_id": "c1"}).json()
    client.put(f"/v1/submissions/{first['id']}/label", json={"label": "ham"})

    edit = client.post("/v1/comments", json={**SPAM, "external_id": "c1"})

    assert (edit.status_code, edit.json()["verdict"]) == (200, "spam")
    assert [(s["version"], s["label"], s["superseded"]) for s in stored(client)] == [(2, None, False), (1, "ham", True)]


def test_a_batch_answers_in_order_and_sees_its_own_retries_and_edits(client):
    items = [{**HAM, "external_id": "1"}, {**HAM, "external_id": "1"}, {**SPAM, "external_id": "1"}, {"rating": 5}]

    results = client.post("/v1/submissions/batch", json={"items": items}).json()["results"]

    assert [result["verdict"] for result in results] == ["ham", "ham", "spam", "ham"]
    assert results[0] == results[1]
    assert [(s["kind"], s["superseded"]) for s in stored(client)] == [
        ("review", False),
        ("comment", False),
        ("comment", True),
    ]


def test_a_dry_run_leaves_no_trace(client):
    comment = {"content": "I tried the second method on an old oak table and it worked.", "author_id": "u1"}
    for page in range(12):
        response = client.post("/v1/comments?dry_run=true", json={**comment, "target_id": page})
        assert (response.status_code, response.json()["verdict"]) == (200, "ham")
    assert stored(client) == []


@pytest.mark.parametrize("text", ["before\\u0000 after", "before \\ud83d after", "before \\u202e\\ufffe after"])
def test_odd_unicode_is_judged_and_stored(client, text):
    body = f'{{"content": "{text}", "author_id": "{text}", "profile": {{"{text}": "{text}"}}}}'

    assert client.post("/v1/comments", content=body).status_code == 201
    assert stored(client)[0]["content"].endswith(" after")


@sqlite_only
def test_bad_input_names_the_field_and_stores_nothing(client):
    cases = [
        ("comments", "{", "body"),
        ("comments", "[1]", "body"),
        ("comments", b"\xff\xfe\xfa", "body"),
        ("comments", "[" * 100_000, "nested"),
        ("comments", json.dumps({"content": ["a"]}), "content"),
        ("comments", json.dumps({"content": "a" * 100_001}), "content"),
        ("comments", json.dumps({"text": "Buy pills"}), "text"),
        ("comments", json.dumps({"created_at": "yesterday"}), "created_at"),
        ("comments", json.dumps({"created_at": "0001-01-01T00:00:00+14:00"}), "created_at"),
        ("comments", json.dumps({"profile": {"a": {"b": 1}}}), "profile.a"),
        ("comments", '{"profile": {"a": NaN}}', "profile.a"),
        ("comments?dry_run=perhaps", "{}", "dry_run"),
        ("reviews", json.dumps({"rating": 6}), "rating"),
        ("reviews", json.dumps({"rating": True}), "rating"),
        ("submissions/batch", json.dumps({"items": [HAM, {"rating": 0}]}), "items[1].rating"),
        ("submissions/batch", json.dumps({"items": [HAM] * 1001}), "items"),
    ]
    for route, body, field in cases:
        response = client.post(f"/v1/{route}", content=body)
        assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
        assert field in response.json()["detail"]
    assert stored(client) == []


@sqlite_only
def test_a_text_of_64000_characters_is_judged_and_a_huge_body_is_refused(client):
    assert client.post("/v1/comments", json={"content": "字" * 64_000}).status_code == 201
    assert client.post("/v1/comments", content=b" " * 5_000_000).status_code == 413
    assert client.post("/v1/comments", content=iter([b" " * 1_000_000] * 5)).status_code == 413
    assert client.post("/v1/decisions", content=iter([b" " * 1_000_000] * 5)).status_code == 413


def test_cursors_visit_every_match_once(client):
    items = [{"content": f"Step {n}?", "external_id": str(n), "target_id": n % 2} for n in range(25)]
    results = client.post("/v1/submissions/batch", json={"items": items}).json()["results"]
    client.put(f"/v1/submissions/{results[0]['id']}/label", json={"label": "ham"})

    seen, query = [], {"label": "none", "target_id": "0", "limit": 4}
    while True:
        page = client.get("/v1/submissions", params=query).json()
        seen += [int(item["external_id"]) for item in page["items"]]
        if page["next_cursor"] is None:
            break
        query["cursor"] = page["next_cursor"]

    assert seen == list(range(24, 0, -2))


@sqlite_only
def test_watch_only_publishes_everything_and_records_what_would_have_happened(client):
    client.patch("/v1/admin/settings", json={"watch_only": True})

    assert client.post("/v1/comments", json=SPAM).json()["verdict"] == "ham"
    assert stored(client)[0]["judged"] == "spam"
    assert client.get("/v1/stats").json()["verdicts"] == {"ham": 0, "hold": 0, "spam": 1}


def test_sampled_items_are_published_queued_and_measure_what_slips_through(client):
    client.patch("/v1/admin/settings", json={"sample_rate": 1})
    verdicts = [client.post("/v1/comments", json={"content": f"Is step {n} needed?"}).json() for n in range(4)]
    assert {verdict["verdict"] for verdict in verdicts} == {"ham"}
    assert len(stored(client, folder="queue")) == 4

    for verdict, label in zip(verdicts, ("spam", "ham", "ham", "ham"), strict=True):
        client.put(f"/v1/submissions/{verdict['id']}/label", json={"label": label})

    stats = client.get("/v1/stats").json()
    assert stats["error_rates"]["spam_among_published"]["rate"] == 0.25
    assert stats["folders"] == {"queue": 0, "published": 3, "spam": 1, "removed": 0}


@sqlite_only
def test_the_description_needs_no_key_and_no_other_host(client):
    page = client.get("/docs", headers={"Authorization": ""})
    description = client.get("/openapi.json", headers={"Authorization": ""}).json()

    assert page.status_code == 200
    assert "https://" not in page.text
    example = description["paths"]["/v1/reviews"]["post"]["requestBody"]["content"]["application/json"]["example"]
    assert client.post("/v1/reviews", json=example).status_code == 201
