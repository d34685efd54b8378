"""/form.js in Chromium, on a page of another origin, and what the server makes of what it sends."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from chaffwall.services.verdicts.evidence.form_evidence import INSTANT_SECONDS
from tests.app.console.browsing import serious_findings
from tests.support import ADMIN_KEY, Server

TEXT = "Can the dough rest overnight?"
FORM = '<form method="post"><label>Text <textarea name="content"></textarea></label><button>Send</button></form>'
SENDS_BY_SCRIPT = """addEventListener("submit", (event) => {
    event.preventDefault();
    fetch("/", {method: "POST", body: new URLSearchParams(new FormData(event.target))});
})"""
ENDLESS_PATIENCE = "const later = setTimeout; setTimeout = (act, delay) => delay > 1000 || later(act, delay)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    server = Server(folder / "log", (), {"CHAFFWALL_DATA_DIR": str(folder / "data"), "CHAFFWALL_ADMIN_KEY": ADMIN_KEY})
    try:
        yield server.ready()
    finally:
        server.stop()


@pytest.fixture
def page(server, browser):
    """`page.show(html)` opens a page with the script, under a strict policy. `page.sent` is what it has posted."""
    shown, sent = [], []

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Content-Security-Policy", f"default-src 'self' {server.url}")
            self.end_headers()
            script = f'<script src="{server.url}/form.js" defer></script>'
            self.wfile.write(f'<!doctype html><html lang="en"><title>Page</title>{shown[-1]}{script}'.encode())

        def do_POST(self):
            sent.append(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site, browser.new_context() as context:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.add_init_script(f"if (!location.hash) {{ {ENDLESS_PATIENCE} }}")
        page.sent = sent
        page.show = lambda html, end="": (shown.append(html), page.goto(f"http://127.0.0.1:{site.server_port}/{end}"))
        yield page
        site.shutdown()
        assert (faults, context.cookies()) == ([], [])


def send(page):
    with page.expect_response(lambda response: response.status == 204):
        page.get_by_role("button", name="Send").click()
    return page.sent[-1]


def linger(page):
    """A token's age counts from when the server gave it, which on a slow machine is late."""
    for field in page.locator("[name=form_token]").all():
        expect(field).not_to_have_value("")
    page.wait_for_timeout(1000 * INSTANT_SECONDS + 100)


def complaints(server, fields):
    reasons = server.client.post("/v1/comments", json=fields).raise_for_status().json()["reasons"]
    return " ".join(reason["text"] for reason in reasons if reason["signal"] in ("form", "honeypot"))


def test_a_typist_passes_and_meets_no_honeypot(page, server):
    page.show(f'<form role="search"><input name="q" aria-label="Search"></form>{FORM}')
    page.get_by_label("Text").press_sequentially(TEXT)
    page.keyboard.press("Tab")

    assert page.evaluate("document.activeElement.tagName") == "BUTTON"
    assert page.get_by_role("textbox").count() == 2 and serious_findings(page) == []
    assert page.locator("[name=honeypot]").count() == 1  # the search form is left alone
    linger(page)
    assert send(page)["form_token"] and complaints(server, page.sent[0]) == ""


def test_a_robot_in_a_browser_is_known_by_what_it_did_not_do(page, server):
    page.show(FORM)
    page.evaluate("text => { document.querySelector('textarea').value = text }", TEXT)
    linger(page)

    assert "Nobody typed" in complaints(server, send(page))


def test_a_page_that_stays_open_has_a_fresh_token_for_each_comment(page, server):
    page.show("<main></main>")
    linger(page)
    page.evaluate(f"form => {{ document.querySelector('main').innerHTML = form; {SENDS_BY_SCRIPT} }}", FORM)
    for text in (TEXT, "And for two nights?"):
        page.get_by_label("Text").fill(text)
        send(page)

    assert [complaints(server, fields) for fields in page.sent] == ["", ""]


def test_sending_waits_for_a_slow_token_but_not_for_a_dead_server(page):
    waiting = []
    page.route("**/form-token*", lambda route: waiting.append(route))
    page.show(FORM)
    page.get_by_label("Text").fill(TEXT)
    page.get_by_role("button").click()
    page.wait_for_timeout(200)
    assert page.sent == []
    with page.expect_response(lambda response: response.status == 204):
        waiting[0].continue_()
    assert "form_token" in page.sent[0]

    page.route("**/form-token*", lambda route: route.abort())
    page.show(FORM)
    page.get_by_label("Text").fill(TEXT)
    assert send(page) == {"content": TEXT}

    page.route("**/form-token*", lambda route: waiting.append(route))
    page.show(FORM, "?hung#with-real-timers")
    page.get_by_label("Text").fill(TEXT)
    assert send(page) == {"content": TEXT}
    waiting[-1].abort()
