"""The real plugin, used as a visitor and a moderator would."""

import json
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from standardwebhooks import Webhook

from benchmarks.rig.processes import free_port, wait_until
from tests.support import ADMIN_KEY, Server
from tests.system.wordpress import hidden_fields, wordpress

SETTINGS = "/wp-admin/options-general.php?page=akismet-key-config"
WEBHOOK = "/?rest_route=/chaffwall/v1/webhook"
SPAM = "Best online casino, free spins, join now https://spin.example/join"


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """A server and a blog, whose admin has saved a key in Akismet's form."""
    folder = tmp_path_factory.mktemp("wordpress")
    server = Server(folder / "log", (), {"CHAFFWALL_DATA_DIR": str(folder / "data"), "CHAFFWALL_ADMIN_KEY": ADMIN_KEY})
    try:
        api, url = server.ready().client, f"http://127.0.0.1:{free_port()}"
        key = api.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]
        hook = api.post("/v1/admin/webhooks", json={"url": url + WEBHOOK}).json()
        with wordpress(url, CHAFFWALL_URL=server.url, CHAFFWALL_WEBHOOK_SECRET=hook["secret"]) as blog:
            form = blog.page(SETTINGS).css_first("form:has(input[name=key])")
            blog.admin.post(SETTINGS, data=hidden_fields(form) | {"key": key}).raise_for_status()
            yield SimpleNamespace(api=api, blog=blog, key=key, hook=hook)
            log = blog.folder / "wp-content" / "debug.log"
            assert not log.exists() or "chaffwall.php" not in log.read_text()
    finally:
        server.stop()


@pytest.fixture
def blog(both):
    return both.blog


@pytest.fixture
def api(both):
    return both.api


@pytest.fixture
def delivered(both):
    def states():
        log = both.api.get(f"/v1/admin/webhooks/{both.hook['id']}/deliveries").json()["items"]
        assert not any(entry["error"] for entry in log), log
        return {entry["state"] for entry in log}

    return lambda: wait_until(lambda: "pending" not in states())


@pytest.fixture(scope="module")
def doubted(both):
    """An author whose comments are held whatever the model thinks: the account is marked as fake."""
    fields = {"content": "Hello", "author_email": "doubted@example.org"}
    account = both.api.get(f"/v1/submissions/{both.api.post('/v1/comments', json=fields).json()['id']}").json()[
        "account"
    ]
    both.api.put(f"/v1/accounts/{account}/label", json={"label": "spam"}).raise_for_status()
    return fields["author_email"]


def stored(api, author):
    [row] = [row for row in api.get("/v1/submissions").json()["items"] if row["author_name"] == author]
    return row


def label(api, row, value):
    api.put(f"/v1/submissions/{row['id']}/label", json={"label": value}).raise_for_status()


def test_the_key_is_saved_and_reaches_no_third_party(both, blog):
    blog.comment(SPAM + "/now", "Spins", ak_hp_textarea="x")

    assert blog.php("return get_option('wordpress_api_key');") == both.key
    for address in (SETTINGS, SETTINGS + "&view=stats"):
        assert [frame.attributes["src"] for frame in blog.page(address).css("iframe")] == ["about:blank"]
    assert "frame-src 'self'" in blog.admin.get(SETTINGS).headers["content-security-policy"]


def test_ham_and_spam_land_in_their_folders_and_the_buttons_label_them(blog, api, delivered):
    text = 'It\'s the "second rise" that I missed & now it works. Спасибо!'
    ham, spam = blog.comment(text, "O'Neill", password="hunter2"), blog.comment(SPAM, "Casino bonus")
    assert (blog.folder_of(ham), blog.folder_of(spam)) == ("approved", "spam")
    row = stored(api, "O'Neill")
    assert (row["content"], row["target_id"], row["context"]) == (text, "1", "Hello world!")
    assert "hunter2" not in str(row)

    blog.press("spam", ham)
    blog.press("unspam", spam, "spam")

    assert (stored(api, "O'Neill")["label"], stored(api, "Casino bonus")["label"]) == ("spam", "ham")
    delivered()
    assert (blog.folder_of(ham), blog.folder_of(spam)) == ("spam", "unapproved")  # the echo moves nothing


def test_feedback_finds_its_check_with_only_the_sanitised_text(blog, api):
    text = "It's <span>2 < 3</span> & <a href='https://blog.example/?a&b'>this</a> <script>helped</script>"
    comment = blog.comment(text, "Salt & Rye", url="rye.example")
    blog.php(
        f"wp_set_comment_status({comment}, 'hold');"
        f"foreach (['akismet_as_submitted', 'chaffwall_id'] as $key) delete_comment_meta({comment}, $key);"
    )
    before = len(api.get("/v1/submissions").json()["items"])

    blog.press("spam", comment)

    assert stored(api, "Salt & Rye")["label"] == "spam"
    assert len(api.get("/v1/submissions").json()["items"]) == before


def test_a_rating_makes_a_review_only_on_a_product(blog, api):
    product = blog.php(
        "return wp_insert_post(['post_type' => 'product', 'post_title' => 'Kettle', 'post_status' => 'publish']);"
    )

    blog.comment("It boils fast, but the lid leaks a little.", "Buyer", rating="4", comment_post_ID=product)
    blog.comment("This page has no stars to give at all.", "Pretender", rating="4")

    rows = [stored(api, author) for author in ("Buyer", "Pretender")]
    assert [(row["kind"], row["rating"]) for row in rows] == [("review", 4), ("comment", None)]


def test_a_hold_is_pending_and_approving_it_sends_ham(blog, api, doubted):
    comment = blog.comment("I baked it on Sunday and the crust came out well.", "Waiting", email=doubted)
    assert (blog.folder_of(comment), stored(api, "Waiting")["folder"]) == ("unapproved", "queue")

    blog.press("approve", comment)

    assert stored(api, "Waiting")["label"] == "ham"


def test_a_hold_through_the_rest_api_is_pending_too(blog, doubted):
    fields = {"post": 1, "author_name": "By REST", "author_email": doubted, "content": "Does it freeze well?"}

    assert blog.visitor.post("/?rest_route=/wp/v2/comments", json=fields).json()["status"] == "hold"


def test_a_decision_here_moves_the_comment_there(blog, api, doubted, delivered):
    comment = blog.comment("How long does the starter keep in the fridge?", "Moved", email=doubted)
    row, folders = stored(api, "Moved"), []
    address = f"/v1/submissions/{row['id']}"

    for method, path, body in [
        ("PUT", "label", {"label": "ham"}),
        ("PUT", "label", {"label": "spam"}),
        ("DELETE", "label", None),
        ("PUT", "removal", None),
        ("DELETE", "removal", None),
        ("DELETE", "label", None),
    ]:
        api.request(method, f"{address}/{path}", json=body).raise_for_status()
        delivered()
        folders.append(blog.folder_of(comment))

    assert folders == ["approved", "spam", "approved", "trash", "approved", "unapproved"]
    assert stored(api, "Moved")["label"] is None  # WordPress sent none of it back as feedback


def test_a_decision_on_an_imported_comment_moves_it_only_if_it_is_this_blogs(blog, api, delivered):
    made = blog.php("return get_comment(1)->comment_date_gmt;")
    folders = []
    for kind, created_at in (("reviews", "2001-01-01"), ("comments", made)):
        fields = {"external_id": "1", "target_id": "1", "created_at": created_at, "content": "Hi, this is a comment."}
        label(api, api.post(f"/v1/{kind}", json=fields).json(), "spam")
        delivered()
        folders.append(blog.folder_of(1))

    assert folders == ["approved", "spam"]


def test_the_receiver_takes_only_fresh_signed_messages(both, blog):
    def send(secret, age):
        body, moment = json.dumps({"type": "ping"}), int(time.time()) - age
        signature = Webhook(secret).sign("msg_1", datetime.fromtimestamp(moment, UTC), body)
        headers = {"webhook-id": "msg_1", "webhook-timestamp": str(moment), "webhook-signature": signature}
        return blog.visitor.post(WEBHOOK, content=body, headers=headers).status_code

    assert [send(both.hook["secret"], 0), send(both.hook["secret"], 600), send("whsec_b3RoZXI=", 0)] == [200, 401, 401]


def test_after_an_outage_comments_are_checked_and_feedback_is_sent(blog, api, doubted):
    earlier = blog.comment("Is a Dutch oven needed for this one?", "Earlier")
    blog.php("update_option('outage', 1);")
    held = blog.comment("Would spelt work in place of the rye?", "Unchecked one", email=doubted)
    ham = blog.comment("Thanks, the lower shelf fixed my burnt tops.", "Unchecked two")
    blog.press("spam", earlier)
    assert (blog.folder_of(ham), stored(api, "Earlier")["label"]) == ("unapproved", None)

    blog.php(
        "delete_option('outage'); do_action('akismet_schedule_cron_recheck');"
        f"if (wp_next_scheduled('chaffwall_resend', [{earlier}])) do_action('chaffwall_resend', {earlier});"
    )

    assert (blog.folder_of(held), blog.folder_of(ham)) == ("unapproved", "approved")
    assert (stored(api, "Unchecked one")["folder"], stored(api, "Earlier")["label"]) == ("queue", "spam")
