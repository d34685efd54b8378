"""An import is one decision: it knows what is stored, overrules nobody, and can be undone."""

import pytest

from chaffwall.errors import Conflict
from chaffwall.services.decisions import making
from chaffwall.services.moderating import accounts as account_service
from chaffwall.services.moderating import labels
from chaffwall.services.transfer import imports
from chaffwall.store import accounts, decisions
from chaffwall.store.graph import activity
from tests.app.console.visiting import submit
from tests.app.services.transfer.conftest import FEEDBACK, MAPPING, stored
from tests.support import sqlite_only

LIVE = {"external_id": "17", "target_id": "rye", "context": "Rye", "author_name": "Eve", "ip": "203.0.113.9"}
LIVE |= {"content": "It's <b>cheap</b> here"}


@pytest.mark.parametrize(
    ("sent", "exported"),
    [
        ({}, {"ip": None}),
        ({}, {"context": "Rye, revised"}),
        ({}, {"content": "It&#039;s cheap  here"}),
        ({}, {"content": "An older or newer text"}),
        ({}, {"target_id": None}),
        ({}, {"rating": 5}),
        ({}, {"external_id": None, "ip": None}),
        ({"external_id": "akismet-0a1b"}, {"ip": None}),
    ],
)
@pytest.mark.parametrize("action", ["spam", "remove"])
@sqlite_only
def test_an_export_does_not_publish_what_a_moderator_took_down(load, db, site, sent, exported, action):
    [row] = submit(db, site, [LIVE | sent])
    labels.give(db, site, [row.id], action, "user:ada")

    summary = load([LIVE | exported | {"label": "ham"}])

    assert [(row.id, row.standing) for row in stored(db, site)] == [(row.id, "spam")]
    assert (summary["added"], summary["labels_kept"]) == (0, 1)


@sqlite_only
def test_the_same_words_are_another_submission_by_another_author_on_another_page_or_day(load, db, site):
    thanks = {"content": "Thanks", "author_name": "Ann", "target_id": "rye", "created_at": "2024-03-01"}
    submit(db, site, [thanks])
    others = [thanks | other for other in ({"author_name": "Bo"}, {"target_id": "oat"}, {"created_at": "2024-05-01"})]

    assert [load([thanks, thanks, *others])["added"] for _ in range(2)] == [4, 0]


def test_a_file_read_again_with_more_columns_replaces_its_first_reading(load, db, site):
    first = load(FEEDBACK, mapping={"content": "Feedback"})
    decided = stored(db, site)[0]
    labels.give(db, site, [decided.id], "spam", "user:ada")

    foreseen, second, third = (load(FEEDBACK, mapping=MAPPING, dry_run=dry) for dry in (True, False, False))

    assert (foreseen["added"], second["added"], second["replaces"], third["added"]) == (9, 9, [first["decision"]], 0)
    assert [(row.kind, row.label) for row in stored(db, site) if row.kind != "review"] == [("comment", "spam")]
    assert len(stored(db, site)) == 10


def test_a_file_whose_header_was_put_right_replaces_its_first_reading(load, db, site):
    first = load(FEEDBACK, mapping={"content": "Feedback"})
    renamed = b"target_id,author_name,rating,content,created_at,label\n" + FEEDBACK.partition(b"\n")[2]

    second, third = load(renamed), load(renamed)

    assert (second["added"], second["replaces"], third["added"], third["replaces"]) == (10, [first["decision"]], 0, [])
    assert [row.kind for row in stored(db, site)] == ["review"] * 10


def test_another_file_with_the_same_texts_or_with_none_replaces_nothing(load, db, site):
    load([{"content": "Thanks!", "author_name": "Ann"}])
    load([{"content": "Thanks!", "author_name": "Bo"}])
    load([{"rating": 5, "author_id": "ann"}])
    load([{"rating": 4, "author_id": "bo", "target_id": "kettle"}])

    assert len(stored(db, site)) == 4


def test_undoing_an_import_restores_rows_versions_profiles_and_activity(load, db, site):
    review = {"external_id": "1", "target_id": "kettle", "author_id": "ann", "rating": 4, "content": "Boils fast"}
    submit(db, site, [review, review | {"external_id": "2"}])
    account_service.set_profiles(db, site, {"ann": {"followers": 1}})

    def everything():
        known = db.ask(activity.load, site.id, ["ann"], ["kettle"])
        return stored(db, site), list(accounts.described(db, site.id)), repr(known).replace("[", "(").replace("]", ")")

    before = everything()
    rows = [
        review | {"label": "spam"},
        review | {"external_id": "2", "content": "Edited"},
        review | {"external_id": "3"},
    ]
    first = load([*rows, {"author_id": "ann", "profile": {"followers": 2}, "label": "spam"}])
    second = load([{"author_id": name, "profile": {"followers": 3}} for name in ("ann", "bo")])
    assert (first["added"], first["edits"], first["relabelled"]) == (2, 1, 1)

    assert making.undo(db, site, first["decision"], "owner").deleted == 2
    assert db.ask(accounts.named, site.id, ["ann"])["ann"].profile == {"followers": 3}
    making.undo(db, site, second["decision"], "owner")
    assert everything() == before


@sqlite_only
def test_an_import_that_was_broken_off_and_run_again_is_one_decision(load, db, site, monkeypatch):
    def interrupt(stage, done, total):
        if stage == "Importing" and done:
            raise KeyboardInterrupt

    monkeypatch.setattr(imports, "BATCH", 3)
    with pytest.raises(KeyboardInterrupt):
        load(FEEDBACK, mapping=MAPPING, progress=interrupt)

    assert making.undo(db, site, load(FEEDBACK, mapping=MAPPING)["decision"], "owner").deleted == 10
    assert stored(db, site) == []


def test_undoing_a_running_import_stops_it(load, db, site, monkeypatch):
    def undo(stage, done, total):
        for running in db.ask(decisions.page, site.id, cursor=None, limit=1).items:
            making.undo(db, site, running.id, "owner")

    monkeypatch.setattr(imports, "BATCH", 3)
    with pytest.raises(Conflict, match="undone"):
        load(FEEDBACK, mapping=MAPPING, progress=undo)
    assert stored(db, site) == []
