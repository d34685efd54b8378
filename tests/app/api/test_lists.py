import pytest

from tests.support import chaffwall, sqlite_only

SPAM = "Best online casino, free spins and a big bonus, join now https://spin.example/join"
WRAPPED = (
    "https://red--pills-example.translate.goog/buy?_x_tr_sl=auto&_x_tr_tl=en",
    "https://WWW-red--pills-example.Translate.Goog",
    "https://pills-example.translate.goog/?_x_tr_sl=auto&_x_tr_hp=red--",
    "https://search.example/url?q=https%3A%2F%2Fred--pills-example.translate.goog%2F",
    "https://red--pills-example.cdn.ampproject.org/v/s/red-pills.example/buy",
    "https://cdn.ampproject.org/c/red-pills.example/buy",
    "https://www.bing-amp.com/c/s/red-pills.example/buy",
    "https://www.google.com/amp/red-pills.example/buy",
    "https://translated.turbopages.org/proxy_u/en-ru.ru.1a-2b/https/red-pills.example/buy",
    "https://web.archive.org/web/2024/red-pills.example/buy",
)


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
        ("domain", "https://glue.example/", {"author_url": "glue.example"}, {"author_url": "glue.example.org"}),
        ("network", "203.0.113.0/24", {"ip": "::ffff:203.0.113.9"}, {"ip": "203.0.114.9"}),
        ("network", "2001:db8::/32", {"ip": "2001:db8::1"}, {"ip": "32.1.13.184"}),
        ("word", "cialis", {"content": "CI\u200bАLIS!"}, {"content": "Ask a specialist."}),
        ("word", "coco", {"author_name": "\u0441\u043e\u0441\u043e"}, {"author_name": "Cocoa"}),
        ("word", "wood glue", {"content": "Wood  <b>glue</b>?"}, {"content": "It is wood. Glue wood?"}),
        ("word", "a$$", {"content": "What an A$$."}, {"content": "What a day."}),
        ("word", "18+", {"content": "Only 18+ here"}, {"content": "Bake for 18 minutes."}),
        ("word", "wood glue", {"author_name": "Wood Glue"}, {"author_name": "Ann Wood", "content": "Glue it."}),
        ("word", "easy money", {"content": "Make easy-money now"}, {"content": "Setup was easy, money well spent"}),
        ("word", "easy money", {"content": "EASY 💰 money"}, {"content": "It was easy - money is no issue"}),
        ("word", "easy money", {"content": "easy *money*"}, {"content": "It was easy—money is no issue"}),
        ("word", "easy money", {"title": "Easy money"}, {"title": "Easy", "content": "Money well spent"}),
        ("word", "easy money", {"content": "(easy money)"}, {"content": "It was easy\nMoney is no issue"}),
        ("word", "easy money", {"content": "<li>easy money</li>"}, {"content": "<li>easy</li><li>money</li>"}),
        ("word", "ano", {"content": "Feliz año, ANO"}, {"content": "Feliz año"}),
        ("word", "año", {"content": "Feliz AÑO"}, {"content": "Feliz ano"}),
        ("word", "viagra", {"content": "vïágra"}, {"content": "Via Granada"}),
        ("word", "$1,000 bonus", {"content": "A $1,000 bonus!"}, {"content": "A bonus of $1,000"}),
        ("domain", "pills.live", {"content": "Get it at pills.live/buy"}, {"content": "No pills.Live and learn"}),
        ("domain", "pills.live", {"content": "https://pills%2Elive/"}, {"content": "Write to ann@pills.live"}),
        ("domain", "pills.live", {"author_name": "Prize at pills.live/c7"}, {"author_name": "Ann St. Pills"}),
        (
            "domain",
            "пример.example",
            {"content": "https://xn--e1afmkfd.example"},
            {"content": "https://xn--e1a.example"},
        ),
        ("domain", "xn--e1afmkfd.example", {"content": "https://пример.example"}, {"content": "https://при.example"}),
        (
            "domain",
            "banned.example",
            {"content": "https://search.example/url?q=https%3A%2F%2Fbanned.example%2Foffer"},
            {"content": "https://search.example/url?q=https%3A%2F%2Fdocs.example%2Fbanned.example"},
        ),
        (
            "domain",
            "banned.example",
            {"content": "https://search.example/amp/s/banned.example/offer"},
            {"content": "https://search.example/reviews/banned.example/"},
        ),
        ("network", "::ffff:203.0.113.9", {"ip": "203.0.113.9"}, {"ip": "203.0.113.8"}),
        ("word", "胶水", {"content": "用什么胶水好"}, {"content": "用什么水好"}),
    ],
)
def test_a_block_catches_its_value_and_no_look_alike(client, judge, kind, value, blocked, spared):
    assert add(client, "block", kind, value).status_code == 201

    assert (judge(**blocked)["verdict"], judge(**blocked)["reasons"][0]["signal"]) == ("spam", "list")
    assert judge(**spared)["reasons"][0]["signal"] != "list"


def test_an_allowed_author_passes_until_the_entry_is_removed(client, judge):
    client.post("/v1/comments", json={"content": "Hello", "author_id": "owner@example.org"})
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
def test_a_block_reaches_through_proxies_and_caches_and_spares_their_other_sites(client, judge):
    for domain in ("red-pills.example", "пример.example"):
        add(client, "block", "domain", domain)

    def is_blocked(**record):
        return judge(**record)["reasons"][0]["signal"] == "list"

    for url in WRAPPED:
        for record in ({"content": f"See {url}"}, {"content": f'<a href="{url}">See</a>'}, {"author_url": url}):
            assert is_blocked(**record), record
        assert not is_blocked(content=f"See {url.replace('red', 'bored')}"), url
    assert is_blocked(content="https://0-e1afmkfd-example.translate.goog/?_x_tr_enc=0")
    assert not is_blocked(content="https://red-pills-example.translate.goog")  # that is red.pills.example
    assert not is_blocked(content="https://red--pills-example.translate.goog/?_x_tr_hp=bo")


@sqlite_only
def test_an_allowed_domain_hides_no_other_site_from_the_model(client, judge):
    urls = (
        *WRAPPED,
        "https://www.google.com/url?q=https%3A%2F%2Fred-pills.example",
        "https://good.example https://good.example.red-pills.example/buy",
        "https://good-example.www.bing-amp.com/c/s/good.example/buy",
    )
    before = [judge(content=f"See {url}")["score"] for url in urls]

    for domain in ("translate.goog", "ampproject.org", "google.com", "turbopages.org", "archive.org", "good.example"):
        add(client, "allow", "domain", domain)

    assert [judge(content=f"See {url}")["score"] for url in urls] == before
    assert judge(content="See https://good-example.translate.goog/buy")["score"] == judge(content="See ")["score"]


@sqlite_only
def test_an_entry_that_cannot_do_what_it_says_is_refused_with_the_cause(client):
    client.post("/v1/comments", json={"content": "Hello", "author_name": "lucky7"})
    for action, kind, value, cause in (
        ("block", "network", "300.1.1.1", "give an address"),
        ("block", "domain", "not a domain", "give a domain"),
        ("block", "word", "!!!", "whole words"),
        ("allow", "author", "ann@example.org", "anyone can type"),
        ("block", "author", "Best Casino", "never matches a name"),
        ("block", "author", "lucky7", "never matches a name"),
        ("block", "author", "*@example.org", "no wildcards"),
        ("block", "word", "casino*", "no wildcards"),
        ("block", "word", "viagra, cialis", "several"),
        ("block", "domain", "x@gmail.com", "all of gmail.com"),
        ("block", "domain", "https://www.youtube.com/@casino", "one page, and would cover all of youtube.com"),
    ):
        assert cause in add(client, action, kind, value).json()["detail"], value
    assert client.get("/v1/admin/lists").json()["items"] == []


@sqlite_only
def test_one_accent_on_a_long_word_holds_but_does_not_reject(client, judge):
    add(client, "block", "word", "campana")

    assert judge(content="La campaña empieza hoy")["verdict"] == "hold"


def test_a_preview_shows_what_an_entry_would_have_matched_and_stores_nothing(client):
    texts = ("Which glue is best?", "Which paint?", f"{SPAM} glue")
    honest, _, _ = (client.post("/v1/comments", json={"content": text}).json() for text in texts)

    found = client.post("/v1/admin/lists/preview", json={"action": "block", "kind": "word", "value": "glue"}).json()

    assert (found["count"], found["out_of"], found["published"], found["examples"][0]) == (2, 3, 1, honest["id"])
    assert "2 of the latest 3" in chaffwall("lists", "add", "block", "word", "glue", "--dry-run").stdout
    assert client.get("/v1/admin/lists").json()["items"] == []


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
