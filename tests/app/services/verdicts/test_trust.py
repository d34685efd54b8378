"""What an approval and a trusted author let through, and what they do not."""

import pytest

from chaffwall.services.decisions import history, reopening
from chaffwall.services.moderating import labels
from tests.app.console.visiting import submit
from tests.support import sqlite_only

PRAISE = "Great post, thanks!"
PITCHY = "Win free money at our club's casino night, claim your bonus today"
ANN = {
    "author_name": "Ann",
    "author_email": "ann@example.org",
    "ip": "203.0.113.5",
    "author_url": "https://ann.example",
}


@pytest.fixture
def post(client):
    return lambda content, **fields: client.post("/v1/comments", json={"content": content, **fields}).json()


def is_trusted(verdict):
    return verdict["verdict"] == "ham" and verdict["reasons"][0]["text"] == "A moderator trusts this author."


def test_one_step_publishes_and_trusts_a_guest_who_is_known_by_more_than_an_address(client, post):
    first = post(f"{PITCHY} https://club.example/night", **ANN, device_id="d1")
    impostor = ANN | {"ip": "198.51.100.9"}
    post(f"{PITCHY} https://spin.example", **impostor)

    assert client.put(f"/v1/submissions/{first['id']}/trust").json()["folder"] == "published"

    assert is_trusted(post(f"{PITCHY}!", **ANN))
    assert is_trusted(post(f"{PITCHY}, again https://club.example/night", **impostor, device_id="d1"))
    assert not is_trusted(post(f"{PITCHY}, dear friends", **impostor))
    for link in (
        {"content": "See https://spin.example"},
        {"author_url": "spin.example"},
        {"author_name": "spin.example"},
    ):
        assert not is_trusted(post(**{"content": PITCHY} | ANN | link))
    client.delete(f"/v1/decisions/{client.get('/v1/decisions').json()['items'][0]['id']}")
    assert not is_trusted(post(f"{PITCHY}, once more", **ANN))


@sqlite_only
@pytest.mark.parametrize("author", [ANN, {"author_id": "ann"}])
def test_an_account_marked_as_real_passes_but_cannot_flood(client, post, author):
    account = client.get(f"/v1/submissions/{post(PITCHY, **author)['id']}").json()["account"]
    client.put(f"/v1/accounts/{account}/label", json={"label": "ham"})

    verdicts = [post(f"{PITCHY} {n}", **author) for n in range(8)]

    assert is_trusted(verdicts[0])
    assert verdicts[-1]["verdict"] != "ham"


@sqlite_only
def test_typing_a_trusted_guests_address_does_not_put_a_review_beyond_scans(client, db, site, post):
    client.put(f"/v1/submissions/{post(PRAISE, **ANN)['id']}/trust")
    review = {"content": "The kettle boils quickly.", "rating": 5, "author_email": ANN["author_email"]}

    own, impostors = submit(db, site, [review | {"ip": ANN["ip"]}, review | {"ip": "198.51.100.9", "target_id": "2"}])

    assert (reopening.may_question(own), reopening.may_question(impostors)) == (False, True)


@sqlite_only
def test_trusting_a_selection_does_not_count_its_accounts_as_submissions(client, db, site):
    rows = submit(db, site, [{"content": f"Remark {n}", "author_id": f"u{n}"} for n in range(3)], verdict="hold")

    decided = labels.give(db, site, [row.id for row in rows], "trust", "user:ada")

    said = client.get(f"/v1/decisions/{decided.id}").json()["text"]
    assert said == history.report("trust", decided, entries=3) == "Published a selection and trusted its authors."


@sqlite_only
def test_nobody_is_trusted_by_a_name_alone(client, post):
    assert "nobody to trust" in client.put(f"/v1/submissions/{post('Hi', author_name='Ann')['id']}/trust").text


@sqlite_only
def test_an_approved_text_carries_no_flood_no_blocked_domain_and_no_advertising_name(client, post):
    client.put(f"/v1/submissions/{post(PRAISE, author_name='Ann')['id']}/label", json={"label": "ham"})
    client.post("/v1/admin/lists", json={"action": "block", "kind": "domain", "value": "spin.example"})

    for tag in ("img", "iframe"):
        assert post(f'{PRAISE}<{tag} src="https://spin.example/a">')["verdict"] == "spam"
    assert post(PRAISE, author_name="Best Casino Bonus")["verdict"] != "ham"
    assert post(PRAISE, author_name="Bruno Keller")["verdict"] == "ham"
    flood = [{"content": PRAISE, "author_id": f"bot-{n}", "target_id": str(n)} for n in range(40)]
    verdicts = [
        result["verdict"] for result in client.post("/v1/submissions/batch", json={"items": flood}).json()["results"]
    ]
    assert "ham" not in verdicts[7:]
