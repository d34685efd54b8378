"""Deciding, overruling and undoing in Chromium, as moderators would."""

import re

import pytest
from playwright.sync_api import expect

from chaffwall.services.moderating import labels, submissions
from tests.app.console.browsing import check, cut_off, labels_of, says
from tests.app.console.visiting import CAMPAIGN, SITE, add_user, copies, submit
from tests.support import sqlite_only

pytestmark = sqlite_only

REMARK = "The second level was my favourite, although the jump after the bridge took me about twenty tries."


@pytest.fixture
def bob(page, db, site, open_console):
    add_user(db, site, "bob", "moderator")
    return open_console(page.server, "bob")


def test_overruling_a_campaign_from_an_older_page_covers_all_of_it(page, bob, db, site):
    submit(db, site, ["Another remark"], verdict="hold")
    rows = submit(db, site, copies(200), verdict="hold")
    for each in (page, bob):
        each.goto(f"{SITE}/queue")
    page.keyboard.press("h")
    says(page, "Marked 200 submissions as not spam")

    bob.keyboard.press("s")
    says(bob, "ada has marked it as not spam since you loaded it. Decide again to overrule")
    bob.keyboard.press("s")

    says(bob, "Marked 200 submissions as spam")
    assert labels_of(db, site, rows) == ["spam"] * 200
    expect(bob.locator(".entry:visible")).to_contain_text("Another remark")


def test_a_copied_reader_is_shown_apart_and_a_campaign_is_corrected_on_its_page(page, db, site):
    flood = [copy | {"content": f"{REMARK} https://tile-match.example"} for copy in copies(6)]
    [hers] = submit(
        db, site, [{"content": REMARK, "author_name": "Ines", "author_url": "https://ines.example"}], verdict="ham"
    )
    rows = submit(db, site, flood, verdict="hold")
    page.goto(f"{SITE}/queue")
    expect(page.locator(".entry")).to_contain_text(re.compile(r"Campaign of 6 copies.*Left out: Ines", re.DOTALL))
    page.keyboard.press("s")
    says(page, "Marked 6 submissions as spam. Left out 1")

    page.goto(f"{SITE}/campaigns/{hers.id}")
    check(page)
    expect(page.locator(".entry").first).to_contain_text("It lacks the others' link")
    page.get_by_label("A note on your decision").fill("They were our own testers")
    page.get_by_role("button", name="Publish all").click()

    says(page, "Marked 6 submissions as not spam")
    expect(page.locator(".decisions li").first).to_contain_text("They were our own testers")
    assert labels_of(db, site, [hers, *rows]) == [None, *["ham"] * 6]


def test_the_published_copies_of_one_that_is_held_are_offered(page, db, site):
    rows = submit(db, site, copies(2), verdict="ham") + submit(db, site, copies(1, start=2), verdict="hold")
    page.goto(f"{SITE}/queue")
    expect(page.locator(".campaign")).to_contain_text("1 held, 2 published")

    page.goto(f"{SITE}/submissions/{rows[2].id}")
    page.keyboard.press("s")
    page.get_by_role("link", name="See 2 undecided copies").click()
    page.get_by_role("button", name="Mark all as spam").click()

    says(page, "Marked 2 submissions as spam")
    assert labels_of(db, site, rows) == ["spam"] * 3


def test_the_same_key_decides_the_same_entry_after_a_failure_or_an_edit(page, db, site):
    [other] = submit(db, site, ["Another remark"], verdict="hold")
    [old] = submit(db, site, [{"external_id": "1", "content": "First wording"}], verdict="hold")
    reconnect = cut_off(page, "**/decide")
    page.goto(f"{SITE}/queue")
    [live] = submit(db, site, [{"external_id": "1", "content": "Second wording"}], verdict="hold")

    page.keyboard.press("h")
    says(page, "try again")
    reconnect()
    page.keyboard.press("h")
    expect(page.locator(".current")).to_contain_text("Second wording")
    page.keyboard.press("h")

    says(page, "Marked 1 submission as not spam")
    assert labels_of(db, site, [other, old, live]) == [None, None, "ham"]
    assert "ERR_FAILED" in page.faults.pop()


def test_undo_takes_back_the_last_press_even_if_it_only_agreed_or_the_page_was_left(page, bob, db, site):
    y, x = submit(db, site, ["Y", "X"], verdict="hold")
    labels.give(db, site, [y.id], "spam", "user:ada")
    page.goto(f"{SITE}/queue?folder=all")
    page.keyboard.type("hs")
    says(page, "your agreement is recorded")
    page.keyboard.press("z")
    says(page, "Undid “Marked 1 submission as spam”")
    assert labels_of(db, site, [x, y]) == ["ham", "spam"]

    page.goto(f"{SITE}/models")
    page.goto(f"{SITE}/queue")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    page.keyboard.press("z")
    says(page, "Undid “Marked 1 submission as not spam”: 1 changed back")
    expect(page.locator(".entry")).to_contain_text("X")

    bob.get_by_role("link", name="History").click()
    bob.get_by_role("main").get_by_role("button", name="Undo").click()
    expect(bob.locator(".decisions li").last).to_contain_text("Undone by bob")
    assert labels_of(db, site, [x, y]) == [None, None]


def test_a_reader_is_found_answered_published_and_trusted(page, db, site):
    ann = {"author_name": "Jose", "author_email": "ann@example.org", "ip": "203.0.113.5", "honeypot": "the old mill"}
    [row], _ = submit(db, site, [ann | {"content": "Which flour?"}]), submit(db, site, ["Ann likes example.org"])
    for query in ("ANN@example.org", "203.0.113.5", row.id, "José", "flour"):
        page.goto(f"{SITE}/queue")
        page.keyboard.press("Tab")
        page.get_by_role("searchbox").fill(query)
        page.keyboard.press("Enter")
        expect(page.locator(".entry")).to_have_count(1)
        expect(page.locator(".current")).to_contain_text("Which flour?")

    page.keyboard.press("o")
    expect(page.locator("#reply")).to_contain_text("set it aside, because a form field that is hidden from people")
    page.get_by_label("A note on your next decision").fill("She wrote to us")
    page.get_by_role("button", name="Publish and trust the author").click()

    expect(page.locator("#reply")).to_contain_text("A moderator has now published it")
    expect(page.locator(".decisions")).to_contain_text("She wrote to us")
    assert submit(db, site, [ann | {"content": "Casino bonus", "honeypot": ""}])[0].why[0].signal == "trust"
    check(page)
    page.get_by_role("button", name="Withdraw its label").click()
    says(page, "withdrawn")
    assert submissions.get(db, site, row.id).folder == "spam"


def test_the_queue_tells_the_truth_about_what_is_left(page, db, site):
    submit(db, site, [f"Remark {n}" for n in range(26)], verdict="hold")
    campaign = submit(db, site, copies(3), verdict="hold")
    reconnect = cut_off(page, "**/queue?*cursor*")
    page.goto(f"{SITE}/queue?folder=all&label=spam")
    page.get_by_role("link", name=re.compile("^Held")).click()
    expect(page.locator(".current")).to_contain_text(CAMPAIGN)
    submit(db, site, ["A new arrival"], verdict="hold")

    page.keyboard.type("ar")
    expect(page.locator("[data-waiting]").first).to_have_text("5")
    assert all(submissions.get(db, site, row.id).removed for row in campaign)
    says(page, "The server did not answer")
    reconnect()
    expect(page.locator(".entry:visible")).to_have_count(4)  # the failed request for more is sent again
    page.keyboard.type("ah")

    expect(page.get_by_text("More have arrived")).to_be_visible()
    expect(page.get_by_text("All clear")).to_be_hidden()
    assert any("ERR_FAILED" in fault for fault in page.faults)
    page.faults.clear()
