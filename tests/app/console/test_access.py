"""Every console route is tried, so a new one is covered without being listed. It is an admin's unless named here."""

import re

import pytest

from chaffwall.console.application import create_console
from chaffwall.console.guard import OPEN_PATHS
from chaffwall.services.access import sites, users
from tests.app.console.visiting import PASSWORD, SITE, add_user, sign_in, submit
from tests.support import sqlite_only

pytestmark = sqlite_only
ROUTES = [(method.upper(), path) for path, methods in create_console().openapi()["paths"].items() for method in methods]
OF_A_SITE = [(method, path) for method, path in ROUTES if "{site}" in path or path == "/console/upload"]
MODERATORS = {
    "GET": "  / /queue /submissions/{id} /account /rings /rings/{id} /products /product /try /jobs/{id} /models "
    "/bursts /bursts/{id} /models/game /models/threshold /models/suspects /history /history/{id} /campaigns/{id}",
    "POST": "/decide /undo /account/label /rings/{id} /try /campaigns/{id} /submissions/{id}/withdraw",
}


def call(web, method, path, site="default", **options):
    return web.request(method, re.sub("{id}", "1", path.replace("{site}", site)), params={"site": site}, **options)


def test_a_stranger_reaches_nothing(web):
    closed = [route for route in ROUTES if route[1] not in OPEN_PATHS]
    assert len(closed) > 40
    for method, path in closed:
        assert call(web, method, path).headers["location"].partition("?")[0] == "/console", path
        assert call(web, method, path, headers={"HX-Request": "true"}).status_code == 401, path


def test_a_moderator_is_refused_exactly_the_admins_routes(web, db, site):
    add_user(db, site, "mo", "moderator")
    sign_in(web, "mo")
    for method, path in OF_A_SITE:
        is_theirs = path.removeprefix("/console/sites/{site}") in MODERATORS[method].split(" ")
        assert (call(web, method, path).status_code != 403) == is_theirs, (method, path)


def test_another_sites_admin_finds_nothing(admin, db):
    shop = sites.create(db, "shop", "test")
    [row] = submit(db, shop, ["A private remark"])
    for method, path in OF_A_SITE:
        assert call(admin, method, path, "shop").status_code == 404, path
    assert admin.get(f"{SITE}/submissions/{row.id}").status_code == 404
    decided = admin.post(f"{SITE}/decide", json={"action": "spam", "entries": [{"id": row.id, "state": "-0-0"}]})
    assert (decided.json()["done"], decided.json()["now"]) == ([], {})


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.example"},
        {"Origin": "http://testserver:81"},
        {"Origin": "null"},
    ],
)
def test_cross_site_requests_are_refused(admin, headers):
    for method, path in ROUTES:
        if method == "POST":
            answer = call(admin, method, path, headers=headers)
            assert (answer.status_code, "another site" in answer.text) == (403, True), path


def test_every_answer_carries_the_content_policy(admin):
    for path in (
        "/console/nowhere",
        f"{SITE}/queue?folder=no",
        f"{SITE}/queue",
        "/console/static/base.css",
        "/console",
    ):
        policy = admin.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    assert admin.get(f"{SITE}/queue").headers["cache-control"] == "no-store"


def test_a_sites_admin_gains_nothing_elsewhere_through_its_users(admin, db, site):
    shop = sites.create(db, "shop", "test")
    add_user(db, site, "olga", "owner")
    add_user(db, shop, "sam", "admin")
    add_user(db, shop, "both", "admin")
    users.set_role(db, users.Caller(site, "admin", "test", every_site=True), "both", "moderator")

    def post(action, name, role="admin"):
        return admin.post(f"{SITE}/settings/users{action}", data={"name": name, "password": PASSWORD, "role": role})

    assert post("", "new", "owner").status_code == 403
    assert post("", "sam").status_code == 409
    for action in ("/role", "/password", "/sign-out", "/remove"):
        assert [post(action, name).status_code for name in ("olga", "sam", "ada")] == [403, 404, 403]
    assert post("/password", "both").status_code == 403
    assert post("/remove", "both").status_code == 200
    assert [user.name for user, _ in users.of_site(db, shop)] == ["both", "olga", "sam"]
    assert admin.post(f"{SITE}/settings/sites", data={"name": "mine"}).status_code == 403


def test_an_upload_is_not_read_before_the_role_is_known(web, db, site):
    def body():
        pytest.fail("the body was read")
        yield b""

    def upload():
        headers = {"Content-Type": "multipart/form-data; boundary=x"}
        return web.post("/console/upload?site=default", content=body(), headers=headers).status_code

    assert upload() == 303
    add_user(db, site, "mo", "moderator")
    sign_in(web, "mo")
    assert upload() == 403
