import time
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from chaffwall.services.forms import tokens
from chaffwall.store import tables
from tests.support import sqlite_only

KEY = b"k" * 32
TEXT = "I baked it on Sunday and the crust came out well."


def token(client, age=60, state="typed"):
    return client.post(f"/form-token?age={age}", headers={"Authorization": ""}).json()[state]


def judged(client, form_token, path="/v1/comments", **fields):
    answer = client.post(path, json={"content": TEXT, "form_token": form_token, **fields}).raise_for_status().json()
    return answer["verdict"], " ".join(reason["text"] for reason in answer["reasons"] if reason["signal"] == "form")


@given(st.floats(0, 4e9), st.data())
def test_a_token_reads_back_and_no_other_text_does(opened_at, data):
    issued = tokens.issue(KEY, opened_at)
    typed, place = issued["typed"], data.draw(st.integers(0, len(issued["typed"])))
    changed = typed[:place] + data.draw(st.text(max_size=3)) + typed[place + data.draw(st.integers(0, 3)) :]

    serial, read_at, has_typed = tokens.read(KEY, typed)

    assert has_typed and read_at == pytest.approx(opened_at, abs=0.002)
    assert tokens.read(KEY, issued["opened"]) == (serial, read_at, False)
    assert tokens.read(b"another key", typed) is None
    assert changed == typed or tokens.read(KEY, changed) is None


@sqlite_only
def test_each_fault_of_a_token_holds_and_is_named(client, db):
    key = db.ask(tokens.signing_key)
    old = tokens.issue(key, time.time() - tokens.LIFETIME_SECONDS - 1)["typed"]
    faults = {
        "within 2 seconds": tokens.issue(key, time.time() + 60)["typed"],  # a slow machine cannot outlast it
        "without the form's token": "missing",
        "not issued by this server": token(client, state="opened").replace("opened", "typed"),
        "Nobody typed": token(client, state="opened"),
        "more than a month ago": old,
    }
    for reason, given_token in faults.items():
        verdict, reasons = judged(client, given_token, "/v1/comments?dry_run=true")
        assert verdict == "hold" and reason in reasons

    assert judged(client, token(client)) == judged(client, None) == judged(client, "") == ("ham", "")
    assert judged(client, token(client, state="opened"), "/v1/reviews", content=None, rating=4) == ("ham", "")


def test_a_token_serves_one_submission_with_its_retries_and_edits(client):
    one, other = token(client), token(client)
    assert judged(client, one, "/v1/comments?dry_run=true") == ("ham", "")

    for text in (TEXT, TEXT, TEXT + " Twice."):
        assert judged(client, one, external_id="1", content=text) == ("ham", "")
    verdict, reasons = judged(client, one, external_id="2", content="Does it freeze well?")
    items = [{"content": text, "form_token": other} for text in ("Which tin is that?", "How hot is the oven?")]
    batch = client.post("/v1/submissions/batch", json={"items": items}).json()["results"]

    assert verdict == "hold" and "already been used" in reasons
    assert [result["verdict"] for result in batch] == ["ham", "hold"]
    assert one.split(".")[0] not in client.get("/v1/admin/export").text


def questions(client):
    """Gives a function that posts the next of many honest comments, and returns its verdict and id."""
    things = product(("rye", "spelt", "wheat", "barley", "oat"), ("loaf", "rolls", "dough", "starter", "buns"))
    texts = (f"Can I keep the {flour} {thing} {where}?" for flour, thing in things for where in ("cold", "overnight"))

    def ask(**fields):
        answer = client.post("/v1/comments", json={"content": next(texts), **fields}).raise_for_status().json()
        return answer["verdict"], answer["id"]

    return ask


def test_a_missing_token_counts_while_the_sites_forms_are_known_to_carry_one(client):
    ask = questions(client)
    for _ in range(9):
        assert ask(form_token=token(client))[0] == "ham"
    assert ask()[0] == "ham"  # too few to know
    for _ in range(19):
        ask(form_token=token(client))

    verdict, reasons = judged(client, None)
    assert verdict == "hold" and "without the form's token" in reasons
    assert judged(client, None, "/v1/messages") == judged(client, None, "/v1/comments?dry_run=true") == ("ham", "")

    for fields in ({}, {"form_token": ""}, {"form_token": None}):  # the site has dropped the script
        verdict, held = ask(**fields)
        assert verdict == "hold"
        client.put(f"/v1/submissions/{held}/label", json={"label": "ham"}).raise_for_status()
    assert ask()[0] == "ham"


@sqlite_only
def test_what_comes_through_no_form_lacks_no_token(client):
    ask = questions(client)
    for n in range(30):
        ask(form_token=token(client), external_id=n)
    key = client.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]

    assert ask()[0] == "hold"
    assert ask(external_id=0)[0] == ask(form_token=False)[0] == "ham"
    assert client.post("/1.1/comment-check", data={"api_key": key, "comment_content": TEXT}).text == "false"
    assert ask(form_token="false")[0] == "hold"  # which is all that a form could send


@sqlite_only
def test_a_site_that_also_has_an_app_is_never_known_for_tokens(client):
    ask = questions(client)

    assert {ask(form_token=token(client) if n % 4 else None)[0] for n in range(40)} == {"ham"}


@sqlite_only
def test_no_token_turns_a_hold_into_a_rejection(client):
    client.put("/v1/accounts/doubted/label", json={"label": "spam"})

    assert judged(client, "forged", author_id="doubted")[0] == "hold"


@sqlite_only
def test_a_robot_cannot_borrow_an_approved_text_but_staff_and_trusted_readers_need_no_token(client):
    first = client.post("/v1/comments", json={"content": TEXT, "author_id": "regular", "form_token": "missing"})
    client.put(f"/v1/submissions/{first.json()['id']}/trust").raise_for_status()
    later = {"content": "Does it keep for a week?", "author_id": "regular"}

    assert judged(client, "missing", author_name="Robin")[0] == "hold"
    assert judged(client, "missing", user_role="editor", content="Thanks, I have corrected it.")[0] == "ham"
    assert judged(client, "missing", **later)[0] == "ham"
    assert judged(client, "forged", **later | {"content": "And for two?"})[0] == "hold"


@sqlite_only
def test_what_autofill_puts_in_the_honeypot_does_not_reject_a_typist(client):
    def verdict(form_token, honeypot):
        return judged(client, form_token, "/v1/comments?dry_run=true", honeypot=honeypot)[0]

    for reader in (token(client), token(client, state="opened"), token(client, age=0), "missing"):
        assert verdict(reader, "Miller & Sons Ltd") == "hold"
    assert verdict(token(client), "https://seo.example") == verdict("forged", "Miller & Sons Ltd") == "spam"


def test_used_tokens_are_forgotten_once_they_have_expired(client, db, settings, monkeypatch):
    judged(client, token(client, age=5000))
    judged(client, token(client), content="Which tin is that?")
    monkeypatch.setattr(tokens, "LIFETIME_SECONDS", 4000)

    tokens.forget_expired(db, settings)

    with db.read() as connection:
        assert len(connection.execute(select(tables.used_tokens)).all()) == 1
