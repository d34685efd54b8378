"""The one-file plugin beside Akismet's: as it was released, as the command prints it now, and the move away from it."""

import gzip
from contextlib import contextmanager

import pytest

from tests.support import chaffwall
from tests.system.stored_formats import FOLDER
from tests.system.wordpress.blog import VERSIONS, WEBHOOK, hidden_fields, new_blog
from tests.system.wordpress.chaffwall_site import SPAM, Site

SETTINGS = "/wp-admin/options-general.php?page=akismet-key-config"

pytestmark = pytest.mark.parametrize("version", VERSIONS)


@pytest.fixture
def site(server):
    return Site(server)


@contextmanager
def blog_with(plugin, database, version, site):
    """Its admin has saved a key in Akismet's form."""
    with new_blog(database, version, akismet=True, CHAFFWALL_URL=site.url) as blog:
        key = site.api.post("/v1/admin/keys", json={"role": "akismet"}).json()["key"]
        secret = site.api.post("/v1/admin/webhooks", json={"url": blog.url + WEBHOOK}).json()["secret"]
        (blog.folder / "wp-content/mu-plugins/chaffwall.php").write_text(plugin)
        (blog.folder / "wp-content/mu-plugins/secret.php").write_text(
            f"<?php const CHAFFWALL_WEBHOOK_SECRET = '{secret}';"
        )
        form = blog.page(SETTINGS).css_first("form:has(input[name=key]):has([value=enter-key])")
        blog.admin.post(SETTINGS, data=hidden_fields(form) | {"key": key}).raise_for_status()
        assert blog.php("return get_option('wordpress_api_key');") == key
        yield blog
        assert [url for url in blog.log("requests.log") if "akismet.com" in url] == []


def test_the_released_one_keeps_working_and_the_new_one_takes_over(database, version, site):
    released = gzip.decompress((FOLDER / "0.1.0-plugin.php.gz").read_bytes()).decode()
    with blog_with(released, database, version, site) as blog:
        ham, spam = blog.comment("It's the second rise that I missed.", "O'Neill"), blog.comment(SPAM, "Casino")
        held = blog.comment("I baked it on Sunday and it came out well.", "Waiting", email=site.doubted())
        with blog.option("wordpress_api_key", "0123456789ab"):
            unchecked = blog.comment(SPAM + "/now", "Wrong key")
        assert [*map(blog.folder_of, (ham, spam, held, unchecked))] == ["approved", "spam", *["unapproved"] * 2]
        for address in (SETTINGS, SETTINGS + "&view=stats"):
            assert [frame.attributes["src"] for frame in blog.page(address).css("iframe")] == ["about:blank"]
        blog.press("spam", ham)
        assert site.stored("O'Neill")["label"] == "spam"
        site.delivered()

        site.connect(blog)
        site.decide("Waiting", "PUT", "label", "ham")
        blog.press("unspam", spam)
        later = blog.comment("Does it freeze well?", "Later", email=site.doubted())
        blog.press("approve", later)

        assert (blog.folder_of(held), site.stored("Casino")["label"]) == ("approved", "ham")
        assert [each["text"] for each in site.get("/v1/decisions", limit=2)["items"]] == [
            "Marked 1 submission as not spam, on the site itself.",
            "Marked 1 account as fake.",
        ]
        assert len(site.get("/v1/admin/webhooks")["items"]) == 1


def test_the_printed_one_keeps_both_sides_in_step(database, version, site):
    with blog_with(chaffwall("wordpress-plugin").stdout, database, version, site) as blog:
        kettle = blog.php(
            "return wp_insert_post(['post_type' => 'product', 'post_title' => 'K', 'post_status' => 'publish']);"
        )
        held = blog.comment("How long does the starter keep?", "Moved", email=site.doubted())
        review = blog.comment("It boils fast, but the lid leaks.", "Buyer", rating="4", comment_post_ID=kettle)
        site.decide("Moved", "PUT", "label", "ham")
        site.decide("Buyer", "PUT", "label", "spam")
        assert (blog.folder_of(held), blog.folder_of(review), site.stored("Buyer")["rating"]) == ("approved", "spam", 4)

        fields = {"post": 1, "author_name": "By REST", "author_email": site.doubted(), "content": "Does it freeze?"}
        assert blog.visitor.post("/?rest_route=/wp/v2/comments", json=fields).json()["status"] == "hold"

        text = "It's <span>2 < 3</span> & <a href='https://blog.example/?a&b'>this</a> <script>helped</script>"
        old = blog.comment(text, "Salt & Rye", url="rye.example")
        blog.php(  # Akismet's plugin forgets these after 15 days
            f"wp_set_comment_status({old}, 'hold');"
            f"foreach (['akismet_as_submitted', 'chaffwall_id'] as $key) delete_comment_meta({old}, $key);"
        )
        doubted = site.doubted()
        with blog.outage():
            late = [blog.comment("Would spelt work?", "Late", email=doubted), blog.comment("Thanks, it rose.", "Ham")]
            blog.press("spam", old)
            assert [*map(blog.folder_of, late)] == ["unapproved"] * 2
        blog.run_cron("akismet_schedule_cron_recheck")
        blog.php(f"if (wp_next_scheduled('chaffwall_resend', [{old}])) do_action('chaffwall_resend', {old});")

        assert [*map(blog.folder_of, late)] == ["unapproved", "approved"]
        assert site.stored("Salt & Rye")["label"] == "spam"
