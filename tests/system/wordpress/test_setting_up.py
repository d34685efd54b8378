"""From a running server to a working blog, in a browser; then its history, and the way out."""

import pytest
from playwright.sync_api import expect

from tests.support import ADMIN_KEY, sqlite_only
from tests.system.wordpress.blog import PASSWORD, SETTINGS, new_blog
from tests.system.wordpress.chaffwall_site import SPAM, Site, notices

OLD_COMMENTS = """
for ($n = 0; $n < 250; $n++) wp_insert_comment([
    'comment_post_ID' => 1, 'comment_author' => "Old $n", 'comment_content' => "Loaf number $n came out well.",
    'comment_approved' => $n % 5 ? 1 : 'spam', 'comment_date_gmt' => $n ? '2020-01-01 10:00:00' : '0000-00-00 00:00:00',
]);
foreach ([[0, 'comment'], ['trash', 'comment'], [1, 'note'], [1, 'order_note'], [1, 'review']] as [$status, $type])
    wp_insert_comment([
        'comment_post_ID' => 1, 'comment_author' => "A $type", 'comment_approved' => $status, 'comment_type' => $type,
    ]);
"""


@sqlite_only
def test_a_blogger_gets_to_a_held_comment_with_no_terminal(set_up, database, serve, browser, tmp_path):
    site = Site(server := serve(), "default")
    with new_blog(database, set_up.version, akismet=set_up.akismet) as blog, browser.new_context() as admin:
        page = admin.new_page()
        page.goto(f"{server.url}/console/set-up")
        page.get_by_label("Admin key").fill(ADMIN_KEY)
        page.get_by_label("Your name").fill("ada")
        page.get_by_label("Your password").fill(PASSWORD)
        page.get_by_role("button", name="Make the admin").click()
        page.get_by_role("link", name="Get the plugin").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the plugin").click()
        download.value.save_as(plugin := tmp_path / download.value.suggested_filename)
        page.get_by_role("button", name="Make a connection code").click()
        code = page.locator("#code").inner_text()

        admin.add_cookies([{"name": c.name, "value": c.value, "url": blog.url} for c in blog.admin.cookies.jar])
        page.goto(f"{blog.url}/wp-admin/plugin-install.php?tab=upload")
        page.locator("#pluginzip").set_input_files(plugin)
        page.get_by_role("button", name="Install Now").click()
        page.get_by_role("link", name="Activate Plugin").click()
        page.locator(".notice").get_by_role("link", name="Chaffwall settings").click()
        page.get_by_label("Connection code").fill(code)
        page.get_by_role("button", name="Connect", exact=True).click()
        expect(page.locator(".notice-success")).to_contain_text("Connected")
        page.get_by_role("button", name="Send existing comments").click()
        expect(page.locator("#chaffwall-history")).to_have_text("Done. Comments sent: 1. New to Chaffwall: 1.")

        with browser.new_context(java_script_enabled=False) as reader:
            form = reader.new_page()
            form.goto(f"{blog.url}/?p=1")
            form.locator("#comment").fill("I browse without scripts. Does the dough freeze well?")
            form.locator("#author").fill("Noor")
            form.locator("#email").fill("noor@example.org")
            with form.expect_navigation():
                form.locator("#email").press("Enter")

        page.goto(f"{blog.url}/wp-admin/edit-comments.php?comment_status=moderated")
        expect(page.locator("#comment-2 .column-chaffwall")).to_contain_text("HeldIt came without the form's token")
        page.locator("#comment-2").get_by_role("link", name="Open in Chaffwall").click()
        page.get_by_role("button", name="Not spam").click()
        expect(page.get_by_role("status")).to_contain_text("not spam")
        site.delivered()
        assert blog.folder_of(2) == "approved"
        assert "Arrive at once" in blog.page(SETTINGS).html


@pytest.mark.parametrize("set_up", ["6.1", "newest+akismet"], indirect=True)
def test_history_resumes_adds_nothing_twice_and_is_one_import(blog, site):
    blog.php(OLD_COMMENTS)
    blog.comment(SPAM, "Judged")

    def step():
        address = blog.page(SETTINGS).css_first("progress").attributes["data-step"]
        return blog.admin.post(address).json()["text"]

    blog.press_setting("history")
    assert step() == "Sent 100 of 253."
    with blog.outage():
        assert step().startswith("Sent 100 of 253. This blog cannot reach")
    blog.run_cron()  # the page has been closed

    assert "Comments sent: 253. New to Chaffwall: 252." in blog.page(SETTINGS).html
    labels = {row["author_name"]: row["label"] for row in site.all()}
    assert (len(labels), labels["Old 0"], labels["Old 1"], labels["Judged"]) == (253, "spam", "ham", None)
    [decision] = site.get("/v1/decisions")["items"]
    assert decision["text"] == f"Imported 252 rows from {blog.url}."

    blog.press_setting("history")
    blog.run_cron()
    assert "Comments sent: 253. New to Chaffwall: 0." in blog.page(SETTINGS).html

    site.decide("Old 1", "PUT", "label", "spam")
    blog.php("wp_set_current_user(1); wp_spam_comment(4);")
    assert (blog.folder_of(3), site.stored("Old 2")["label"], len(site.all())) == ("spam", "spam", 253)


@pytest.mark.parametrize("version", ["6.1", "newest"])
def test_deleting_the_plugin_leaves_nothing_and_installing_it_again_doubles_nothing(version, database, server):
    site = Site(server)
    with new_blog(database, version, akismet=False) as blog:
        site.connect(blog)
        comment = blog.comment("The crumb was open and even.", "Kept")
        blog.php("register_new_user('marta', 'marta@example.org');")
        for action in ("deactivate", "delete"):
            link = blog.page("/wp-admin/plugins.php").css_first(f"[data-plugin^=chaffwall] .{action} a")
            page = blog.page(f"/wp-admin/{link.attributes['href']}")
        confirmation = page.css_first("form:has([name=verify-delete])")
        data = {field.attributes["name"]: field.attributes["value"] for field in confirmation.css("input[name]")}
        blog.admin.post(confirmation.attributes["action"], data=data)

        left = blog.php(
            'global $wpdb; return $wpdb->get_col("SELECT name FROM (SELECT option_name name FROM wp_options'
            " UNION SELECT meta_key FROM wp_commentmeta UNION SELECT meta_key FROM wp_usermeta"
            " UNION SELECT option_value FROM wp_options WHERE option_name = 'cron') t WHERE name LIKE '%chaffwall%'\");"
        )
        assert (left, blog.folder_of(comment), site.get("/v1/admin/webhooks")["items"]) == ([], "approved", [])
        assert "Chaffwall" not in notices(blog.page("/wp-admin/edit-comments.php"))

        site.connect(blog)
        blog.press_setting("history")
        blog.run_cron()
        blog.press("spam", comment)
        assert site.stored("Kept")["label"] == "spam"
