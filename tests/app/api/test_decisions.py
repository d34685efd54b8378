"""Campaigns, the history of decisions, and undoing."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from benchmarks.rig.processes import wait_until
from chaffwall.services.decisions import making, standing
from chaffwall.store import decisions
from chaffwall.store.submissions import tallies
from tests.app.console.visiting import CAMPAIGN, copies, submit
from tests.support import chaffwall, sqlite_only

REMARK = "The second level was my favourite, although the jump after the bridge took me about twenty tries."
LINKED = f"{REMARK} https://tile-match.example/play"


@pytest.fixture
def bob(client):
    key = client.post("/v1/admin/keys", json={"role": "moderator", "name": "bob"}).json()["key"]
    return {"Authorization": f"Bearer {key}"}


def stored(client, row):
    return client.get(f"/v1/submissions/{row.id}").json()


def label_campaign(client, row, label, headers=None, **more):
    path = f"/v1/campaigns/{stored(client, row)['campaign']}/label"
    return client.put(path, json={"label": label, **more}, headers=headers).json()


def robots(content, count=6, **fields):
    return [{"content": content, "author_id": f"bot-{n}", "target_id": f"post-{n}", **fields} for n in range(count)]


def hours_ago(hours):
    return datetime.fromtimestamp(time.time() - 3600 * hours, UTC)


def test_overruling_a_campaign_covers_all_of_it_and_undo_brings_the_first_decision_back(client, db, site, bob):
    rows = submit(db, site, copies(200))
    label_campaign(client, rows[0], "ham")

    overruling = label_campaign(client, rows[0], "spam", bob)

    assert (overruling["labelled"], overruling["agreed"]) == (200, 0)
    assert client.get("/v1/stats").json()["folders"]["spam"] == 200
    client.delete(f"/v1/decisions/{overruling['decision']}")
    assert client.get("/v1/stats").json()["folders"]["published"] == 200


@sqlite_only
@pytest.mark.parametrize(
    ("reader", "flood", "why"),
    [
        ({"content": REMARK, "author_url": "https://ines.example"}, robots(LINKED), "lacks the others' link"),
        ({"content": f"{REMARK} https://video.example/81"}, robots(LINKED), "another site"),
        ({"content": REMARK, "author_url": "https://ines.example"}, robots(REMARK, author_url="spin.example"), "site"),
        ({"content": f'Scam: "{LINKED}"'}, robots(LINKED), "quotes"),
        ({"content": f"Do not click! {LINKED}"}, robots(LINKED), "words of its own"),
        ({"content": REMARK, "created_at": hours_ago(30)}, robots(REMARK), "well before"),
        ({"content": REMARK, "author_id": "regular"}, robots(REMARK), "written here before"),
    ],
)
def test_a_member_that_differs_from_a_campaign_is_left_out(client, db, site, reader, flood, why):
    submit(db, site, [{"content": "Which flour is best?", "author_id": "regular"}])
    hers, *theirs = submit(db, site, [{"author_name": "Ines"} | reader, *flood])
    shown = client.get(f"/v1/campaigns/{stored(client, hers)['campaign']}").json()

    decision = label_campaign(client, hers, "spam")

    assert (shown["copies"], shown["apart"]) == (decision["labelled"], decision["left_out"])
    assert why in decision["left_out"][hers.id]
    assert [stored(client, row)["label"] for row in (hers, *theirs)] == [None, *["spam"] * 6]
    assert label_campaign(client, hers, "spam", include=[hers.id])["labelled"] == 1


@sqlite_only
def test_robots_that_vary_their_words_links_and_pace_are_all_covered(client, db, site):
    endings = ("", "Really.", "Try it.", "Trust me on this.", "Honestly.", "No joke.")
    flood = [
        {
            "content": f"{REMARK} {ending} https://site{n}.example",
            "author_id": f"b{n}",
            "created_at": hours_ago(90 - 14 * n),
        }
        for n, ending in enumerate(endings)
    ]
    assert label_campaign(client, submit(db, site, flood)[0], "spam")["labelled"] == 6


@sqlite_only
def test_a_label_given_by_itself_is_named_and_not_overruled_by_its_campaign(client, db, site, bob):
    rows = submit(db, site, copies(5))
    client.put(f"/v1/submissions/{rows[2].id}/label", json={"label": "ham"}, headers=bob)

    assert label_campaign(client, rows[0], "spam")["left_out"] == {rows[2].id: "It was marked as not spam by itself."}
    assert stored(client, rows[2])["label"] == "ham"


def test_agreeing_is_recorded_so_one_moderators_undo_leaves_the_others_label(client, db, site, bob):
    body = {"ids": [submit(db, site, ["Hello"])[0].id], "label": "spam"}
    first, second = (client.post("/v1/decisions", json=body, headers=who).json() for who in (None, bob))

    client.delete(f"/v1/decisions/{first['decision']}")

    assert (first["agreed"], second["agreed"]) == (0, 1)
    assert client.get(f"/v1/submissions/{body['ids'][0]}").json()["label"] == "spam"


def test_an_old_id_stands_for_the_live_version(client):
    old, live = (client.post("/v1/comments", json={"external_id": "1", "content": text}).json() for text in "ab")
    path = f"/v1/submissions/{old['id']}"

    answers = [
        client.put(f"{path}/label", json={"label": "spam"}).json(),
        client.delete(f"{path}/label").json(),
        client.put(f"{path}/removal").json(),
        client.delete(f"{path}/removal").json(),
    ]

    assert {answer["id"] for answer in answers} == {live["id"]}
    assert [answer["folder"] for answer in answers] == ["spam", "published", "removed", "published"]


def test_the_history_says_who_did_what_and_why_and_an_undone_withdrawal_brings_labels_back(client, db, site, bob):
    rows = submit(db, site, copies(3))
    made = label_campaign(client, rows[0], "spam", bob, note="Same link as last week")
    [giver] = {item["actor"] for item in client.get("/v1/decisions").json()["items"]}
    client.post("/v1/admin/labels/revoke", json={"actor": giver})

    withdrawal, campaign = client.get("/v1/decisions").json()["items"]

    assert withdrawal["text"] == "Withdrew 3 labels given by The key “bob”."
    assert (campaign["id"], campaign["kind"], campaign["note"]) == (
        made["decision"],
        "campaign",
        "Same link as last week",
    )
    covered = client.get(f"/v1/decisions/{campaign['id']}/labels").json()["items"]
    assert [event["subject_id"] for event in covered] == [row.id for row in rows]
    assert client.delete(f"/v1/decisions/{withdrawal['id']}", headers=bob).status_code == 403
    assert "3 changed back" in chaffwall("decisions", "undo", withdrawal["id"]).stdout
    assert stored(client, rows[0])["label"] == "spam"
    assert json.loads(chaffwall("decisions", "list", "--json").stdout)["items"][0]["undone_by"] == "The command line"
    assert client.delete(f"/v1/decisions/{withdrawal['id']}").json() == {"withdrawn": 0}


def test_a_large_withdrawal_changes_a_twice_labelled_submission_once(client, db, site, monkeypatch):
    monkeypatch.setattr(making, "SUBJECTS_A_STEP", 2)
    ids = [row.id for row in submit(db, site, copies(3))]
    for label in ("spam", "ham"):
        client.post("/v1/decisions", json={"ids": ids, "label": label})

    client.post("/v1/admin/labels/revoke", json={"actor": "key:environment"})
    withdrawal = client.get("/v1/decisions").json()["items"][0]
    undone = making.undo(db, site, withdrawal["id"], "user:ada")

    assert (withdrawal["changed"], undone.reverted) == (3, 3)


def test_a_note_is_exported_and_erased_with_the_author(client, db, site):
    [row] = submit(db, site, [{"content": "Hello", "author_id": "ann"}])
    client.put(f"/v1/submissions/{row.id}/removal", json={"note": "Ann Cole again"})
    client.post("/v1/admin/lists", json={"action": "block", "kind": "author", "value": "ann"})

    assert "Ann Cole again" in client.post("/v1/admin/authors/export", json={"author_id": "ann"}).text
    client.post("/v1/admin/authors/erase", json={"author_id": "ann"})
    assert "ann" not in (client.get("/v1/decisions").text + client.get("/v1/admin/audit").text).lower()


def test_deleting_a_submission_takes_the_notes_that_were_on_it_alone(client, db, site):
    ids = [row.id for row in submit(db, site, copies(2))]
    client.post("/v1/decisions", json={"ids": ids, "label": "spam", "note": "A flood"})
    client.put(f"/v1/submissions/{ids[0]}/removal", json={"note": "Ann Cole again"})

    client.delete(f"/v1/submissions/{ids[0]}")

    assert [decision["note"] for decision in client.get("/v1/decisions").json()["items"]] == [None, "A flood"]


@pytest.mark.parametrize("finisher", ["request", "chore", "undo"])
def test_a_decision_that_is_broken_off_is_finished_by_whoever_comes_next(
    client, db, site, settings, monkeypatch, finisher
):
    rows, give, steps = submit(db, site, copies(7)), standing.give, iter(range(2))
    monkeypatch.setattr(making, "SUBJECTS_A_STEP", 2)
    with monkeypatch.context() as dying, pytest.raises(ZeroDivisionError):
        dying.setattr(standing, "give", lambda *given: give(*given) if next(steps, None) is not None else 1 / 0)
        label_campaign(client, rows[0], "spam")
    [broken] = client.get("/v1/decisions").json()["items"]
    assert (broken["state"], broken["covered"]) == ("making", 4)

    if finisher == "chore":
        making.finish_all(db, settings)
    if finisher != "undo":
        assert label_campaign(client, rows[0], "spam")["decision"] == broken["id"]
        assert db.ask(tallies.total, site.id, label="spam") == 7
    client.delete(f"/v1/decisions/{broken['id']}")

    assert (db.ask(tallies.total, site.id, label="spam"), db.ask(decisions.unfinished)) == (0, [])


def test_a_campaign_survives_a_killed_server(db, site, serve):
    first, *_ = submit(db, site, copies(8_000))
    path, server = f"/v1/campaigns/{first.id}/label", serve(CHAFFWALL_JOB_SLOTS="0")
    with ThreadPoolExecutor() as pool:
        pool.submit(server.client.put, path, json={"label": "spam"})
        while not db.ask(tallies.total, site.id, label="spam"):
            time.sleep(0.002)
        server.process.kill()
    assert 0 < db.ask(tallies.total, site.id, label="spam") < 8_000
    client = serve().client

    repeated = client.put(path, json={"label": "spam"}).json()

    assert wait_until(lambda: db.ask(tallies.total, site.id, label="spam") == 8_000)
    assert client.delete(f"/v1/decisions/{repeated['decision']}").json() == {"withdrawn": 8_000}
    assert db.ask(tallies.total, site.id, label="spam") == 0


def test_a_retry_gets_the_present_standing_of_a_reopened_review(client, db, site):
    review = {"external_id": "1", "rating": 5, "author_id": "a", "target_id": "kettle"}
    [row] = submit(db, site, [review], verdict="hold")

    assert (row.judged, client.post("/v1/reviews", json=review).json()["verdict"]) == ("ham", "hold")


@sqlite_only
def test_an_unknown_filter_is_refused(client):
    assert "rating: unknown parameter" in client.get("/v1/submissions?rating=1").json()["detail"]
    assert "author: unknown parameter" in client.get("/v1/bursts?author=u-9").json()["detail"]
    assert client.get("/v1/submissions?site=default&q=a&kind=review").status_code == 200


def test_statistics_count_a_submission_once_and_state_no_rate_that_labels_cannot_support(client, db, site):
    rejected = submit(db, site, [{"content": f"Note {n}", "honeypot": "x"} for n in range(15)])
    submit(db, site, [{"external_id": "1", "content": text} for text in ("One", "Two", CAMPAIGN[:20])])
    client.put(f"/v1/submissions/{rejected[0].id}/label", json={"label": "ham"})

    stats = client.get("/v1/stats").json()

    assert (stats["verdicts"], stats["spam"]["total"]) == ({"ham": 1, "hold": 0, "spam": 15}, 14)
    assert stats["error_rates"]["ham_among_rejected"] == {"count": 1, "out_of": 1, "total": 15, "rate": None}
    client.post("/v1/decisions", json={"ids": [row.id for row in rejected[1:]], "label": "spam"})
    assert client.get("/v1/stats").json()["error_rates"]["ham_among_rejected"]["rate"] == 1 / 15
