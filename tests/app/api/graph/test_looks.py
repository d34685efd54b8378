import pytest

from chaffwall.services.graph import scan_queue, status
from tests.app.api.graph.calls import offered, queue, send, set_look_rate
from tests.shop import honest_shop, records, review, steady_product
from tests.support import sqlite_only

pytestmark = pytest.mark.usefixtures("without_games")
SHOP = records(honest_shop(500, 100, 40, days=400), "shop")


def test_a_scan_offers_its_budget_once_and_the_weights_choose(client, run_scan, monkeypatch):
    set_look_rate(client, 0.02)
    send(client, SHOP)
    monkeypatch.setattr(status, "weights_of", lambda *_: {"gang": 1.0})
    assert run_scan()["offered"] == 10
    first = offered(client)
    for row in first.values():
        assert row["standing"] == "ham"
        assert row["reasons"][0]["text"].startswith("Worth a look: it is among the 2% of reviews")
    for id_ in list(first)[:4]:
        client.put(f"/v1/submissions/{id_}/label", json={"label": "ham"}).raise_for_status()
    assert (run_scan()["offered"], len(offered(client))) == (0, 6)

    monkeypatch.setattr(status, "weights_of", lambda *_: {"meetings": 1.0})
    new = run_scan()["offered"]
    assert (new > 5, len(offered(client).keys() - first.keys()), len(offered(client))) == (True, new, 10)
    monkeypatch.setattr(status, "weights_of", lambda *_: {"gang": 1.0})
    assert run_scan()["offered"] == 0

    set_look_rate(client, 0)
    run_scan()
    assert offered(client) == {}


@sqlite_only
def test_only_so_many_wait_at_once_and_the_rest_follow(client, run_scan, monkeypatch):
    monkeypatch.setattr(scan_queue, "MOST_WAITING", 6)
    set_look_rate(client, 0.02)
    send(client, SHOP)
    assert run_scan()["offered"] == 6
    for id_ in offered(client):
        client.put(f"/v1/submissions/{id_}/label", json={"label": "ham"}).raise_for_status()
    assert run_scan()["offered"] == 4


@pytest.mark.parametrize(("count", "gap", "stars"), [(6, 3, 1.0), (8, 4, 5.0)])
def test_a_slow_attack_is_offered_on_a_shop_too_small_for_any_budget(client, run_scan, count, gap, stars):
    slow = records([review(f"new-{n}", "lamp", 399 - gap * n, stars) for n in reversed(range(count))], "slow")
    ids = {row["id"] for row in send(client, SHOP[:100] + records(steady_product(1 / 30, until=370)) + slow)[-count:]}
    run_scan()
    assert (queue(client), ids <= offered(client).keys()) == (set(), True)
    product = client.get("/v1/products/lamp").json()
    assert product["rating"] == product["rating_with_suspects"] != product["rating_without_suspects"]


@sqlite_only
def test_slow_attacks_that_have_been_decided_make_way_for_the_next(client, run_scan, monkeypatch):
    monkeypatch.setattr(scan_queue, "MOST_WAITING_WITH_CAUSE", 5)
    slow = records([review(f"new-{n}", "lamp", 399 - 4 * n, 1.0) for n in reversed(range(8))], "slow")
    set_look_rate(client, 0.001)
    send(client, SHOP[:100] + records(steady_product(1 / 30, until=360)) + slow)

    assert (run_scan()["offered"], run_scan()["offered"]) == (5, 0)
    for id_ in offered(client):
        client.put(f"/v1/submissions/{id_}/label", json={"label": "ham"}).raise_for_status()
    assert run_scan()["offered"] == 3


@sqlite_only
def test_a_review_that_gives_itself_away_is_held_and_a_comment_is_not(client):
    text = "Got a $20 gift card for a five star review."
    verdict = client.post("/v1/reviews", json={"content": text, "rating": 5}).json()
    assert (verdict["verdict"] != "ham", verdict["reasons"][0]["signal"]) == (True, "admission")
    assert "admission" not in client.post("/v1/comments", json={"content": text}).text
