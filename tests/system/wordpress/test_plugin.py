"""The plugin, used as a visitor and a moderator would. WooCommerce and form plugins are imitated: see stand-ins.php."""

import json
import time
import xmlrpc.client
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from tests.system.wordpress.blog import SETTINGS, WEBHOOK, hidden_fields
from tests.system.wordpress.chaffwall_site import SPAM, notices

COMMENTS = "/wp-admin/edit-comments.php"
with_akismet = pytest.mark.parametrize("set_up", ["6.1+akismet", "newest+akismet"], indirect=True)


def checks_made(blog):
    return sum(url.endswith(("/v1/comments", "/comment-check")) for url in blog.log("requests.log"))


def both_sides(blog, site, comment, author):
    row = site.stored(author)
    return blog.folder_of(comment), row["folder"], row["label"]


def test_each_comment_is_checked_once_and_lands_in_its_folder(blog, site):
    text, before = 'It\'s the "second rise" that I missed & now it works. Спасибо!', checks_made(blog)

    ham, spam = blog.comment(text, "O'Neill", password="hunter2"), blog.comment(SPAM, "Casino bonus")

    assert (blog.folder_of(ham), blog.folder_of(spam), checks_made(blog) - before) == ("approved", "spam", 2)
    row = site.stored("O'Neill")
    assert (row["content"], row["target_id"], row["context"]) == (text, "1", "Hello world!")
    assert "hunter2" not in str(row)
    assert blog.php(f"return Chaffwall\\Plugin\\record_of_stored(get_comment({ham}))['site_url'];") == blog.url


def test_the_list_shows_a_holds_reason_as_text_and_links_to_the_console(blog, site):
    site.block("word", "turnip")
    held = blog.comment("I baked it on Sunday and the crust came out well.", "Waiting", email=site.doubted())
    blog.php(f"Chaffwall\\Plugin\\remember('comment', {blog.comment('A turnip', 'Marked')}, ['reasons' => ['<b>x']]);")

    row = blog.row(held)
    cell = row.css_first(".column-chaffwall")

    assert cell.text().startswith("HeldA moderator marked this account as fake.")
    link = f"{site.url}/console/sites/{site.name}/submissions/{site.stored('Waiting')['id']}"
    assert cell.css_first("a").attributes["href"] == link
    assert (
        "Akismet"
        not in row.text() + blog.page(f"/wp-admin/comment.php?action=editcomment&c={held}").css_first("#post").text()
    )
    assert any("crust came out well" in mail and "this account as fake" in mail for mail in blog.log("mail.log"))
    assert "<b>x" in blog.row(held + 1, "spam").text()


def test_the_blogs_buttons_and_their_undoing_keep_both_sides_in_step(blog, site):
    comment = blog.comment("Does the dough keep until the next evening?", "Pressed", email=site.doubted())
    steps = [
        ("trash", ("trash", "removed", None)),
        ("untrash", ("unapproved", "queue", None)),
        ("spam", ("spam", "spam", "spam")),
        ("unspam", ("unapproved", "queue", None)),
        ("approve", ("approved", "published", "ham")),
        ("unapprove", ("unapproved", "queue", None)),
    ]
    for button, expected in steps:
        blog.press(button, comment)
        site.delivered()  # its echo must move nothing
        assert both_sides(blog, site, comment, "Pressed") == expected, button


def test_not_spam_corrects_the_filter_and_a_deletion_clears_the_queue(blog, site):
    caught = blog.comment(SPAM + "/today", "Wronged")
    deleted = blog.comment("What size of tin is that?", "Deleted", email=site.doubted())

    blog.press("unspam", caught)
    blog.php(f"wp_delete_comment({deleted}, true);")
    site.delivered()

    assert both_sides(blog, site, caught, "Wronged") == ("unapproved", "published", "ham")
    assert (site.stored("Deleted")["folder"], site.stored("Deleted")["label"]) == ("removed", None)


def test_decisions_in_chaffwall_move_the_comment(blog, site):
    comment = blog.comment("How long does the starter keep in the fridge?", "Moved", email=site.doubted())
    steps = [
        ("PUT label ham", "approved"),
        ("PUT label spam", "spam"),
        ("PUT removal", "trash"),
        ("DELETE removal", "spam"),
        ("DELETE label", "approved"),
        ("DELETE label", "unapproved"),
    ]
    for decision, folder in steps:
        site.decide("Moved", *decision.split())
        assert blog.folder_of(comment) == folder, decision

    assert site.stored("Moved")["label"] is None  # the blog reported none of it back


def test_what_the_blogs_own_rules_hold_waits_in_both_queues(blog, site):
    with blog.option("comment_previously_approved", 1):
        comment = blog.comment("My first loaf came out flat, the second one did not.", "Newcomer")

    assert both_sides(blog, site, comment, "Newcomer") == ("unapproved", "queue", None)
    assert site.stored("Newcomer")["judged"] == "ham"
    site.decide("Newcomer", "PUT", "label", "ham")
    assert blog.folder_of(comment) == "approved"


def test_what_another_plugin_does_is_no_label(blog, site):
    comment = blog.comment("The rye version is the one that we make most.", "Automatic")

    blog.php(f"wp_spam_comment({comment});")
    site.delivered()

    assert both_sides(blog, site, comment, "Automatic") == ("spam", "removed", None)


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_another_plugins_own_status_holds_up_no_later_report(blog, site):
    blog.comment("The second rise took twice as long in my kitchen.", "Unconfirmed")
    later = blog.comment("Would a glass dish do in place of the tin?", "Behind")

    blog.press("spam", later)

    assert both_sides(blog, site, later, "Behind") == ("spam", "spam", "spam")


def test_a_review_is_sent_with_its_rating_and_purchase_and_follows_a_decision(blog, site):
    kettle = blog.php(
        "return wp_insert_post(['post_type' => 'product', 'post_title' => 'Kettle', 'post_status' => 'publish']);"
    )
    text = "It boils fast, but the lid leaks a little."
    review = blog.comment(text, "Buyer", rating="4", comment_post_ID=kettle, email="buyer@example.org")
    blog.comment("The handle gets warm after a second boil.", "Visitor", rating="3", comment_post_ID=kettle)
    blog.comment("This page has no stars to give at all.", "Pretender", rating="4")

    rows = [site.stored(author) for author in ("Buyer", "Visitor", "Pretender")]
    site.decide("Buyer", "PUT", "label", "spam")

    sent = [(row["kind"], row["rating"], row["verified"]) for row in rows]
    assert sent == [("review", 4, True), ("review", 3, False), ("comment", None, None)]
    assert blog.folder_of(review) == "spam"


def test_comments_by_rest_and_pings_are_checked_and_need_no_token(blog, site):
    def by_rest(author, email):
        fields = {"post": 1, "author_name": author, "author_email": email, "content": f"{author}: it's fine frozen?"}
        return blog.visitor.post("/?rest_route=/wp/v2/comments", json=fields).json()["status"]

    source = blog.php(
        "return get_permalink(wp_insert_post(['post_title' => 'Casino', 'post_status' => 'publish', 'post_content' => "
        f"'<p>Best online casino, free spins, join now <a href=\"{blog.url}/?p=1\">casino bonus</a></p>']));"
    )
    pinged = blog.visitor.post(
        "/xmlrpc.php", content=xmlrpc.client.dumps((source, f"{blog.url}/?p=1"), "pingback.ping")
    )

    assert (by_rest("By REST", "rest@example.org"), by_rest("Doubted", site.doubted())) == ("approved", "hold")
    assert site.stored("By REST")["content"] == "By REST: it's fine frozen?"
    assert "registered" in pinged.text
    [ping] = [row for row in site.all() if row["author_url"] == source]
    assert "form" not in {reason["signal"] for reason in ping["reasons"]}
    folder = blog.php("return wp_get_comment_status(get_comments(['type' => 'pingback', 'status' => 'any'])[0]);")
    assert folder == {"spam": "spam", "hold": "unapproved"}[ping["verdict"]]


def test_editors_notes_are_left_alone(set_up, blog, site):
    before = site.all()
    note = f"'comment_post_ID' => 1, 'comment_type' => 'note', 'comment_content' => '{SPAM}', 'user_id' => 1"
    rest = "'comment_author' => 'admin', 'comment_author_email' => '', 'comment_author_url' => ''"

    blog.php(f"wp_set_current_user(1); wp_trash_comment(wp_new_comment([{note}, {rest}]));")
    if set_up.version != "6.1":
        fields = "['post' => 1, 'type' => 'note', 'content' => 'Cut this paragraph', 'status' => 'hold']"
        request = f"$r = new WP_REST_Request('POST', '/wp/v2/comments'); $r->set_body_params({fields});"
        assert blog.php(f"wp_set_current_user(1); {request} return rest_do_request($r)->get_status();") == 201

    assert site.all() == before


def test_registrations_are_checked(blog, site):
    def register(login, email, **fields):
        data = {"user_login": login, "user_email": email, "form_token": blog.token()} | fields
        return blog.visitor.post("/wp-login.php?action=register", data=data)

    def can_sign_in(login):
        return blog.php(
            f"wp_set_password('secret', get_user_by('login', '{login}')->ID);"
            f"return !is_wp_error(wp_authenticate('{login}', 'secret'));"
        )

    site.block("author", "bad@example.org")

    assert "looks like spam" in register("blocked", "bad@example.org").text
    assert register("marta", "marta@example.org").status_code == 302
    assert register("peter", "peter@example.org", form_token="").status_code == 302
    rows = [site.stored(name) for name in ("blocked", "marta", "peter")]
    assert [(row["kind"], row["verdict"]) for row in rows] == [("signup", each) for each in ("spam", "ham", "hold")]
    assert "Doubtful" in blog.page("/wp-admin/users.php?s=peter").css_first("td.column-chaffwall").text()
    assert can_sign_in("peter")
    site.decide("peter", "PUT", "label", "spam")
    assert not can_sign_in("peter")
    site.decide("peter", "DELETE", "label")
    assert can_sign_in("peter")


def test_in_an_outage_nothing_is_published_and_all_catches_up_afterwards(blog, site):
    earlier, doubted = blog.comment("Is a Dutch oven needed for this one?", "Earlier"), site.doubted()
    with blog.outage():
        late = [
            blog.comment("Thanks, the lower shelf fixed my burnt tops.", "Late ham"),
            blog.comment("Would spelt work in place of the rye?", "Late hold", email=doubted),
            blog.comment(SPAM + "/late", "Late spam"),
            blog.comment("I halved the salt and it was still good.", "Late robot", form_token=None),
        ]
        blog.press("spam", earlier)
        blog.run_cron()
        page = blog.page(COMMENTS)
        assert [blog.folder_of(comment) for comment in late] == ["unapproved"] * 4

    assert f"cannot reach the Chaffwall server at {site.url}" in notices(page) and "Waiting now: 4" in notices(page)
    assert "Akismet" not in notices(page)
    assert "Not checked yet" in page.css_first(f"#comment-{late[0]}").text()
    [mail] = [mail for mail in blog.log("mail.log") if "burnt tops" in mail]
    assert "Please moderate" in mail and "cannot reach the Chaffwall server" in mail

    blog.run_cron()

    assert [blog.folder_of(comment) for comment in late] == ["approved", "unapproved", "spam", "unapproved"]
    assert site.stored("Earlier")["label"] == "spam"
    assert "Chaffwall" not in notices(blog.page(COMMENTS))


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_many_long_comments_that_are_marked_at_once_get_past_a_proxy(blog, site):
    blog.php(
        "wp_set_current_user(1); for ($n = 0; $n < 20; $n++) wp_spam_comment(wp_insert_comment(["
        "'comment_post_ID' => 1, 'comment_author' => \"Long $n\", 'comment_content' => str_pad($n, 60000, ' tin')]));"
    )
    blog.run_cron()

    assert [row["label"] for row in site.all() if (row["author_name"] or "").startswith("Long ")] == ["spam"] * 20


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_a_server_that_hangs_keeps_one_visitor_waiting_and_then_no_page(blog):
    token = blog.token()
    with blog.outage(hangs=True):
        comment = blog.comment("Does the oven need to be fully hot first?", "Patient", form_token=token)
        asked = len(blog.log("requests.log"))
        assert blog.token().startswith("offline.") and "timed out" in notices(blog.page(COMMENTS))
        assert not any("127.0.0.1" in url for url in blog.log("requests.log")[asked:])

    assert blog.folder_of(comment) == "unapproved"
    blog.run_cron()
    assert blog.folder_of(comment) == "approved"


def test_with_a_revoked_key_comments_wait_until_a_new_code_is_pasted(blog, site):
    for key in site.get("/v1/admin/keys")["items"]:
        site.api.post(f"/console/sites/{site.name}/settings/keys/{key['id']}/revoke").raise_for_status()

    spam = blog.comment(SPAM + "/again", "Keyless")

    assert blog.folder_of(spam) == "unapproved"
    assert "unknown or was revoked" in notices(blog.page(COMMENTS))
    blog.press_setting("connect", code=site.connection_code())
    assert (blog.folder_of(spam), len(site.get("/v1/admin/webhooks")["items"])) == ("spam", 1)
    site.delivered()


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_a_code_that_does_not_work_names_the_cause_and_changes_nothing(blog, site):
    code = site.connection_code()
    causes = {
        code[:-20]: "not a whole connection code",
        "abcdef012345": "not a whole connection code",
        site.connection_code(server=f"{blog.url}/wp-includes/nothing.css"): "Something other than Chaffwall",
    }
    for pasted, cause in causes.items():
        assert cause in notices(blog.press_setting("connect", code=pasted))
    with blog.outage():
        told = notices(blog.press_setting("connect", code=code))
    assert "cannot reach" in told and "its own machine" in told

    assert blog.folder_of(blog.comment("Still connected, and the loaf is in the oven.", "Unmoved")) == "approved"
    assert "Connected" in notices(blog.press_setting("connect", code=f' "{code[:50]}\r\n{code[50:]}" '))
    site.delivered()


@with_akismet
def test_form_plugins_are_answered_by_chaffwall(blog, site):
    def is_delivered(author, **fields):
        fields = json.dumps({"comment_author": author, **fields})
        return blog.php(f"return test_contact_form(json_decode('{fields}', true));")

    enquiry = "Could you bake forty rolls for Saturday, and what would that cost?"

    assert is_delivered("Customer", comment_content=enquiry)
    assert is_delivered("Doubted customer", comment_content=enquiry + " Thanks.", comment_author_email=site.doubted())
    assert not is_delivered("Jetpack", comment_type="contact_form", contact_form_field_details=SPAM + " casino bonus")
    rows = [site.stored(author) for author in ("Customer", "Doubted customer", "Jetpack")]
    assert [(row["kind"], row["verdict"]) for row in rows] == [("message", each) for each in ("ham", "hold", "spam")]


@with_akismet
def test_akismets_settings_open_and_its_privacy_text_is_gone(blog):
    page = blog.page("/wp-admin/options-general.php?page=akismet-key-config")
    with blog.option("akismet_comment_form_privacy_notice", "display"):
        form = blog.visitor.get("/?p=1").text
    guide = blog.page("/wp-admin/options-privacy.php?tab=policyguide").css_first("#wpbody-content").text()

    assert "critical error" not in page.html and page.css_first("#wpfooter")
    assert {frame.attributes["src"] for frame in page.css("iframe")} <= {"about:blank"}
    assert "akismet" not in form.lower()
    assert "our own Chaffwall server" in guide and "Akismet" not in guide


def test_the_webhook_takes_only_fresh_signed_messages(blog):
    def send(secret, age):
        body, moment = json.dumps({"type": "ping"}), int(time.time()) - age
        signature = Webhook(secret).sign("msg_1", datetime.fromtimestamp(moment, UTC), body)
        headers = {"webhook-id": "msg_1", "webhook-timestamp": str(moment), "webhook-signature": signature}
        return blog.visitor.post(WEBHOOK, content=body, headers=headers).status_code

    secret = blog.php("return get_option('chaffwall_connection')['secret'];")

    assert [send(secret, 0), send(secret, 600), send("whsec_b3RoZXI=", 0)] == [204, 401, 401]


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_the_settings_need_an_administrator_and_a_nonce(blog):
    form = hidden_fields(blog.page(SETTINGS).css_first("form:has(button[value=disconnect])")) | {"button": "disconnect"}

    assert blog.admin.post("/wp-admin/admin-post.php", data=form | {"_wpnonce": "0"}).status_code == 403
    assert blog.admin.post("/wp-admin/admin-ajax.php?action=chaffwall_history").status_code == 403
    blog.php("get_userdata(1)->set_role('editor');")
    as_editor = blog.admin.post("/wp-admin/admin-post.php", data=form).status_code, blog.admin.get(SETTINGS).status_code
    blog.php("get_userdata(1)->set_role('administrator');")

    assert as_editor == (403, 403)
    assert blog.php("return get_option('chaffwall_connection')['key'];") not in blog.page(SETTINGS).html


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_no_made_up_token_passes(blog):
    tokens = ["\0", " ", "0", "false", f"offline.{int(time.time())}.0", blog.token() + "0"]
    comments = [blog.comment(f"It took {n} hours to rise.", "Robot", form_token=each) for n, each in enumerate(tokens)]

    assert {blog.folder_of(comment) for comment in comments} == {"unapproved"}


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_forms_that_lack_the_script_stop_counting_against_readers(blog, site):
    texts = [f"We made it {when} and nothing was left." for when in ("today", "in May", "twice", "at noon", "for Sam")]
    for comment in [blog.comment(text, f"Reader {n}", form_token=None) for n, text in enumerate(texts)]:
        assert blog.folder_of(comment) == "unapproved"
        blog.php(f"wp_set_current_user(1); wp_set_comment_status({comment}, 'approve');")

    trusted = blog.comment("Can it prove overnight in the fridge?", "Without", form_token=None)
    blog.comment("Our theme has been mended, so here is a token.", "With")
    held = blog.comment("Can it prove on the counter instead?", "Without again", form_token=None)

    assert (blog.folder_of(trusted), blog.folder_of(held)) == ("approved", "unapproved")


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_a_decision_on_a_trashed_posts_comment_holds_when_the_post_is_back(blog, site):
    post = blog.php("return wp_insert_post(['post_title' => 'Buns', 'post_status' => 'publish']);")
    comment = blog.comment("These were gone within the hour.", "Hidden", comment_post_ID=post)
    blog.php(f"wp_trash_post({post});")

    site.decide("Hidden", "PUT", "label", "spam")
    blog.php(f"wp_untrash_post({post});")

    assert blog.folder_of(comment) == "spam"


@pytest.mark.parametrize("set_up", ["newest"], indirect=True)
def test_wordpresss_privacy_tools_reach_the_reasons(blog, site):
    email = site.doubted()
    comment = blog.comment("Is the oven meant to be this hot?", "Private", email=email)

    def run(tool):
        return blog.php(
            f"return apply_filters('wp_privacy_personal_data_{tool}', [])['chaffwall']['callback']('{email}');"
        )

    assert "marked this account as fake" in str(run("exporters"))
    assert run("erasers")["items_removed"]
    assert "fake" not in blog.row(comment).text()


def test_where_the_server_cannot_reach_the_blog_decisions_arrive_by_polling(blog, site):
    first = blog.comment("Which flour did you use for the photos?", "Polled", email=site.doubted())
    second = blog.comment("And which tin did you use for them?", "Listed", email=site.doubted())
    with blog.option("test_unreachable", 1):
        site.decide("Polled", "PUT", "label", "ham")
        assert blog.folder_of(first) == "unapproved"
        blog.run_cron()
        assert blog.folder_of(first) == "approved"

        site.api.put(f"/v1/submissions/{site.stored('Listed')['id']}/label", json={"label": "spam"})
        assert blog.row(second) is None  # opening the list fetches them too
    blog.press_setting("test")  # drops the messages that would be tried again
    site.delivered()
