"""Lists are bounded in bytes, and paged."""

import pytest
from sqlalchemy import update

from chaffwall.services.moderating import search
from chaffwall.services.operations import jobs
from chaffwall.services.verdicts import site_state
from chaffwall.store import tables
from chaffwall.store.engine import paging
from tests.app.console.visiting import submit
from tests.support import sqlite_only


def pages(client, path, **query):
    found = [client.get(path, params=query).raise_for_status().json()]
    while cursor := found[-1]["next_cursor"]:
        found.append(client.get(path, params=query | {"cursor": cursor}).raise_for_status().json())
    return [page["items"] for page in found]


@pytest.mark.parametrize("order", ["newest", "oldest"])
def test_long_texts_end_a_page_early_and_none_is_missed(client, db, site, monkeypatch, order):
    for module in (paging, search):
        monkeypatch.setattr(module, "PAGE_CHARACTERS", 30_000)
        monkeypatch.setattr(module, "LARGE_ROWS_A_READ", 4)
    ids = [row.id for row in submit(db, site, [f"Rye {n} " + "flour " * (n % 3 * 900) for n in range(40)])]
    search.index_step(db, site.id, rows=25)

    for query in ({}, {"q": "rye"}):
        found = pages(client, "/v1/submissions", limit=1000, order=order, **query)

        assert [row["id"] for page in found for row in page] == ids[:: -1 if order == "newest" else 1]
        assert max(sum(len(row["content"]) for row in page) for page in found) < 30_000 + 11_000


def test_jobs_with_large_results_end_a_page_early(client, db, site):
    ids = [jobs.request(db, site, "purge", "test", {"number": n}).id for n in range(5)]
    with db.write(site.id) as connection:
        connection.execute(update(tables.jobs).values(result={"notes": ["a" * 1_100_000]}))

    assert [[job["id"] for job in page] for page in pages(client, "/v1/admin/jobs")] == [
        ids[:2:-1],
        ids[2:0:-1],
        ids[:1],
    ]


def test_list_entries_are_paged_while_they_are_removed(client):
    entries = [("domain", "a.example"), ("domain", "b.example"), ("word", "cheap pills"), ("word", "казино")]
    for kind, value in entries:
        client.post("/v1/admin/lists", json={"action": "block", "kind": kind, "value": value}).raise_for_status()
    seen, cursor = [], ""
    while cursor is not None:
        page = client.get("/v1/admin/lists", params={"limit": 1, "cursor": cursor}).json()
        [entry], cursor = page["items"], page["next_cursor"]
        seen.append((entry["kind"], entry["value"]))
        client.delete(f"/v1/admin/lists/{entry['id']}")

    assert seen == entries
    assert client.get("/v1/admin/lists?cursor=zz").status_code == 422


@sqlite_only
def test_short_lists_take_a_limit_too(client):
    id_ = client.post("/v1/comments", json={"content": "Hello"}).json()["id"]
    for name, label in (("a", "spam"), ("b", "ham"), ("c", "spam")):
        client.post("/v1/admin/sites", json={"name": name})
        client.post("/v1/admin/webhooks", json={"url": f"http://127.0.0.1:9/{name}"})
        key = client.post("/v1/admin/keys", json={"role": "moderator"}).json()["key"]
        client.put(f"/v1/submissions/{id_}/label", json={"label": label}, headers={"Authorization": f"Bearer {key}"})

    for path in ("admin/sites", "admin/keys", "admin/webhooks", f"submissions/{id_}/labels"):
        [whole], (first, second) = pages(client, f"/v1/{path}"), pages(client, f"/v1/{path}", limit=2)
        assert (len(first), first + second) == (2, whole)


@sqlite_only
def test_neither_a_label_nor_a_setting_reloads_a_sites_lists(client, monkeypatch):
    client.post("/v1/admin/lists", json={"action": "block", "kind": "word", "value": "casino"})
    id_ = client.post("/v1/reviews", json={"content": "Fine", "rating": 4}).json()["id"]
    monkeypatch.setattr(site_state, "Lists", None)

    client.put(f"/v1/submissions/{id_}/label", json={"label": "ham"}).raise_for_status()
    client.patch("/v1/admin/settings", json={"false_alarm_rate": 0.01}).raise_for_status()

    assert client.post("/v1/reviews", json={"content": "A casino", "rating": 4}).json()["verdict"] == "spam"
