import pytest

from chaffwall.services.operations import privacy
from tests.app.api.graph.calls import everything, listed, offered, queue, send, set_look_rate
from tests.shop import honest_shop, records, review

pytestmark = pytest.mark.usefixtures("without_games")
SHOP = records(honest_shop(150, 80, 20, days=400), "shop")
SHARED = {
    "ip": lambda n: "203.0.113.7",
    "device_id": lambda n: "one-phone",
    "author_email": lambda n: f"ann.lee+{n}@mail.example",
}


def by_three(products, *fields):
    return [
        row | {field: SHARED[field](n) for field in fields}
        for n in range(3)
        for row in records(
            [review(f"ann-{n}", f"product-{p}", 400.3 + p / 50 + n / 500) for p in products(n)], f"a{n}-"
        )
    ]


@pytest.mark.parametrize("field", SHARED)
def test_three_accounts_with_one_thing_in_common_are_held_even_after_addresses_are_blanked(
    client, db, settings, run_scan, field
):
    fakes = send(client, SHOP + by_three(lambda _: range(5), field))[-15:]
    privacy.blank_old_addresses(db, settings.model_copy(update={"address_days": -1}))
    assert {client.get(f"/v1/submissions/{fakes[0]['id']}").json()[name] for name in ("ip", "author_email")} == {None}
    run_scan()
    assert queue(client) == {row["id"] for row in fakes}
    [group] = listed(client, "/v1/rings")
    assert (group["kind"], group["evidence"][1].startswith("They share")) == ("ties", True)
    assert client.put(f"/v1/rings/{group['id']}/label", json={"label": "spam"}).json()["labelled"] == 15
    assert listed(client, "/v1/decisions")[0]["kind"] == "ties"


def test_marking_one_account_as_fake_brings_the_others_to_notice_until_it_is_undone(client, run_scan):
    set_look_rate(client, 0.001)
    theirs = send(client, SHOP + by_three(lambda n: [n], *SHARED))[-3:]
    run_scan()
    before = everything(client)
    assert (queue(client), offered(client)) == (set(), {})
    [tie, _] = client.get("/v1/accounts/ann-0").json()["ties"]
    assert tie == {
        "author_id": "ann-1",
        "shares": ["device", "mailbox", "network", "stem"],
        "people": 3,
        "is_rare": True,
        "is_fake": False,
    }

    client.put("/v1/accounts/ann-0/label", json={"label": "spam"}).raise_for_status()
    for _ in range(2):
        assert set(offered(client)) == {row["id"] for row in theirs[1:]}
        assert "found to be fake" in client.get("/v1/accounts/ann-1").json()["reasons"][0]["text"]
        run_scan()
    client.delete("/v1/accounts/ann-0/label").raise_for_status()
    assert everything(client) == before


def test_an_authors_ties_are_exported_without_the_others_names_and_erased(client, run_scan):
    send(client, by_three(lambda n: [n], "author_email"))
    run_scan()
    export = client.post("/v1/admin/authors/export", json={"author_id": "ann-0"}).raise_for_status()
    assert {"shares": "mailbox", "people": 3} in export.json()["accounts"][0]["ties"]
    assert export.json()["accounts"][0]["mailbox_hashes"] and "ann-1" not in export.text
    client.post("/v1/admin/authors/erase", json={"author_id": "ann-0"}).raise_for_status()
    assert [tie["author_id"] for tie in client.get("/v1/accounts/ann-1").json()["ties"]] == ["ann-2"]


def test_three_guests_on_one_device_are_counted_as_three(client, run_scan):
    rows = by_three(lambda _: range(5), "device_id")
    fakes = send(client, SHOP + [row | {"author_id": None, "author_name": row["author_id"]} for row in rows])

    run_scan()

    assert listed(client, "/v1/rings")[0]["evidence"][0].startswith("3 guests wrote 15 reviews")
    assert "One of 15 reviews by" in client.get(f"/v1/submissions/{fakes[-1]['id']}").text
