import json
import tempfile

import pytest
from sqlalchemy import update

from chaffwall.errors import Refusal
from chaffwall.services.access import sites
from chaffwall.services.moderating import labels
from chaffwall.services.transfer import exports, imports
from chaffwall.store import accounts, tables
from chaffwall.store import labels as label_log
from tests.app.services.transfer.conftest import stored
from tests.support import sqlite_only

SPAM = "Cheap casino bonus, visit http://casino.example now and win free money"
HISTORY = [
    {"external_id": "2", "content": SPAM, "label": "spam", "created_at": "2024-03-02"},
    {"external_id": "1", "content": "Which flour is best?", "label": "ham", "created_at": "2024-03-01"},
    {"content": "Thanks", "label": "ham", "created_at": "2024-03-03"},
    {"content": "Thanks", "label": "ham", "created_at": "2024-03-03"},
    {"content": "Undated\r\nand unlabelled"},
    {"author_id": "u1", "profile": {"followers": 3}, "label": "spam"},
    {"content": "Too many stars", "rating": 9},
]


def last_label(db, site):
    with db.read() as connection:
        return label_log.last_number(connection, site.id)


def test_an_import_stores_rows_in_time_order_and_counts_them(load, db, site):
    summary = load(HISTORY)
    counts = [summary[name] for name in ("read", "ham", "spam", "unlabelled", "skipped", "accounts", "added")]
    assert counts == [6, 3, 2, 1, 1, 1, 5]
    assert [(row["line"], row["cause"][:6]) for row in summary["skipped_rows"]] == [(7, "rating")]
    rows = stored(db, site)
    assert [(row.external_id, row.label) for row in rows[:3]] == [("1", "ham"), ("2", "spam"), (None, "ham")]
    assert rows[-1].created_at is None
    assert summary["replay"]["spam"][rows[1].judged] == 1
    assert sum(summary["replay"]["ham"].values()) == 3
    assert [(a.account, a.profile, a.label) for a in accounts.described(db, site.id)] == [
        ("u1", {"followers": 3}, "spam")
    ]


def test_importing_again_adds_nothing_with_or_without_ids(load, db, site):
    clashing = [{"external_id": "9", "content": "One"}, {"external_id": "9", "content": "Other"}]
    repeated = [{"external_id": "8", "content": "Same", "label": label} for label in ("spam", "ham", None)]
    rows = HISTORY + clashing + repeated
    first = load(rows)
    before = stored(db, site), last_label(db, site)
    again = load(rows, [row | {"content": row["content"].replace("\r", "")} for row in reversed(HISTORY[:5])])
    assert (first["added"], first["edits"], first["duplicates"]) == (8, 1, 2)
    assert (again["added"], again["relabelled"], again["replay"]) == (0, 0, first["replay"])
    assert (stored(db, site), last_label(db, site)) == before


def test_a_dry_run_shows_the_same_and_stores_nothing(load, db, site):
    load(HISTORY[:2])
    before = stored(db, site), last_label(db, site)
    rows = [HISTORY[0] | {"label": "ham"}, *HISTORY[1:], HISTORY[1] | {"content": "Edited"}]
    rows += [{"external_id": "9", "content": text} for text in "ab"]
    dry = load(rows, dry_run=True)
    assert (stored(db, site), last_label(db, site)) == before
    assert not list(accounts.described(db, site.id))
    assert (dry["added"], dry["edits"], dry["relabelled"]) == (6, 2, 1)
    assert dry == load(rows) | {"dry_run": True, "replay": None, "decision": None}


def test_an_interrupted_import_can_be_run_again(load, db, site, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Importing" and done:
            raise KeyboardInterrupt

    monkeypatch.setattr(imports, "BATCH", 3)
    with pytest.raises(KeyboardInterrupt):
        load(HISTORY, progress=interrupt)
    assert len(stored(db, site)) == 3
    assert load(HISTORY)["added"] == 2
    assert len(stored(db, site)) == 5


@pytest.mark.parametrize("difference", [{}, {"context": "A new title"}])
def test_a_file_changes_its_own_labels_but_never_a_moderators(load, db, site, difference):
    rows = [{"external_id": str(number), "content": f"Text {number}", "label": "ham"} for number in range(3)]
    rows.append({"author_id": "u1", "label": "ham"})
    load(rows)
    _, decided, undone = stored(db, site)
    labels.give(db, site, [decided.id], "ham", "moderator")
    labels.undo(db, site, "submission", undone.id, "moderator")
    labels.give_to_accounts(db, site, {"u1": "ham"}, "moderator")
    summary = load([row | difference | {"label": "spam"} for row in rows[:3]] + [rows[3] | {"label": "spam"}])
    assert [row.label for row in stored(db, site)] == ["spam", "ham", None]
    assert (summary["added"], summary["relabelled"], summary["labels_kept"]) == (0, 1, 3)


@sqlite_only
def test_a_refusal_late_in_any_file_stores_nothing(load, db, site):
    with pytest.raises(Refusal, match="file1, line 3"):
        load(HISTORY, b"text,label\na,1\nb,-1\n")
    assert (stored(db, site), list(accounts.described(db, site.id))) == ([], [])


@sqlite_only
def test_the_replay_knows_only_what_came_before(load, monkeypatch):
    monkeypatch.setattr(imports, "BATCH", 1)
    copy = {"content": "I baked this on Sunday and the whole family asked for more of it", "label": "spam"}
    replay = load([copy | {"created_at": "2024-03-02", "label": None}, copy | {"created_at": "2024-03-01"}])["replay"]
    assert (replay["spam"]["spam"], replay["unlabelled"]["spam"]) == (0, 1)


@sqlite_only
def test_ham_alone_comes_with_advice(load):
    assert "wp comment list --status=spam" in load(HISTORY[1:4])["notes"][0]
    assert load(HISTORY)["notes"] == []


@sqlite_only
def test_skipped_rows_are_all_counted_when_too_many_to_list(load, monkeypatch):
    monkeypatch.setattr("chaffwall.services.transfer.summary.MAX_LISTED", 2)
    summary = load(HISTORY[-1:] * 5)
    assert (summary["skipped"], len(summary["skipped_rows"]), summary["read"]) == (5, 2, 0)


@sqlite_only
def test_no_temporary_space_is_a_clear_refusal(load, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(Refusal, match="TMPDIR"):
        load(HISTORY)


@pytest.mark.parametrize("format_", ["jsonl", "csv"])
def test_export_and_import_round_trip(load, db, site, format_):
    review = {"external_id": "7", "target_id": "kettle", "rating": 4.5, "verified": False, "author_name": " @Ann "}
    review |= {
        "profile": {"region": "=1"},
        "author_email": "ann@example.org",
        "created_at": "2024-04-02T10:00:00.123456",
    }
    load([*HISTORY, review | {"content": "=1+1\r\n'x", "label": "ham"}])
    load([review | {"content": "\tEdited, with an earlier date", "created_at": "2024-04-01"}])
    labels.give(db, site, [stored(db, site)[0].id], "remove", "moderator")
    other = sites.create(db, "other", "owner")

    def sent(of):
        rows = [json.loads(line) for line in b"".join(exports.export(db, of, "jsonl", "owner")).splitlines()]
        judged = dict.fromkeys(("verdict", "score", "reasons", "signals"))
        return {row.get("id"): row | judged for row in rows}

    exported = b"".join(exports.export(db, site, format_, "owner"))
    assert load(exported, into=other)["added"] == 7
    assert sent(other) == sent(site)
    assert [row.content for row in stored(db, other) if row.superseded] == ["=1+1\r\n'x"]
    assert load(exported)["added"] == load(exported, into=other)["added"] == 0


@sqlite_only
def test_rows_without_ids_keep_the_ids_that_the_first_release_gave_them(load, db, site):
    with db.write(site.id) as connection:
        connection.execute(update(tables.sites).values(secret=b"k"))
    load([{"content": "Thanks", "created_at": "2024-03-03"}], into=sites.named(db, "default"))
    assert [row.id for row in stored(db, site)] == ["018e019c2ad6f1f2f6c53363"]
