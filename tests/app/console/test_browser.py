"""The console in Chromium, against a real server."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from chaffwall.demo import filling
from chaffwall.services.graph import rings, status
from chaffwall.services.learning import models
from chaffwall.services.moderating import labels, lists, submissions
from chaffwall.services.operations import jobs
from chaffwall.store import labels as label_store
from tests.app.console.browsing import check, labels_of, says
from tests.app.console.visiting import SITE, add_user, copies, submit
from tests.shop import records, review, steady_product
from tests.support import sqlite_only

pytestmark = sqlite_only

HOSTILE = (
    "\"'></textarea></title><script>window.hit=1</script><img src=x onerror=window.hit=1>{{7*7}}"
    '<b id=injected hx-get=/x hx-trigger=load>\u202egnp.exe <a href="javascript:window.hit=1">https://live.example</a>'
)
PAGES = (
    *(
        "",
        "queue",
        "queue?folder=all",
        "history",
        "rings",
        "bursts",
        "products",
        "try",
        "models",
        "models/threshold",
        "models/suspects",
    ),
    *(
        "models/game",
        "settings",
        *(
            f"settings/{tab}"
            for tab in ("lists", "wordpress", "keys", "webhooks", "digests", "users", "import", "audit")
        ),
    ),
)


def test_clearing_a_queue_by_keyboard_and_undoing(page, db, site):
    rows = submit(db, site, [f"Remark {n}" for n in range(30)], verdict="hold")[::-1]
    campaign = submit(db, site, copies(5), verdict="hold")
    page.goto(f"{SITE}/queue")
    waiting, visible = page.locator("[data-waiting]"), page.locator(".entry:visible")

    expect(visible.first).to_contain_text("Campaign of 5 copies")
    page.keyboard.type("shjjksr")
    expect(waiting).to_have_text("27")
    assert labels_of(db, site, campaign) == ["spam"] * 5
    assert labels_of(db, site, rows[:4]) == ["ham", None, "spam", None]
    assert submissions.get(db, site, rows[3].id).removed

    page.keyboard.type("zzzz")
    expect(waiting).to_have_text("35")
    expect(page.locator(".current")).to_contain_text("Campaign of 5 copies")
    assert labels_of(db, site, campaign + rows) == [None] * 35

    page.keyboard.type("?s")
    expect(page.get_by_role("dialog")).to_contain_text("Undo")
    page.keyboard.press("Escape")
    page.keyboard.type("sxjxh")
    says(page, "Marked 2 submissions as not spam")
    page.keyboard.type("as")
    expect(visible).to_have_count(10)  # the next page comes by itself
    page.keyboard.type("h" * 10)
    expect(page.get_by_text("All clear")).to_be_visible()
    expect(waiting).to_have_text("0")
    assert labels_of(db, site, rows) == ["ham"] * 2 + ["spam"] * 18 + ["ham"] * 10

    page.get_by_role("link", name="All", exact=True).click()
    page.wait_for_url("**folder=all")
    page.keyboard.type("/remark 7\n")
    expect(visible).to_have_count(1)


def test_two_moderators_do_not_undo_each_other_unawares(page, db, site, open_console):
    rows = submit(db, site, ["First", "Second"], verdict="hold")
    add_user(db, site, "bob", "moderator")
    bob = open_console(page.server, "bob")
    for each in (page, bob):
        each.goto(f"{SITE}/queue")

    bob.get_by_role("button", name="Not spam").first.dblclick()
    says(bob, "as not spam")
    page.keyboard.press("s")
    expect(page.locator(".entry").first).to_contain_text("bob has marked it as not spam")
    assert labels_of(db, site, rows) == [None, "ham"]

    page.keyboard.press("s")
    says(page, "Marked 1 submission as spam")
    bob.keyboard.press("z")
    says(bob, "another decision still stands")
    assert labels_of(db, site, rows) == [None, "spam"]

    bob.context.clear_cookies()
    bob.keyboard.type("js")
    says(bob, "Your session has ended")
    expect(bob.locator(".entry:visible")).to_have_count(2)
    assert "401" in page.faults.pop()


def test_a_products_page_names_its_burst_and_rejects_and_restores_it_in_one_step(page, db, site, run_jobs):
    bomb = [review(f"new-{n}", "lamp", 400.2 + n / 1200, 1.0) for n in range(20)]
    past = sorted(steady_product(0.1), key=lambda item: item.created_at)
    submit(db, site, [row | {"context": "Brass lamp"} for row in records(past + bomb)])
    status.request_scan(db, site, "test")
    run_jobs()
    page.get_by_role("link", name="Products").click()
    page.get_by_label("A product's name or id").fill("brass")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Brass lamp").click()
    figures = page.locator(".figures")
    expect(page.get_by_role("heading", name="Hit by a burst of 20 reviews")).to_be_visible()
    assert page.locator(".band").bounding_box()["width"] > 10
    expect(page.locator(".entry")).to_have_count(20)  # so selecting all takes no honest review

    page.locator(".entry").first.get_by_role("button", name="Not spam").click()
    expect(figures).to_contain_text("19 undecided suspects")
    page.get_by_role("button", name="Mark all as spam").click()
    says(page, "19 submissions as spam")
    expect(figures).to_contain_text("0 undecided suspects")
    page.locator("#summary").get_by_role("button", name="Undo").click()
    expect(figures).to_contain_text("19 undecided suspects")


def test_deciding_a_ring_retraining_and_rolling_back(page, db, site, run_jobs):
    filling.fill(db, site, reviews=900, comments=150)
    page.get_by_role("link", name="Rings").click()
    page.get_by_role("button", name="Scan now").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    page.locator(".card", has_text="Undecided").get_by_role("link", name=re.compile("^A ring of 9 accounts")).click()
    expect(page.locator(".matrix tbody tr")).to_have_count(9)
    ring_id = page.url.rpartition("/")[2]

    stale = {"label": "ham", "since": page.locator("[name=since]").input_value()}
    page.get_by_role("button", name="Mark all as spam").click()
    says(page, "submissions as spam")
    assert page.request.post(page.url, form=stale).status == 409
    assert rings.get(db, site, ring_id).label == "spam"
    page.get_by_role("main").get_by_role("button", name="Undo").click()
    says(page, "changed back")
    assert rings.get(db, site, ring_id).label is None

    page.get_by_role("link", name="Models").click()
    page.get_by_role("button", name="Retrain now").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    job = jobs.claim(db, 60)
    jobs.change(db, job, progress={"stage": "comments", "done": 1, "total": 3})
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "1")
    jobs.change(db, job, state="queued")
    run_jobs()
    expect(page.locator(".card", has_text="Promoted")).to_contain_text("In use")
    page.get_by_role("button", name="Roll back to this").click()
    expect(page.locator(".card", has_text="In use: the starter model")).to_contain_text("A rollback holds")
    assert models.history(db, site)[:2] == ("starter", True)
    page.get_by_role("button", name="Let it retrain again").click()
    expect(page.get_by_text("A rollback holds")).to_have_count(0)


def fill_with_hostile_text(page, db, site, run_jobs):
    """Returns the pages that exist only once there is data."""
    fields = ("content", "title", "context", "author_name", "author_url", "author_email", "user_agent", "device_id")
    hostile = dict.fromkeys(fields, HOSTILE) | {"profile": {HOSTILE: HOSTILE}}
    calm = [
        {"rating": 2 + n % 3, "author_id": f"buyer-{n}", "target_id": f"thing-{n % 50}", "created_at": 1.7e9 + 9e4 * n}
        for n in range(300)
    ]
    ring = [
        hostile
        | {"rating": 5, "author_id": f"{HOSTILE}{a}", "target_id": f"{HOSTILE}{p}", "created_at": 1.73e9 + 9e4 * p}
        | {"device_id": HOSTILE}
        for p in range(4)
        for a in range(6)
    ]
    bomb = [
        {"context": HOSTILE, "rating": 1, "target_id": f"{HOSTILE}0", "created_at": 1.74e9 + 60 * n} for n in range(12)
    ]
    submit(db, site, calm + ring + [row | {"author_id": f"{HOSTILE}-{n}"} for n, row in enumerate(bomb)])
    submit(db, site, [hostile | {"target_id": HOSTILE}], verdict="hold")
    [row] = submit(db, site, [hostile | {"content": "W" * 3000 + "e" + "\u0301" * 200 + HOSTILE}], verdict="hold")
    decided = labels.give(db, site, [row.id], "ham", HOSTILE, note=HOSTILE)
    with db.write(site.id) as connection:
        label_store.replace_suspects(connection, site.id, [(1, HOSTILE)])
    lists.add(db, site, "block", "author", f"{HOSTILE}0", HOSTILE)
    status.request_scan(db, site, "test")

    page.goto(f"{SITE}/settings/keys")
    page.get_by_label("Name").fill(HOSTILE)
    page.get_by_role("button", name="Issue").click()
    expect(page.locator(".secret")).to_be_visible()
    page.goto(f"{SITE}/settings/import")
    rows = f'content,rating\nFine,3\nOdd,"{HOSTILE.replace(chr(34), "")}"\n'.encode()
    page.get_by_label("File").set_input_files({"name": "<b id=injected>.csv", "mimeType": "text/csv", "buffer": rows})
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    preview = page.url.partition(f"{SITE}/")[2]
    page.goto("about:blank")
    run_jobs()
    [found], _ = rings.page(db, site, limit=1)
    name, query = urlencode({"id": f"{HOSTILE}0"}), urlencode({"q": HOSTILE, "account": HOSTILE, "folder": "all"})
    return (
        preview,
        f"history/{decided.id}",
        f"rings/{found.id}",
        f"submissions/{row.id}",
        f"account?{name}",
        f"product?{name}",
        f"queue?{query}",
    )


def test_every_page_with_hostile_text_on_a_dark_phone(page, db, site, run_jobs):
    more = fill_with_hostile_text(page, db, site, run_jobs)
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    showing = set()
    for path in (*PAGES, *more):
        assert page.goto(f"{SITE}/{path}").status == 200
        check(page)
        if "window.hit=1" in page.locator("main").text_content():
            showing.add(path)
    expected = {
        "queue",
        "rings",
        "bursts",
        "products",
        "models/suspects",
        "settings/lists",
        "settings/keys",
        "history",
        *more[:6],
    }
    assert expected - showing == set()

    page.goto(f"{SITE}/try")
    page.get_by_label("Text").fill(HOSTILE)
    page.get_by_role("button", name="Judge it").click()
    expect(page.locator("#trial .text")).to_contain_text("[U+202E]")
    check(page)


def test_every_page_of_an_empty_site_on_a_light_desktop(page, db, site):
    for path in PAGES:
        assert page.goto(f"{SITE}/{path}").status == 200
        check(page)
    submit(db, site, [*copies(3), {"content": "Best online casino", "rating": 5}], verdict="hold")
    for path in (f"{SITE}/", "/console/me", f"{SITE}/queue"):
        page.goto(path)
        check(page)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    check(page)


def test_a_page_is_not_shown_before_its_buttons_work(page, db, site):
    submit(db, site, ["A remark"], verdict="hold")
    held_back = []
    page.route("**/console.js", lambda route: held_back.append(route))
    page.add_init_script("requestAnimationFrame(() => (window.wasReady = !!document.querySelector('.current')))")

    page.goto(f"{SITE}/queue", wait_until="commit")
    expect(page.locator(".entry")).to_have_count(1)
    while not held_back:
        page.wait_for_timeout(50)
    page.wait_for_timeout(300)  # time enough to paint, were that allowed
    held_back[0].continue_()

    page.get_by_role("button", name="Not spam").click()
    says(page, "as not spam")
    assert page.evaluate("window.wasReady")
