import pytest

from tests.support import sqlite_only

NOTICE = "The reading group meets in the library on the first Monday of every month, and everyone is welcome."


@pytest.fixture
def post(client):
    return lambda content, **fields: client.post("/v1/comments", json={"content": content, **fields}).json()


@pytest.fixture
def mark(client):
    return lambda verdict, label: client.put(f"/v1/submissions/{verdict['id']}/label", json={"label": label}).json()


def signals(verdict):
    return {reason["signal"] for reason in verdict["reasons"]}


def test_a_label_counts_at_once_and_undo_restores_what_was_before(client, post, mark):
    first = post(NOTICE, author_id="a")

    def verdict_now():
        return client.post("/v1/comments?dry_run=1", json={"content": NOTICE, "author_id": "b"}).json()["verdict"]

    mark(first, "spam")
    assert verdict_now() == "spam"
    mark(first, "ham")
    assert verdict_now() == "ham"
    assert client.delete(f"/v1/submissions/{first['id']}/label").json()["label"] == "spam"
    assert verdict_now() == "spam"
    assert client.delete(f"/v1/submissions/{first['id']}/label").json()["label"] is None
    assert verdict_now() == "ham"
    log = client.get(f"/v1/submissions/{first['id']}/labels").json()["items"]
    assert [(event["label"], event["undoes"]) for event in log] == [("spam", None), ("ham", None), (None, 2), (None, 1)]


def test_a_repeated_label_takes_one_undo(client, post, mark):
    first = post(NOTICE)
    mark(first, "spam")
    mark(first, "spam")

    assert client.delete(f"/v1/submissions/{first['id']}/label").json()["label"] is None


def test_the_newest_label_on_a_text_wins(post, mark):
    one, two = post(NOTICE, author_id="a"), post(NOTICE, author_id="b")
    mark(two, "spam")
    mark(one, "ham")

    assert post(NOTICE, author_id="c")["verdict"] == "ham"


def test_a_near_copy_of_spam_is_only_held(post, mark):
    mark(post(NOTICE, author_id="a"), "spam")

    copy = post(NOTICE.replace("everyone", "anyone"), author_id="b")

    assert (copy["verdict"], "label" in signals(copy)) == ("hold", True)


@sqlite_only
def test_marking_one_thanks_blocks_only_its_author(post, mark):
    mark(post("Thanks!", author_id="a"), "spam")

    assert post("Thanks!", author_id="b")["verdict"] == "ham"
    assert post("Thanks!", author_id="a", target_id="other")["verdict"] == "spam"


@sqlite_only
def test_marking_a_stars_only_review_says_nothing_of_the_others(client, mark):
    mark(client.post("/v1/reviews", json={"rating": 5, "author_id": "a"}).json(), "spam")

    assert client.post("/v1/reviews", json={"rating": 5, "author_id": "b"}).json()["verdict"] == "ham"


@sqlite_only
def test_ham_with_a_new_link_inherits_nothing(post, mark):
    mark(post(NOTICE), "ham")

    assert "label" in signals(post(NOTICE, author_id="b"))
    assert "label" not in signals(post(f"{NOTICE} https://pills.example/buy", author_id="c"))
    assert "label" not in signals(post(NOTICE, author_id="d", author_url="https://pills.example/buy"))


def test_a_good_record_helps_an_account_but_not_a_typed_address(post, mark):
    for n in range(4):
        mark(post(f"Is step {n} needed?", author_id="regular"), "ham")
        mark(post(f"Is part {n} needed?", author_email="regular@example.org"), "ham")

    assert "author" in signals(post("See https://shop.example", author_id="regular"))
    assert "author" not in signals(post("See https://shop.example", author_email="regular@example.org"))


@sqlite_only
def test_a_bad_record_holds_and_ends_with_its_labels(client, post, mark):
    earlier = [post(f"Is step {n} needed?", author_id="pest") for n in range(3)]
    for verdict in earlier:
        mark(verdict, "spam")
    assert post("Which glue is that?", author_id="pest")["verdict"] == "hold"

    for verdict in earlier:
        client.delete(f"/v1/submissions/{verdict['id']}/label")
    assert post("Which paint is that?", author_id="pest")["verdict"] == "ham"


def test_one_decision_covers_a_campaign_and_can_be_taken_back(client, post):
    honest = post(NOTICE, author_id="club", target_id="home")
    copies = [post(f"{NOTICE} https://site{n}.example", author_id=n, target_id=n) for n in range(5)]
    campaign = client.get(f"/v1/submissions/{copies[0]['id']}").json()["campaign"]

    decision = client.put(f"/v1/campaigns/{campaign}/label", json={"label": "spam"}).json()

    assert decision["labelled"] == 5
    assert copies[-1]["verdict"] != "ham"
    assert client.get(f"/v1/submissions/{honest['id']}").json()["label"] is None
    assert client.delete(f"/v1/decisions/{decision['decision']}").json() == {"withdrawn": 5}
    assert client.get("/v1/submissions?label=any").json()["items"] == []


@sqlite_only
def test_common_phrases_are_no_campaign(post):
    assert {post("Thanks, this worked for me!", author_id=n, target_id=n)["verdict"] for n in range(10)} == {"ham"}


@sqlite_only
def test_posting_too_fast_is_held_but_not_behind_a_proxy_or_without_a_clock(post):
    def last_of(count, **fields):
        return [post(f"Is step {n} needed?", **fields) for n in range(count)][-1]

    assert "pace" in signals(last_of(8, author_id="hasty"))
    assert "pace" in signals(last_of(22, ip="198.51.100.9"))
    assert "pace" not in signals(last_of(22, ip="10.0.0.1"))
    assert "pace" not in signals(last_of(8, author_id="steady", created_at="2026-05-01"))
    assert "pace" not in signals(last_of(8, author_id="abroad", created_at="2026-05-01T00:00+02:00"))


def test_removal_unpublishes_without_teaching(client, post):
    rude = post(NOTICE, external_id="1")

    removed = client.put(f"/v1/submissions/{rude['id']}/removal").json()

    assert (removed["folder"], removed["label"]) == ("removed", None)
    assert post(NOTICE, external_id="1")["verdict"] == "spam"
    assert post(NOTICE, external_id="2")["verdict"] == "ham"
    assert client.delete(f"/v1/submissions/{rude['id']}/removal").json()["folder"] == "published"


def test_deleting_takes_every_version_and_its_labels(client, post, mark):
    mark(post(NOTICE, external_id="1"), "spam")
    edit = post("Changed my mind.", external_id="1")

    assert client.delete(f"/v1/submissions/{edit['id']}").status_code == 204
    assert client.get("/v1/submissions").json()["items"] == []
    assert post(NOTICE)["verdict"] == "ham"


def test_all_of_one_keys_labels_are_revoked_in_one_step(client, post, mark):
    rogue = client.post("/v1/admin/keys", json={"role": "moderator"}).json()
    one, two = post("First?"), post("Second?")
    mark(one, "spam")
    body = {"ids": [one["id"], two["id"]], "label": "ham"}
    client.post("/v1/decisions", json=body, headers={"Authorization": f"Bearer {rogue['key']}"})

    too_early = client.post("/v1/admin/labels/revoke", json={"actor": f"key:{rogue['id']}", "until": "2020-01-01"})
    revoked = client.post("/v1/admin/labels/revoke", json={"actor": f"key:{rogue['id']}"})

    assert (too_early.json(), revoked.json()) == ({"withdrawn": 0}, {"withdrawn": 2})
    assert [item["label"] for item in client.get("/v1/submissions").json()["items"]] == [None, "spam"]


def test_sites_share_nothing(client, post, mark):
    first = post(NOTICE, external_id="1")
    mark(first, "spam")
    client.post("/v1/admin/sites", json={"name": "shop"})
    key = client.post("/v1/admin/keys?site=shop", json={"role": "admin"}).json()
    shop = {"Authorization": f"Bearer {key['key']}"}

    again = client.post("/v1/comments", json={"content": NOTICE, "external_id": "1"}, headers=shop)

    assert (again.status_code, again.json()["verdict"]) == (201, "ham")
    assert client.get(f"/v1/submissions/{first['id']}", headers=shop).status_code == 404
    assert client.get("/v1/submissions?site=default", headers=shop).status_code == 403
    assert client.delete(f"/v1/admin/keys/{key['id']}", headers={"X-Chaffwall-Site": "shop"}).status_code == 204
    assert client.get("/v1/submissions", headers=shop).status_code == 401


@sqlite_only
def test_empty_filters_are_absent_and_json_needs_no_header(client, post):
    path = f"/v1/submissions/{post(NOTICE)['id']}/label"

    assert len(client.get("/v1/submissions?verdict=&limit=&cursor=&target_id=").json()["items"]) == 1
    assert client.put(path, content='{"label": "ham"}').json()["label"] == "ham"
    as_curl_sends = {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.put(path, content='{"label": "spam"}', headers=as_curl_sends).json()["label"] == "spam"


@sqlite_only
@pytest.mark.parametrize(
    ("name", "ip", "is_the_same_person"),
    [("Anonymous", None, False), ("Ann", "198.51.100.5", False), ("Ann", "203.0.113.5", True), ("Ann", None, True)],
)
def test_a_shared_name_does_not_make_strangers_one_spammer(post, mark, name, ip, is_the_same_person):
    mark(post("Thanks!", author_name=name, ip="203.0.113.5", target_id="1"), "spam")

    assert ("label" in signals(post("Thanks!", author_name=name, ip=ip, target_id="2"))) == is_the_same_person


@sqlite_only
def test_approved_words_carry_neither_a_fake_account_nor_an_advertising_name(client, post, mark):
    mark(post(NOTICE, author_id="a"), "ham")
    client.put("/v1/accounts/fake/label", json={"label": "spam"})

    assert post(NOTICE, author_id="fake")["verdict"] == "hold"
    for name in ("pills.example", "Call 555 010 4477", "Buy cheap pills online now"):
        assert "label" not in signals(post(NOTICE, author_name=name))
    assert "label" in signals(post(NOTICE, author_name="María de la Cruz"))


def test_an_edit_does_not_publish_what_a_moderator_removed(client, post, mark):
    first = post(NOTICE, external_id="c", ip="203.0.113.5")
    mark(first, "ham")
    client.put(f"/v1/submissions/{first['id']}/removal")

    assert post(NOTICE, external_id="c", ip="203.0.113.6")["verdict"] == "hold"
    assert post(f"{NOTICE} Do come.", external_id="c")["verdict"] == "hold"


def test_a_decision_larger_than_one_write_is_given_undone_and_revoked_whole(client, post, monkeypatch):
    monkeypatch.setattr("chaffwall.services.decisions.making.SUBJECTS_A_STEP", 2)
    first, *_ = [post(NOTICE, author_id=f"a{n}") for n in range(5)]
    path = f"/v1/campaigns/{first['id']}/label"

    decision = client.put(path, json={"label": "spam"}).json()
    assert decision["labelled"] == 5
    assert client.delete(f"/v1/decisions/{decision['decision']}").json() == {"withdrawn": 5}
    for label in ("spam", "ham"):
        client.put(path, json={"label": label})
    assert client.post("/v1/admin/labels/revoke", json={"actor": "key:environment"}).json() == {"withdrawn": 10}
    assert client.get("/v1/submissions?label=any").json()["items"] == []


def test_a_submit_key_reports_a_mistake_but_overrules_no_moderator(client):
    site = {"Authorization": f"Bearer {client.post('/v1/admin/keys', json={'role': 'submit'}).json()['key']}"}
    id_ = client.post("/v1/comments", json={"content": "Hello"}, headers=site).json()["id"]

    def report(label):
        return client.post(f"/v1/submissions/{id_}/report", json={"label": label}, headers=site)

    assert [report(label).json()["verdict"] for label in ("spam", "spam", "ham")] == ["spam", "spam", "ham"]
    assert "content" not in report("ham").json()
    assert len(client.get("/v1/decisions?kind=report").json()["items"]) == 2
    client.put(f"/v1/submissions/{id_}/label", json={"label": "spam"})
    assert [report(label).status_code for label in ("ham", "spam", "ham")] == [409, 200, 409]


def test_a_label_that_was_taken_back_is_no_dispute_with_a_colleague(client):
    def disputed():
        return [giver["disputed"] for giver in client.get("/v1/admin/labels/givers").json()["items"]]

    label = f"/v1/submissions/{client.post('/v1/comments', json={'content': 'Which flour?'}).json()['id']}/label"
    colleague = client.post("/v1/admin/keys", json={"role": "moderator"}).json()["key"]
    client.put(label, json={"label": "ham"}, headers={"Authorization": f"Bearer {colleague}"})
    client.put(label, json={"label": "spam"})

    client.delete(label)
    assert disputed() == [0]
    client.delete(f"/v1/decisions/{client.get('/v1/decisions').json()['items'][0]['id']}")
    assert disputed() == [1]
