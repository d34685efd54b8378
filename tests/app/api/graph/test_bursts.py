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
