import pytest

from chaffwall.classifiers.graph.game.attacks import PAPER_ATTACKS
from chaffwall.services.access import sites
from chaffwall.services.graph import scan_job, status
from tests.app.api.graph.calls import everything, listed, queue, send, set_look_rate
from tests.shop import honest_shop, records, review, slow_ring
from tests.support import sqlite_only

HISTORY = sorted(
    records(honest_shop(400, 120, 50)) + records(slow_ring(), "ring"), key=lambda record: record["created_at"]
)
[NEXT_BY_MEMBER] = records([review("member-0", "product-3", 800)], "next")


@pytest.fixture
def ring_reviews(client, without_games):
    """The ids of the ring's reviews, all of them published."""
    results = send(client, HISTORY)
    own = [result for result in results if result["external_id"].startswith("ring")]
    assert {result["verdict"] for result in own} == {"ham"}
    return [result["id"] for result in own]


def try_member(client):
    return client.post("/v1/reviews?dry_run=true", json=NEXT_BY_MEMBER).json()


def test_a_scan_finds_the_ring_reopens_its_reviews_and_holds_its_next(client, ring_reviews, run_scan):
    assert try_member(client)["verdict"] == "ham"
    result = run_scan()
    assert (result["reviews"], result["rings"], result["new_rings"], result["reopened"]) == (432, 1, 1, 32)
    assert queue(client) == set(ring_reviews)
    reopened = client.get(f"/v1/submissions/{ring_reviews[0]}").json()
    assert (reopened["verdict"], reopened["judged"], reopened["signals"]["graph"] > 0.9) == ("hold", "ham", True)
    assert "One of 8 accounts" in reopened["reasons"][1]["text"]
    assert try_member(client)["verdict"] == "hold"
    assert client.get("/v1/accounts/member-0").json()["signals"]["graph"] > 0.9

    [ring] = listed(client, "/v1/rings")
    assert ring == client.get(f"/v1/rings/{ring['id']}").json()
    assert {member["account"] for member in ring["members"]} == {f"member-{n}" for n in range(8)}
    assert (len(ring["products"]), ring["label"], ring["undecided"]) == (4, None, 32)
    assert listed(client, "/v1/rings", author_id="member-1", target_id="product-20") == [ring]
    assert listed(client, "/v1/rings", author_id="buyer-1") == []
    first = client.get(f"/v1/rings/{ring['id']}/reviews?limit=20").json()
    rest = listed(client, f"/v1/rings/{ring['id']}/reviews", cursor=first["next_cursor"])
    assert [row["id"] for row in first["items"] + rest] == ring_reviews

    again = run_scan()
    assert (again["new_rings"], again["reopened"]) == (0, 0)
    assert [found["id"] for found in listed(client, "/v1/rings")] == [ring["id"]]


def test_a_scan_never_overrules_a_moderator_even_one_who_decides_while_it_runs(
    client, ring_reviews, run_scan, monkeypatch
):
    before, during = ring_reviews[:2]
    client.put(f"/v1/submissions/{before}/label", json={"label": "ham"}).raise_for_status()
    real_scan = scan_job.scan

    def interrupted(*arguments, **options):
        client.put(f"/v1/submissions/{during}/label", json={"label": "ham"}).raise_for_status()
        return real_scan(*arguments, **options)

    monkeypatch.setattr(scan_job, "scan", interrupted)
    assert run_scan()["reopened"] == 30
    assert [client.get(f"/v1/submissions/{id_}").json()["verdict"] for id_ in (before, during)] == ["ham", "ham"]


def test_one_decision_labels_a_ring_and_each_can_be_taken_back(client, ring_reviews, run_scan):
    run_scan()
    path = f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}"
    decision = client.put(f"{path}/label", json={"label": "spam"}).json()
    assert decision["labelled"] == 32
    assert client.put(f"{path}/label", json={"label": "spam"}).json() == decision | {"labelled": 0}
    assert (client.get(path).json()["label"], queue(client)) == ("spam", set())

    client.put(f"{path}/label", json={"label": "ham"})
    assert try_member(client)["verdict"] == "ham"
    assert run_scan()["suspect_reviews"] == 0
    assert (client.get(path).json()["label"], try_member(client)["verdict"]) == ("ham", "ham")

    for label in ("spam", None):
        assert client.delete(f"{path}/label").json() == {"withdrawn": 32}
        assert client.get(path).json()["label"] == label
    assert client.delete(f"{path}/label").json() == {"withdrawn": 0}
    assert (queue(client), try_member(client)["verdict"]) == (set(ring_reviews), "hold")


def test_holds_follow_a_rings_labels_however_they_are_taken_back(client, ring_reviews, run_scan):
    run_scan()
    path = f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}/label"
    client.put(path, json={"label": "spam"}).raise_for_status()
    cleared = client.put(path, json={"label": "ham"}).json()
    assert try_member(client)["signals"]["graph"] < 0.5
    assert client.delete(f"/v1/decisions/{cleared['decision']}").json() == {"withdrawn": 32}
    assert try_member(client)["signals"]["graph"] >= 0.5
    assert client.delete(path).json() == {"withdrawn": 32}
    assert queue(client) == set(ring_reviews)

    for id_ in ring_reviews[-16:]:
        client.put(f"/v1/submissions/{id_}/label", json={"label": "ham"}).raise_for_status()
    assert try_member(client)["verdict"] == "ham"


@pytest.mark.parametrize("label", ["spam", "ham"])
def test_undo_takes_back_what_a_scan_concluded_from_the_decision(client, ring_reviews, run_scan, label):
    set_look_rate(client, 0.05)
    others = send(
        client, records([review(f"member-{n}", f"product-{n}", 100 + 50 * n, 4.0) for n in range(8)], "other")
    )
    run_scan()
    before, path = everything(client), f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}/label"
    client.put(path, json={"label": label}).raise_for_status()
    run_scan()
    assert queue(client) == ({row["id"] for row in others} if label == "spam" else set())

    client.delete(path).raise_for_status()
    assert everything(client) == before
    assert try_member(client)["reasons"][0]["text"].startswith("One of 8 accounts")
    run_scan()
    assert everything(client) == before


def test_a_ring_stays_decided_when_a_member_posts_again_and_has_each_of_their_reviews(client, ring_reviews, run_scan):
    send(client, records([review(f"member-{n}", "product-20", 500 + n) for n in range(8)], "twice"))
    run_scan()
    path = f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}"
    decision = client.put(f"{path}/label", json={"label": "spam", "reason": "Paid for"}).json()
    assert (decision["labelled"], client.get(f"/v1/decisions/{decision['decision']}").json()["note"]) == (
        40,
        "Paid for",
    )

    [again] = send(client, records([review("member-0", "product-25", 600)], "again"))
    run_scan()
    ring = client.get(path).json()
    assert (ring["label"], ring["decision"], ring["reviews"], ring["undecided"]) == (
        "spam",
        decision["decision"],
        41,
        1,
    )
    assert queue(client) == {again["id"]}
    assert client.delete(f"{path}/label").json() == {"withdrawn": 40}


def test_marking_a_ring_leaves_a_review_that_was_published_by_itself_and_says_so(client, ring_reviews, run_scan):
    run_scan()
    client.put(f"/v1/submissions/{ring_reviews[0]}/label", json={"label": "ham"}).raise_for_status()
    answer = client.put(f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}/label", json={"label": "spam"}).json()
    assert (answer["labelled"], list(answer["left_out"])) == (31, ring_reviews[:1])


def test_a_rings_evidence_names_its_products_and_follows_its_reviews(client, ring_reviews, run_scan):
    poor = records([review(f"ann-{n}", "product-25", 60 * n, 1.0) for n in range(2)], "named")
    send(client, [poor[0] | {"context": "Brass lamp"}, *poor[1:]])
    run_scan()
    [ring] = listed(client, "/v1/rings")
    assert ring["evidence"][0].startswith("8 accounts wrote 32 reviews of the same 4 products between 2023-02-12 and")
    assert ring["evidence"][-1].startswith("The rating of Brass lamp moved most")
    for id_ in ring_reviews:
        client.delete(f"/v1/submissions/{id_}").raise_for_status()
    assert listed(client, "/v1/rings") == []
    assert client.get(f"/v1/rings/{ring['id']}").json()["evidence"] == ["All its reviews have been deleted."]


@sqlite_only
def test_watch_only_mode_reports_the_ring_and_unpublishes_nothing(client, db, site, ring_reviews, run_scan):
    sites.change_settings(db, site, {"watch_only": True}, "test")
    result = run_scan()
    assert (result["rings"], result["reopened"], queue(client)) == (1, 0, set())
    assert client.get("/v1/products/product-20").json()["suspect_reviews"] == 8


@sqlite_only
def test_reviews_by_staff_are_not_reopened(client, without_games, run_scan):
    send(client, [row | {"user_role": "administrator"} if row["author_id"] == "member-0" else row for row in HISTORY])
    assert run_scan()["reopened"] == 28


@sqlite_only
def test_deleted_reviews_leave_their_ring_and_the_next_scan_forgets_it(client, ring_reviews, run_scan):
    run_scan()
    for id_ in ring_reviews[1:]:
        client.delete(f"/v1/submissions/{id_}").raise_for_status()
    assert [len(ring["members"]) for ring in listed(client, "/v1/rings")] == [1]
    run_scan()
    assert listed(client, "/v1/rings") == []
    for member in ("member-0", "member-5"):
        answer = client.post("/v1/reviews?dry_run=true", json=NEXT_BY_MEMBER | {"author_id": member}).json()
        assert answer["verdict"] == "ham"


@sqlite_only
def test_rings_are_for_the_sites_own_moderators(client, db, ring_reviews, run_scan):
    run_scan()
    path = f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}"
    sites.create(db, "other", "test")
    assert client.get(path, params={"site": "other"}).status_code == 404
    assert client.put(f"{path}/label", params={"site": "other"}, json={"label": "spam"}).status_code == 404
    assert listed(client, "/v1/products", site="other") == []
    key = client.post("/v1/admin/keys", json={"role": "submit"}).json()["key"]
    for guarded in (path, "/v1/products", "/v1/graph"):
        assert client.get(guarded, headers={"Authorization": f"Bearer {key}"}).status_code == 403


def test_a_scan_is_due_when_reviews_or_labels_have_changed(client, db, site, run_scan):
    def due():
        with db.read() as connection:
            return status.scan_is_due(connection, site)

    client.post("/v1/comments", json={"content": "Thanks"})
    assert not due()
    assert run_scan()["game"].startswith("Not played")
    [result] = send(client, HISTORY[:1])
    assert due()
    run_scan()
    assert not due()
    client.put(f"/v1/submissions/{result['id']}/label", json={"label": "ham"})
    assert due()


@sqlite_only
def test_the_game_is_replayed_only_when_the_graph_has_changed_enough(client, db, site, run_scan):
    assert client.get("/v1/graph").json()["scanned_at"] is None
    shop = records(honest_shop(2_000, 200, 100))
    send(client, shop)
    assert run_scan()["game"].startswith("Played")
    game = client.get("/v1/graph").json()["game"]
    assert game["weights"] == status.weights_of(db, site)
    defended, undefended = (sum(game["effect"][name][attack] for attack in PAPER_ATTACKS) for name in ("nash", "none"))
    assert defended < undefended / 2
    assert run_scan()["game"].startswith("Not replayed")
    set_look_rate(client, 0.02)
    assert run_scan()["game"].startswith("Played")
    assert client.get("/v1/graph").json()["game"]["rules"]["screened_share"] == 0.02


@pytest.mark.parametrize(("label", "held"), [(None, 32), ("spam", 32), ("ham", 0)])
def test_a_ring_keeps_its_id_and_its_decision_when_its_reviews_are_edited(client, ring_reviews, run_scan, label, held):
    run_scan()
    [ring] = listed(client, "/v1/rings")
    if label:
        client.put(f"/v1/rings/{ring['id']}/label", json={"label": label}).raise_for_status()
    edits = send(client, [row | {"content": "Still good."} for row in HISTORY if row["author_id"].startswith("member")])

    for _ in range(2):
        assert [(found["id"], found["label"]) for found in listed(client, "/v1/rings")] == [(ring["id"], label)]
        assert [row["id"] for row in listed(client, f"/v1/rings/{ring['id']}/reviews")] == [row["id"] for row in edits]
        assert len(queue(client)) == held
        run_scan()


def test_a_decision_between_an_edit_and_the_next_scan_leaves_nothing_undecided(client, ring_reviews, run_scan):
    run_scan()
    path = f"/v1/rings/{listed(client, '/v1/rings')[0]['id']}"
    send(client, [row | {"content": "Still good."} for row in HISTORY if row["author_id"].startswith("member")])

    client.put(f"{path}/label", json={"label": "ham"}).raise_for_status()

    assert (client.get(path).json()["undecided"], queue(client)) == (0, set())
    assert try_member(client)["verdict"] == "ham"


def test_a_rings_removed_reviews_are_not_undecided_and_leave_its_evidence_true(client, ring_reviews, run_scan):
    run_scan()
    [before] = listed(client, "/v1/rings")

    for id_ in ring_reviews[:16]:
        client.put(f"/v1/submissions/{id_}/removal").raise_for_status()

    assert listed(client, "/v1/rings") == [before | {"undecided": 16}]
