"""Messages and sign-ups, and the settings about links."""

import json

import pytest

from tests.support import chaffwall, sqlite_only

ENQUIRY = {
    "author_name": "Rosa Lindqvist",
    "content": "Order 48213 came with one chair missing. It cost $240. Could you ring me on +44 7700 900412?",
}
PITCH = {"content": "We offer SEO services and can rank your website on page one of Google. Reply for our price list."}
ROBOT = {"author_name": "xKqPzRtWvBnLmG", "content": "jHgTrEwQzXcVbNm"}
ADVERT = "The recipe worked well for me. Order cheap ones online here: https://{}/shop/best-deals"

pytestmark = sqlite_only


def verdict(client, route="comments", **record):
    return client.post(f"/v1/{route}?dry_run=true", json=record).json()


def check(client, call="comment-check", **form):
    key = client.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]
    return client.post(f"/1.1/{call}", data={"api_key": key, "blog": "https://blog.example", **form})


def test_a_message_is_judged_by_whether_it_offers_something(client):
    answers = [client.post("/v1/messages", json=record) for record in (ENQUIRY, PITCH, ROBOT)]

    assert [(answer.status_code, answer.json()["verdict"]) for answer in answers] == [
        (201, "ham"),
        (201, "spam"),
        (201, "spam"),
    ]
    assert len(client.get("/v1/submissions?kind=message").json()["items"]) == 3


@pytest.mark.parametrize(
    ("record", "is_stopped"),
    [
        ({"author_name": "Nkechi O'Brien", "author_email": "nk.obrien84@example.org", "plan": "free trial"}, False),
        ({"author_name": "李娜", "author_email": "839201774@example.org"}, False),
        ({"author_name": "Best Casino Bonus", "author_url": "https://luckyslots777.top/join"}, True),
        ({"author_name": "You won $900, claim it at prizes.example/x1", "author_email": "a@example.org"}, True),
    ],
)
def test_a_sign_up_is_judged_without_a_text(client, record, is_stopped):
    assert verdict(client, "signups", **record)["verdict"] == ("spam" if is_stopped else "ham")


@pytest.mark.parametrize(
    ("comment_type", "kind"), [("contact-form", "message"), ("message", "message"), ("signup", "signup")]
)
def test_akismet_delivers_what_is_held_and_feedback_finds_it(client, comment_type, kind):
    form = {"comment_type": comment_type, "comment_author": "Rosa", "comment_content": "Is it open on Sunday? " * 5_000}

    held = check(client, **form)  # for being longer than the protocol reads
    stopped = check(
        client, comment_type=comment_type, comment_author="xKqPzRtWvBnLmG", comment_content=ROBOT["content"]
    )
    check(client, "submit-spam", **form)

    assert (held.text, held.headers["x-chaffwall-verdict"], stopped.text) == ("false", "hold", "true")
    assert "x-akismet-error" not in held.headers
    stored = client.get("/v1/submissions").json()["items"]
    assert [(item["kind"], item["label"]) for item in stored] == [(kind, None), (kind, "spam")]


def test_files_carry_the_kinds_there_and_back(client, tmp_path):
    file = tmp_path / "form.csv"
    file.write_text(
        "Type;Name;Email;Message\nContact form;Rosa;r@example.org;Is it open?\nSign-Up;Tom;t@example.org;\n"
    )
    chaffwall("import", file, "--map", "kind=Type")

    exported = [json.loads(line) for line in chaffwall("export").stdout.splitlines()]

    assert [(row["kind"], row["author_name"]) for row in exported] == [("message", "Rosa"), ("signup", "Tom")]
    assert (
        json.loads(chaffwall("check", "--kind", "message", "--text", PITCH["content"], "--json").stdout)["verdict"]
        == "spam"
    )


@pytest.mark.parametrize(
    "tell",
    [
        lambda client: client.patch("/v1/admin/settings", json={"addresses": ["https://www.Cheap-Pans.top/about"]}),
        lambda client: client.post("/v1/comments", json={"content": "Nice", "target_id": "https://cheap-pans.top/a"}),
        lambda client: client.post("/v1/comments", json={"content": "Nice", "site_url": "cheap-pans.top"}),
        lambda client: check(client, comment_content="Nice", blog="http://cheap-pans.top"),
        lambda client: check(client, comment_content="Nice", permalink="http://cheap-pans.top/a", comment_post_ID=4),
    ],
)
def test_a_link_to_the_site_itself_is_no_evidence(client, tell):
    def scores(domain):
        return verdict(client, content=ADVERT.format(domain), author_url=f"https://{domain}/buy")

    before, other = scores("shop.cheap-pans.top"), scores("cheap-pots.top")
    assert tell(client).is_success

    after = scores("shop.cheap-pans.top")
    assert before["signals"]["destination"] > 0.5
    assert after["signals"]["destination"] is None
    assert after["score"] < before["score"]
    assert scores("cheap-pots.top")["score"] == other["score"]


def test_a_dry_run_and_a_neighbour_on_a_shared_host_add_no_address(client):
    verdict(client, content="Nice", site_url="https://dry.example")
    client.post("/v1/comments", json={"content": "Nice", "site_url": "https://ines.blogspot.com"})

    assert client.get("/v1/admin/settings").json()["addresses"] == ["ines.blogspot.com"]


def test_a_blog_on_a_platform_does_not_own_its_neighbours(client):
    client.post("/v1/comments", json={"content": "Nice", "target_id": "https://ines.substack.com/p/oak"})

    own, other = (verdict(client, content=ADVERT.format(f"{name}.substack.com")) for name in ("ines", "casinobonus"))

    assert own["signals"]["destination"] is None
    assert other["verdict"] != "ham"


def test_approving_a_message_does_not_publish_its_text(client):
    message = client.post("/v1/messages", json={"content": ADVERT.format("casinobonus.top")}).json()
    client.put(f"/v1/submissions/{message['id']}/label", json={"label": "ham"})

    assert verdict(client, "messages", content=ADVERT.format("casinobonus.top"))["verdict"] == "ham"
    assert verdict(client, content=ADVERT.format("casinobonus.top"))["verdict"] != "ham"


def test_a_newcomers_link_is_held_only_when_the_site_asks_for_it(client):
    linked = {"content": "The grain chart is on https://en.wikipedia.org/wiki/Oak", "author_id": "ines"}
    assert verdict(client, **linked)["verdict"] == "ham"

    client.patch("/v1/admin/settings", json={"hold_first_links": True})

    assert verdict(client, **linked)["verdict"] == "hold"
    assert client.post("/v1/comments", json={"content": "Which glue?", "author_id": "ines"}).json()["verdict"] == "ham"
    assert verdict(client, **linked)["verdict"] == "ham"
    assert verdict(client, **linked | {"author_id": None})["verdict"] == "hold"
