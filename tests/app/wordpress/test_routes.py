"""The plugin's routes, called as the plugin calls them. tests/system/wordpress has the plugin itself."""

import base64
import itertools
import json
import random

import pytest

from chaffwall.errors import Refusal
from chaffwall.services.webhooks import polling
from chaffwall.wordpress import connecting
from tests.app.console.visiting import submit
from tests.support import sqlite_only

BLOG = "https://blog.example"
SECRET = "whsec_" + base64.b64encode(bytes(32)).decode()
FOLDERS = {"approved": "published", "unapproved": "queue", "spam": "spam", "trash": "removed"}


@pytest.fixture
def plugin(client, db, site):
    code = connecting.issue_code(db, site, "test", server="http://testserver/", console="")
    key = json.loads(base64.urlsafe_b64decode(code.partition("_")[2] + "=="))["key"]

    def call(method, path, body=None, **query):
        return client.request(method, f"/v1/plugin/{path}", json=body, params=query, headers=call.headers)

    call.headers = {"Authorization": f"Bearer {key}"}
    return call


def report(plugin, was, status, by_person=True, **fields):
    item = {"was": was, "status": status, "by_person": by_person, **fields}
    return plugin("POST", "reports", {"items": [item]}).raise_for_status().json()["results"][0]


def test_a_code_serves_one_blog_and_replaces_its_earlier_webhooks(client, plugin):
    def hooks():
        return [hook["url"] for hook in client.get("/v1/admin/webhooks").json()["items"]]

    def connect(blog):
        return plugin("PUT", "connection", {"site_url": blog, "webhook_secret": SECRET})

    for url in (f"{BLOG}/wp-json/chaffwall/v1/webhook", f"{BLOG}/other"):
        client.post("/v1/admin/webhooks", json={"url": url})

    statuses = [connect(blog).status_code for blog in ("blog", f"{BLOG}/?a", BLOG, BLOG + "/", "https://copy.example")]
    plugin("DELETE", "connection", site_url="https://copy.example")

    assert statuses == [422, 422, 200, 200, 409]
    assert hooks() == [f"{BLOG}/other", f"{BLOG}/?rest_route=/chaffwall/v1/webhook"]
    plugin("DELETE", "connection", site_url=BLOG)
    assert hooks() == [f"{BLOG}/other"]


def test_revoking_a_blogs_last_key_stops_its_webhook(client, plugin):
    newer = client.post("/v1/admin/keys", json={"role": "plugin"}).json()
    older = next(key for key in client.get("/v1/admin/keys").json()["items"] if key["name"] == "WordPress")
    for headers in (plugin.headers, {"Authorization": f"Bearer {newer['key']}"}):
        client.put("/v1/plugin/connection", json={"site_url": BLOG, "webhook_secret": SECRET}, headers=headers)
    client.post("/v1/admin/webhooks", json={"url": f"{BLOG}/other"})

    for key, left in ((older, 2), (newer, 1)):
        client.delete(f"/v1/admin/keys/{key['id']}").raise_for_status()
        assert len(client.get("/v1/admin/webhooks").json()["items"]) == left


@sqlite_only
def test_a_code_needs_the_servers_own_address(db, site):
    for address in ("chaffwall.example", "https://chaffwall.example/console"):
        with pytest.raises(Refusal, match="server: "):
            connecting.issue_code(db, site, "test", server=address, console="")


def test_changes_come_in_pages_as_things_stand_now_and_hold_no_text(client, db, site, plugin, monkeypatch):
    monkeypatch.setattr(polling, "_A_PAGE", 2)
    ids = [row.id for row in submit(db, site, ["Secret one", "Secret two", "Secret three"], verdict="hold")]
    client.put(f"/v1/submissions/{ids[0]}/label", json={"label": "spam"})

    first = plugin("GET", "changes").json()
    second = plugin("GET", "changes", cursor=first["cursor"]).json()

    listed = [(item["id"], item["verdict"]) for item in first["items"] + second["items"]]
    assert listed == [(ids[1], "hold"), (ids[2], "hold"), (ids[0], "spam")]
    assert (first["has_more"], second["has_more"]) == (True, False) and "Secret" not in str(first)

    client.delete(f"/v1/submissions/{ids[0]}")  # its number must not come again
    client.put(f"/v1/submissions/{ids[1]}/removal")
    [latest] = plugin("GET", "changes", cursor=second["cursor"]).json()["items"]
    assert (latest["id"], latest["removed"]) == (ids[1], True)


@sqlite_only
@pytest.mark.parametrize("verdict", ["ham", "hold", "spam"])
def test_after_any_moves_both_sides_agree_and_a_repeat_changes_nothing(client, db, site, plugin, verdict):
    [row], moves = submit(db, site, ["Does it freeze well?"], verdict=verdict), random.Random(verdict)
    was = {"ham": "approved", "hold": "unapproved", "spam": "spam"}[verdict]
    for _ in range(40):
        status = moves.choice([each for each in FOLDERS if each != was])
        answer = report(plugin, was, status, id=row.id)
        stored = client.get(f"/v1/submissions/{row.id}").json()

        is_corrected = status == "unapproved" and stored["label"] == "ham" and was in ("spam", "trash")
        assert stored["folder"] == FOLDERS[status] or is_corrected, (was, status)
        assert report(plugin, was, status, id=row.id) == answer
        assert client.get(f"/v1/submissions/{row.id}").json() == stored
        was = status


@sqlite_only
def test_what_no_person_did_gives_no_label_and_publishes_nothing(client, db, site, plugin):
    for verdict, was, status in itertools.product(("hold", "spam"), FOLDERS, FOLDERS):
        [row] = submit(db, site, [f"From {was} to {status}"], verdict=verdict)
        report(plugin, was, status, by_person=False, id=row.id)
        assert report(plugin, was, status, by_person=False, record={"content": "Never seen"}) is None

    stored = client.get("/v1/submissions?limit=100").json()["items"]
    assert {row["label"] for row in stored} == {None} and "published" not in {row["folder"] for row in stored}


def test_a_comment_that_was_never_checked_is_stored_with_a_persons_label(client, plugin):
    record = {"external_id": "7", "target_id": "1", "author_name": "Old", "content": "From before the plugin"}

    assert report(plugin, "approved", "trash", record=record) is None
    assert report(plugin, "approved", "spam", record=record | {"rating": 9}) is None
    first = report(plugin, "approved", "spam", record=record)
    second = report(plugin, "spam", "approved", record=record)

    assert (first["verdict"], second) == ("spam", first | {"verdict": "ham"})


def test_history_passes_over_what_is_stored_or_damaged_and_is_undone_as_one(client, plugin):
    def past(number, **fields):
        record = {"external_id": str(number), "target_id": "1", "author_name": "A", "content": f"Loaf {number}"}
        return {"label": "ham", "record": record | fields}

    def send(*items):
        return plugin("POST", "history", {"items": items}).raise_for_status().json()["added"]

    judged = client.post("/v1/comments", json={"content": "Judged"}).json()["id"]
    client.post("/v1/comments", json=past(2, external_id="wordpress-1b2c")["record"])

    assert send(past(1) | {"id": judged}, past(2), past(3), past(4, created_at="0000-00-00")) == 1
    assert send(past(3), past(5)) == 1
    [decision] = client.get("/v1/decisions").json()["items"]
    client.delete(f"/v1/decisions/{decision['id']}").raise_for_status()
    assert [row["label"] for row in client.get("/v1/submissions").json()["items"]] == [None, None]
    assert send(past(3)) == 1

    client.post("/v1/comments", json=past(6, external_id="wordpress-3d4e")["record"])
    plugin("PUT", "connection", {"site_url": BLOG, "webhook_secret": SECRET})  # it has been installed again
    assert send(past(2), past(6), past(7)) == 1


@sqlite_only
def test_only_a_plugins_key_passes_form_plugins_checks_on(client, plugin):
    def check(headers):
        return client.post("/1.1/comment-check", data={"comment_content": "Hello"}, headers=headers).text

    submitter = client.post("/v1/admin/keys", json={"role": "submit"}).json()["key"]
    marked = {"X-Chaffwall-Plugin": "0.2.0"}

    assert check(plugin.headers | marked) == "false"
    assert check({"Authorization": f"Bearer {submitter}"} | marked) == "invalid"


@pytest.mark.parametrize("status", FOLDERS)
def test_a_report_of_purged_spam_is_taken_and_only_a_correction_brings_it_back(client, plugin, status):
    text = "I baked it on Sunday with half the salt, and the crust came out well. Does the dough freeze?"
    record = {"external_id": "wordpress-1b2c", "target_id": "1", "author_name": "A", "content": text}
    checked = client.post("/v1/comments", json=record).json()["id"]
    report(plugin, "approved", "spam", id=checked)
    client.post("/v1/admin/purge", json={"folder": "spam"}).raise_for_status()

    answer = report(plugin, "spam", status, id=checked, record=record)

    is_corrected = status in ("approved", "unapproved")
    stored = [(row["id"], row["label"]) for row in client.get("/v1/submissions").json()["items"]]
    assert stored == ([(answer["id"], "ham")] if is_corrected else [])
    copy = client.post("/v1/comments?dry_run=true", json={"content": text}).json()
    assert (copy["verdict"] == "ham") == is_corrected
    assert report(plugin, "spam", status, id=checked, record=record) == answer
