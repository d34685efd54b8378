from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from chaffwall.store import decisions
from tests.app.api.graph.calls import everything, listed, queue, send, set_look_rate
from tests.shop import honest_shop, records, review, steady_product

pytestmark = pytest.mark.usefixtures("without_games")
SHOP = records(honest_shop(200, 80, 20, days=400), "shop")


def lamp(a_day):
    rows = sorted(records(steady_product(a_day, "lamps/1"), "lamp"), key=lambda row: row["created_at"])
    return [rows[0] | {"context": "Lámpara de latón\nIn stock"}, *rows[1:]]


def bomb(count, **fields):
    return [
        row | fields
        for row in records((review(f"new-{n}", "lamps/1", 400.2 + n / 1200, 1.0) for n in range(count)), "b")
    ]


def test_a_bomb_on_a_product_that_sells_is_one_group_which_one_step_rejects_or_restores(client, db, site, run_scan):
    set_look_rate(client, 0)
    send(client, SHOP + lamp(2))
    honest = client.get("/v1/products/lamps/1").json()["rating"]
    fakes = send(client, bomb(40))
    assert [row["verdict"] for row in fakes] == ["ham"] * 4 + ["hold"] * 36
    assert client.get("/v1/products/lamps/1").json()["rating"] < honest

    result = run_scan()
    assert (result["bursts"], result["rings"], result["reopened"]) == (1, 0, 4)
    assert queue(client) == {row["id"] for row in fakes}
    first = listed(client, "/v1/products")[0]
    assert (first["title"], first["reviews"], first["suspect_reviews"]) == ("Lámpara de latón", 100, 40)
    assert first["rating"] == first["rating_without_suspects"] == honest > first["rating_with_suspects"] + 1
    assert first["moved"] == pytest.approx(first["rating_with_suspects"] - honest)

    [burst] = listed(client, "/v1/bursts", target_id="lamps/1")
    assert (burst["kind"], burst["reviews"], listed(client, "/v1/rings")) == ("burst", 40, [])
    assert burst["evidence"][1].startswith(
        "Burst of 40 negative reviews within an hour on a product that usually gets about 2"
    )
    before, path = everything(client), f"/v1/bursts/{burst['id']}"
    decision = client.put(f"{path}/label", json={"label": "spam"}).json()
    assert db.ask(decisions.get, site.id, decision["decision"]).kind == "burst"
    product = client.get("/v1/products/lamps/1").json()
    assert (product["rating"], product["suspect_reviews"], product["rejected_reviews"], product["moved"]) == (
        honest,
        0,
        40,
        0,
    )
    run_scan()
    assert client.get(path).json()["label"] == "spam"
    assert client.delete(f"{path}/label").json() == {"withdrawn": 40}
    assert everything(client) == before


@pytest.mark.parametrize(("label", "verdict"), [(None, "hold"), ("spam", "hold"), ("ham", "ham")])
def test_an_edit_does_not_take_a_review_out_of_its_burst(client, run_scan, label, verdict):
    rows = bomb(20)
    first = send(client, SHOP + lamp(2) + rows)[-20]
    run_scan()
    send(client, records((review(f"later-{n}", "lamps/1", 403 + n, 5.0) for n in range(30)), "later"))
    if label:
        client.put(f"/v1/submissions/{first['id']}/label", json={"label": label}).raise_for_status()
    for text in ("The shade came dented, and the switch sticks.", "On second thought it is the cord that frays."):
        assert send(client, [rows[0] | {"content": text}])[0]["verdict"] == verdict


def test_a_bomb_by_guests_with_names_only_is_held_whole(client, run_scan):
    guests = [row | {"author_id": None, "author_name": f"Guest {n}"} for n, row in enumerate(bomb(20))]
    fakes = send(client, SHOP + lamp(0.05) + guests)[-20:]
    run_scan()
    assert queue(client) == {row["id"] for row in fakes}
    assert listed(client, "/v1/products")[0]["target_id"] == "lamps/1"
    assert listed(client, "/v1/bursts")[0]["evidence"][0].startswith(
        "20 guests wrote 20 reviews of Lámpara de latón on"
    )


def test_what_was_held_as_it_arrived_is_published_when_hindsight_shows_a_crowd(client, run_scan):
    stars = [5.0] * 7 + [4.0, 3.0, 5.0, 2.0, 5.0, 4.0, 5.0, 3.0, 5.0, 1.0] * 3
    rush = records((review(f"new-{n}", "lamps/1", 400.2 + n / 1200, star) for n, star in enumerate(stars)), "mail")
    rush[6]["content"] = "I work for the company that makes these."
    held = [row["id"] for row in send(client, SHOP + lamp(0.05) + rush) if row["verdict"] == "hold"]
    assert len(held) > 1
    assert run_scan()["released"] == len(held) - 1
    assert [client.get(f"/v1/submissions/{id_}").json()["external_id"] for id_ in queue(client)] == ["mail6"]
    released = client.get(f"/v1/submissions/{held[0]}").json()
    assert (released["standing"], released["score"] < 0.5, released["reasons"][0]["signal"]) == ("ham", True, "cleared")


def test_a_scan_leaves_the_verified_buyers_in_a_burst_published(client, run_scan):
    rows = [row | {"verified": n % 5 == 0} for n, row in enumerate(bomb(30))]
    fakes = send(client, SHOP + lamp(0.05) + rows)[-30:]
    run_scan()
    assert queue(client) == {row["id"] for n, row in enumerate(fakes) if n % 5}


def test_a_product_is_found_by_words_of_its_name_or_by_its_id(client, run_scan):
    send(client, SHOP + lamp(0.05))
    assert [product["title"] for product in listed(client, "/v1/products", q="lamps/1")] == ["Lámpara de latón"]
    run_scan()
    assert [product["target_id"] for product in listed(client, "/v1/products", q="LATON lampara")] == ["lamps/1"]
    assert listed(client, "/v1/products", q="%") == []
    first = client.get("/v1/products?limit=1").json()
    assert len(listed(client, "/v1/products", cursor=first["next_cursor"])) == 20
    assert client.get("/v1/products/none").status_code == 404


def test_a_cleared_burst_stays_cleared_when_its_reviews_are_edited(client, run_scan):
    send(client, SHOP + lamp(0.05) + bomb(20))
    run_scan()
    [burst] = listed(client, "/v1/bursts")
    client.put(f"/v1/bursts/{burst['id']}/label", json={"label": "ham"}).raise_for_status()
    send(client, records((review(f"later-{n}", "lamps/1", 410 + 9 * n) for n in range(5)), "later"))

    send(client, bomb(20, content="It flickers."))
    run_scan()

    assert ([found["id"] for found in listed(client, "/v1/bursts")], queue(client)) == ([burst["id"]], set())


def test_old_reviews_that_are_edited_together_without_their_dates_are_no_burst(client, run_scan):
    old = records((review(f"buyer-{n}-of-lamp", "lamps/1", 12 * n, 5.0 - (n % 5 == 0)) for n in range(30)), "old")
    send(client, SHOP + old)

    send(client, [row | {"created_at": None, "context": "Brass lamp"} for row in old[10:]])

    assert (run_scan()["bursts"], queue(client)) == (0, set())


@pytest.mark.parametrize("zone", ["Europe/London", "America/New_York", "Asia/Kolkata"])
def test_dates_that_come_as_the_shops_own_midnight_make_no_bursts_and_hide_none(client, run_scan, zone):
    def at_midnight(rows):
        days = (datetime.fromisoformat(row["created_at"][:10]).replace(tzinfo=ZoneInfo(zone)) for row in rows)
        return [row | {"created_at": day.isoformat()} for row, day in zip(rows, days, strict=True)]

    honest = records(steady_product(6, "lamps/1", 430) + steady_product(6, "lamps/1", 460), "lamp")  # into summer time
    honest.sort(key=lambda row: row["created_at"])
    honest = [row | {"author_id": row["external_id"]} for row in honest]
    assert {row["verdict"] for row in send(client, at_midnight(honest))} == {"ham"}
    assert run_scan()["bursts"] == 0

    attack = records((review(f"new-{n}", "lamps/1", 461, 1.0) for n in range(30)), "b")
    fakes = send(client, at_midnight(attack))
    run_scan()
    assert queue(client) == {row["id"] for row in fakes}
