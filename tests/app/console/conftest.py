from contextlib import suppress

import pytest
from playwright.sync_api import Error

from tests.app.console.visiting import PASSWORD, add_user, sign_in


@pytest.fixture
def web(client):
    """The application, called as a browser that is not signed in would."""
    del client.headers["Authorization"]
    client.follow_redirects = False
    return client


@pytest.fixture
def admin(web, db, site):
    add_user(db, site, "ada", "admin")
    sign_in(web, "ada")
    return web


@pytest.fixture
def open_console(browser):
    """Signs a user in, in a browser of their own. A script error or a policy violation on any page fails the test."""
    contexts, faults = [], []

    def start(server, name, **options):
        contexts.append(browser.new_context(base_url=server.url, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.faults = faults
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto("/console")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url("**/sites/*/")
        return page

    yield start
    found = list(faults)
    for context in contexts:
        for page in context.pages:
            with suppress(Error):  # Chromium can hang for ever if it is closed while a page reloads
                page.goto("about:blank", timeout=5_000)
        context.close()
    assert found == []


@pytest.fixture
def page(db, site, serve, open_console):
    add_user(db, site, "ada", "owner")
    server = serve(CHAFFWALL_JOB_SLOTS="0")
    page = open_console(server, "ada")
    page.server = server
    return page
