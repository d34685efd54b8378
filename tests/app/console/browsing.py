"""What the tests in Chromium share."""

from threading import Event

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from chaffwall.services.moderating import submissions


def labels_of(db, site, rows):
    return [submissions.get(db, site, row.id).label for row in rows]


def says(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]


def check(page):
    """Users' text is only text, the page fits a phone, and axe-core has nothing serious to say."""
    assert page.evaluate("window.hit") is None, page.url
    assert page.locator("#injected, main script, [style], [onerror]").count() == 0, page.url
    assert page.locator("a:not([href^='/']):not([href='#main'])").count() == 0, page.url
    assert "\u202e" not in page.content(), page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert serious_findings(page) == [], page.url


def cut_off(page, address):
    """Fails the requests for `address`, from the next page that loads, until the function that it returns is called.

    Chromium can miss a request as interception starts in an open page, and lose one as it ends. So it never ends.
    """
    mended = Event()
    page.route(address, lambda route: route.continue_() if mended.is_set() else route.abort())
    return mended.set
