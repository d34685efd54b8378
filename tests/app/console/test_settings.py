"""Imports, lists, users and the other settings in Chromium."""

import re

from playwright.sync_api import expect

from chaffwall.services.access import keys, sites, users
from chaffwall.services.moderating import labels, lists
from chaffwall.services.webhooks import endpoints
from tests.app.console.browsing import check, says
from tests.app.console.visiting import PASSWORD, SITE, add_user, submit
from tests.app.services.transfer.conftest import FEEDBACK, stored
from tests.support import ADMIN_KEY, sqlite_only

pytestmark = sqlite_only


def test_an_import_is_previewed_mapped_from_menus_and_undone(page, db, site, run_jobs):
    def press(button):
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        run_jobs()
        expect(page.get_by_text("Waiting for a worker")).to_be_hidden()

    page.goto(f"{SITE}/settings/import")
    page.get_by_label("File").set_input_files({"name": "shop.csv", "mimeType": "text/csv", "buffer": FEEDBACK})
    press("Upload")
    expect(page.get_by_role("alert")).to_contain_text("Choose “Text” in that column's menu")
    expect(page.locator(".columns > li", has_text="Feedback")).to_contain_text("Remark number 0")

    for column, field in (("Feedback", "Text"), ("Score", "Stars"), ("Submitted", "Date"), ("Outcome", "Spam or not")):
        page.get_by_role("combobox", name=column).select_option(label=field)
    press("Import")
    expect(page.locator(".callout.bad")).to_contain_text("Choose the order of dates")
    assert "--" not in page.locator("main").inner_text()

    press("Change how it is read")
    for column, field in (("Feedback", "Text"), ("Score", "Stars"), ("Submitted", "Date"), ("Outcome", "Spam or not")):
        expect(page.get_by_role("combobox", name=column).locator(":checked")).to_have_text(field)
    page.get_by_label("Order of dates").select_option("dmy")
    press("Preview again")
    expect(page.get_by_text("10 would be added")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 740})
    check(page)
    assert stored(db, site) == []
    press("Import")
    assert [(row.kind, row.label) for row in stored(db, site)].count(("review", "ham")) == 9

    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_event("load"):
        page.get_by_role("main").get_by_role("button", name="Undo").click()
    says(page, "10 imported submissions deleted")
    assert stored(db, site) == []


def test_the_list_form_shows_what_would_match_refuses_what_cannot_and_keeps_its_choices(page, db, site):
    submit(db, site, ["Which glue is best?", "Which paint?"], verdict="ham")
    page.goto(f"{SITE}/settings/lists")
    page.get_by_label("Kind").select_option("word")
    page.get_by_label("Value").fill("glue")
    expect(page.locator("#matches")).to_contain_text("1 of the latest 2 submissions, of which 1 is published")
    page.get_by_label("Value").fill("casino*")
    expect(page.locator("#matches")).to_contain_text("There are no wildcards")

    page.get_by_role("combobox", name="List").select_option("allow")
    page.get_by_label("Kind").select_option("domain")
    for domain in ("one.example", "two.example"):
        page.get_by_label("Value").fill(domain)
        page.get_by_role("button", name="Add").click()
        says(page, f"{domain} is on the allow list")

    assert [entry.action for entry in lists.entries(db, site)] == ["allow"] * 2


def test_the_audit_trail_reads_as_sentences_and_every_button_fits_a_phone(page, db, site):
    owner = keys.Caller(site, "admin", "user:ada", every_site=True)
    lists.remove(db, site, lists.add(db, site, "block", "domain", "casino.example", "user:ada").id, "user:ada")
    lists.add(db, site, "block", "domain", f"{'long' * 12}.example", "user:ada")
    keys.revoke(db, owner, keys.issue(db, site, "submit", "user:ada", name="storefront")[0].id)
    keys.issue(db, site, "moderator", "user:ada", name="A key with a rather long name")
    endpoints.ping(
        db, site, endpoints.add(db, site, "https://blog.example/hooks/chaffwall", "user:ada").id
    )  # no worker
    labels.give(db, site, [submit(db, site, ["Hello"])[0].id], "ham", "user:ada")
    sites.change_settings(db, site, {"watch_only": True}, "user:ada")
    page.goto("/console/me")
    page.get_by_label("Current password").fill(PASSWORD)
    page.get_by_label("New password").fill(PASSWORD * 2)
    page.keyboard.press("Enter")
    says(page, "Your password is changed")
    page.set_viewport_size({"width": 360, "height": 740})

    for tab in ("keys", "lists", "webhooks", "audit"):
        page.goto(f"{SITE}/settings/{tab}")
        assert (
            page.locator("td").evaluate_all("cells => Math.max(...cells.map(c => c.getBoundingClientRect().right))")
            <= 360
        )

    assert {
        "Blocked the domain “casino.example”.",
        "Took the domain “casino.example” off the block list.",
        "Revoked the submit key “storefront”.",
        "Marked 1 submission as not spam.",
        "Set watch only to on.",
        "Changed their own password.",
    } <= set(page.locator("td.whole").all_inner_texts())


def test_old_tabs_change_only_what_was_asked_and_pages_stay_on_their_site(page, db, site):
    shop, owner = sites.create(db, "shop", "test"), keys.Caller(site, "admin", "test", every_site=True)
    users.set_role(db, owner, add_user(db, shop, "mo", "moderator").name, "moderator")
    add_user(db, site, "olga", "owner")
    page.goto(f"{SITE}/settings")
    sites.change_settings(db, site, {"watch_only": True}, "test")
    page.get_by_label("Percent of published").fill("5")
    page.get_by_role("button", name="Save").first.click()
    says(page, "Saved")
    assert (sites.settings_of(db, site).watch_only, sites.settings_of(db, site).sample_rate) == (True, 0.05)

    page.goto(f"{SITE}/settings/users")
    users.remove(db, owner, "mo")
    page.locator("summary", has_text="mo").click()
    page.get_by_role("button", name="Make admin").click()
    says(page, "mo no longer works on this site")
    assert "409" in page.faults.pop() + page.faults.pop()
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    page.locator("summary", has_text="olga").click()
    page.get_by_role("button", name="Delete from every site").click()
    assert asked == ["olga is an owner. Delete them from every site, not only from default?"]

    page.goto("/console/sites/shop/")
    page.get_by_role("link", name="ada").click()
    expect(page.locator(".sites summary")).to_have_text("shop")


def test_the_overview_counts_spam_and_gives_no_rate_from_one_rescue(page, db, site):
    rows = submit(db, site, [{"content": f"Note {n}", "honeypot": "x"} for n in range(15)])
    labels.give(db, site, [rows[0].id], "ham", "user:ada")
    page.goto(f"{SITE}/")

    expect(page.locator(".figures > div", has_text="stopped by the filter")).to_contain_text(re.compile(r"Spam\s*14"))
    expect(page.locator(".rates > div").last).to_contain_text(re.compile(r"At least 1\s+Of 15"))
    assert "%" not in page.locator(".rates").inner_text()


def test_the_root_leads_to_a_set_up_that_takes_real_names_and_keeps_the_key(serve, browser):
    with browser.new_context(base_url=serve(CHAFFWALL_JOB_SLOTS="0").url) as context:
        page = context.new_page()
        page.goto("/")
        page.get_by_role("link", name="Make the first admin").click()
        page.wait_for_url("**/set-up")  # a key, unlike a click, does not wait for the page to be shown
        page.get_by_label("Admin key").fill(ADMIN_KEY)
        page.get_by_label("Your password").fill(PASSWORD)
        page.get_by_label("Your name").fill("<Ann>")
        page.keyboard.press("Enter")
        says(page, "A user name is")

        page.get_by_label("Your name").fill("Ann O'Neil")
        page.keyboard.press("Enter")

        expect(page.get_by_role("link", name="ann o'neil")).to_be_visible()
