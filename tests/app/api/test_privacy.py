import json
import subprocess

import pytest
from sqlalchemy import update

from chaffwall.services.decisions import making
from chaffwall.services.moderating import search
from chaffwall.services.operations import privacy
from chaffwall.store import tables
from tests.support import chaffwall
from tests.system.stored_formats import contents

GUEST = {"author_email": "Quill@Example.org", "author_name": "Quillfeather", "ip": "198.51.100.77", "target_id": "bees"}
DAY = 86_400


def send(client, **record):
    return client.post("/v1/comments", json=record).raise_for_status().json()["id"]


def age(db, site, days):
    with db.write(site.id) as connection:
        connection.execute(update(tables.submissions).values(received_at=tables.submissions.c.received_at - days * DAY))


def test_old_addresses_are_blanked_and_nothing_else_changes(client, db, site, settings, monkeypatch):
    monkeypatch.setattr(privacy, "_ROWS_A_COMMIT", 2)
    old = [send(client, **GUEST, external_id=f"old-{n}", content=f"Swarm {n} left") for n in range(5)]
    client.put(f"/v1/submissions/{old[0]}/label", json={"label": "ham"})
    age(db, site, 2)
    recent = send(client, **GUEST, content="They came back")
    age(db, site, 29)
    before = contents(db)

    privacy.blank_old_addresses(db, settings)

    after = contents(db)
    blanked = {"ip": None, "author_email": None}
    assert after["submissions"] == [row if row["id"] == recent else row | blanked for row in before["submissions"]]
    assert after["labels"] == before["labels"]
    assert (
        len(client.post("/v1/admin/authors/export", json={"author_email": "quill@example.org"}).json()["submissions"])
        == 6
    )


def test_blanking_turns_neither_a_retry_nor_an_import_into_an_edit(client, db, site, settings, tmp_path):
    record, original, exported = (
        GUEST | {"external_id": "c-1", "content": "Bees"},
        tmp_path / "a.jsonl",
        tmp_path / "b.jsonl",
    )
    rows = [GUEST | {"external_id": "c-2", "content": "Wasps"}, GUEST | {"content": "Hornets, without an id"}]
    original.write_text("".join(json.dumps(row) + "\n" for row in rows))
    first = send(client, **record)
    chaffwall("import", original)
    age(db, site, 31)
    privacy.blank_old_addresses(db, settings)
    exported.write_text(chaffwall("export").stdout)
    before = contents(db)["submissions"]

    assert send(client, **record) == first
    chaffwall("import", original)
    chaffwall("import", exported)

    assert "example.org" not in exported.read_text().lower()
    assert contents(db)["submissions"] == before


def test_an_author_is_exported_whole_and_erased_from_every_table(furnished, client, db, site, settings):
    making.finish_all(db, settings)  # as the erasure would
    author = {"author_id": "member-0", "author_email": "quill@example.org"}
    guest = send(client, **GUEST, external_id="q-1", content="Xylocopa drilled my porch")
    send(client, external_id="q-2", content="Xylocopa again, before I signed in")
    edited = send(client, external_id="q-2", author_id="member-0", content="Xylocopa again")
    client.put(f"/v1/submissions/{guest}/label", json={"label": "spam"})
    while search.index_step(db, site.id):
        pass
    before = contents(db)

    exported = client.post("/v1/admin/authors/export", json=author).json()
    erased = client.post("/v1/admin/authors/erase", json=author).json()

    ids = {row["id"] for row in exported["submissions"]}
    assert {guest, edited} < ids and len(ids) == erased["submissions"] == 7
    assert [account["profile"] for account in exported["accounts"] if account["label"]] == [{"followers": 3}]
    assert {label["of"] for label in exported["labels"]} == {guest, "member-0"}
    after = contents(db)
    traces = [*ids, "member-0", "Xylocopa", "Quillfeather", GUEST["ip"], exported["accounts"][1]["account"]]
    assert [(name, trace) for name, rows in after.items() for trace in traces if trace in repr(rows)] == []
    assert after["submissions"] == [row for row in before["submissions"] if row["id"] not in ids]
    assert sum(row["total"] for row in after["tallies"]) == len(after["submissions"])
    assert {"author.export", "author.erase"} <= {row["action"] for row in after["audit"]}
    if db.file:  # in another process: closing the file here would drop SQLite's locks
        assert subprocess.run(["grep", "-r", "Xylocopa", db.file.parent]).returncode == 1


def test_an_address_finds_a_signed_in_authors_comments_and_names_the_account(client):
    send(client, author_id="u-9", author_email=" ÉLODIE@example.org", content="Mine")
    other = send(client, author_id="u-8", author_email="melodie@example.org", content="Not hers")

    erased = json.loads(chaffwall("authors", "erase", "--email", "élodie@example.org", "--json").stdout)

    assert erased == {"submissions": 1, "accounts": 0, "other_author_ids": ["u-9"]}
    assert [row["id"] for row in json.loads(chaffwall("authors", "export", "--id", "u-8").stdout)["submissions"]] == [
        other
    ]


@pytest.mark.parametrize("body", [{}, {"author_id": ""}, {"author_email": "n/a"}, {"author_name": "Reader"}])
def test_an_erasure_that_names_nobody_erases_nothing(client, body):
    kept = send(client, author_name="Reader", author_email="n/a", content="Hello")

    assert client.post("/v1/admin/authors/erase", json=body).status_code == 422
    assert client.get(f"/v1/submissions/{kept}").status_code == 200
