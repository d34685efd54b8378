import pytest

from tests.support import chaffwall, sqlite_only

SPAM = "Best online casino, free spins and a big bonus, join now https://spin.example/join"


@pytest.fixture
def judge(client):
    return lambda **record: client.post("/v1/comments?dry_run=true", json={"content": "Which glue?", **record}).json()


def add(client, action, kind, value):
    return client.post("/v1/admin/lists", json={"action": action, "kind": kind, "value": value})


@sqlite_only
@pytest.mark.parametrize(
    ("kind", "value", "blocked", "spared"),
    [
        ("author", "u1", {"author_id": "u1"}, {"author_id": "u11"}),
        ("author", "pest@example.org", {"author_email": "Pest@Example.org"}, {"author_email": "best@example.org"}),
        (
            "domain",
            "Glue.example",
            {"content": "At https://a.glue.example/"},
            {"content": "At https://myglue.example/"},
        ),
        ("domain", "https://glue.example/x", {"author_url": "glue.example"}, {"author_url": "glue.example.org"}),
        ("network", "203.0.113.0/24", {"ip": "::ffff:203.0.113.9"}, {"ip": "203.0.114.9"}),
        ("network", "2001:db8::/32", {"ip": "2001:db8::1"}, {"ip": "32.1.13.184"}),
        ("word", "cialis", {"content": "CI\u200bАLIS!"}, {"content": "Ask a specialist."}),
        ("word", "wood glue", {"content": "Wood  <b>glue</b>?"}, {"content": "It is wood. Glue wood?"}),
        ("word", "a$$", {"content": "What an A$$."}, {"content": "What a day."}),
        ("word", "18+", {"content": "Only 18+ here"}, {"content": "Bake for 18 minutes."}),
        ("word", "wood glue", {"author_name": "Wood Glue"}, {"author_name": "Ann Wood", "content": "Glue it."}),
        ("word", "胶水", {"content": "用什么胶水好"}, {"content": "用什么水好"}),
    ],
)
def test_a_block_catches_its_value_and_no_look_alike(client, judge, kind, value, blocked, spared):
    assert add(client, "block", kind, value).status_code == 201

    assert (judge(**blocked)["verdict"], judge(**blocked)["reasons"][0]["signal"]) == ("spam", "list")
    assert judge(**spared)["reasons"][0]["signal"] != "list"


def test_an_allowed_author_passes_until_the_entry_is_removed(client, judge):
    entry = add(client, "allow", "author", "owner@example.org").json()

    assert judge(content=SPAM, author_id="owner@example.org")["verdict"] == "ham"
    assert judge(content=SPAM, author_email="owner@example.org")["verdict"] == "spam"
    client.delete(f"/v1/admin/lists/{entry['id']}")
    assert judge(content=SPAM, author_id="owner@example.org")["verdict"] == "spam"


@sqlite_only
def test_an_allowed_domain_is_no_evidence_and_no_excuse(client, judge):
    add(client, "allow", "domain", "cheap-deals.example")

    own_link = judge(content="See https://cheap-deals.example/buy-now")
    assert own_link["score"] == judge(content="See ")["score"]
    assert judge(content=f"{SPAM} https://cheap-deals.example")["verdict"] == "spam"


@sqlite_only
def test_a_bad_value_is_refused(client):
    for kind, value in (("network", "300.1.1.1"), ("domain", "not a domain"), ("word", "!!!")):
        assert "value" in add(client, "block", kind, value).json()["detail"]


@sqlite_only
def test_a_list_changed_on_the_command_line_counts_in_a_running_server(judge):
    assert judge()["verdict"] == "ham"

    chaffwall("lists", "add", "block", "word", "glue")

    assert judge()["verdict"] == "spam"
    assert "glue" in chaffwall("lists", "show").stdout


@sqlite_only
def test_a_filled_honeypot_is_spam_and_staff_are_not(judge):
    assert judge(honeypot="http://a.example")["verdict"] == "spam"
    assert judge(honeypot="")["verdict"] == "ham"
    assert judge(content=SPAM, user_role="editor,customer")["verdict"] == "ham"
    assert judge(content=SPAM, user_role="subscriber")["verdict"] == "spam"
