"""Who may call what. A route that is missing from these tables fails the first test."""

import re

from fastapi.routing import iter_route_contexts

from chaffwall.console.application import create_console
from chaffwall.main import create_routes
from chaffwall.services.access import sites
from tests.app.console.visiting import add_user, sign_in
from tests.support import ADMIN_KEY, sqlite_only
from tests.system.stored_formats import contents

PUBLIC = """
    GET /openapi.json, HEAD /openapi.json, GET /docs, GET /docs/oauth2-redirect, ANY /docs/static, GET /healthz,
    GET /readyz, GET /1.1/test, POST /1.1/test, GET /akismet/{key}/1.1/test, POST /akismet/{key}/1.1/test,
    GET /, GET /console, GET /console/, GET /console/sign-in, POST /console/sign-in, GET /console/set-up,
    POST /console/set-up, ANY /console/static, GET /form.js, POST /form-token,
    GET /1.2/compatible-plugins, POST /1.2/compatible-plugins, GET /akismet/{key}/1.2/compatible-plugins,
    POST /akismet/{key}/1.2/compatible-plugins
"""
CONSOLE_ENTRANCES = "ANY /console, ANY /console/{page}"

# Each role may also call the routes of those above it.
BY_KEY = {
    "submit": """
        POST /v1/comments, POST /v1/reviews, POST /v1/messages, POST /v1/signups, POST /v1/submissions/batch,
        PUT /v1/accounts/{author_id}, POST /v1/submissions/{id}/report
    """,
    "moderator": """
        GET /v1/submissions, GET /v1/submissions/{id}, PUT /v1/submissions/{id}/label,
        DELETE /v1/submissions/{id}/label, GET /v1/submissions/{id}/labels, PUT /v1/submissions/{id}/removal,
        DELETE /v1/submissions/{id}/removal, DELETE /v1/submissions/{id}, POST /v1/decisions,
        GET /v1/decisions, GET /v1/decisions/{id}, GET /v1/decisions/{id}/labels, GET /v1/campaigns/{id},
        PUT /v1/submissions/{id}/trust,
        DELETE /v1/decisions/{id}, PUT /v1/campaigns/{id}/label, GET /v1/suspect-labels, GET /v1/stats,
        GET /v1/accounts/{author_id}, PUT /v1/accounts/{author_id}/label, DELETE /v1/accounts/{author_id}/label,
        GET /v1/graph, GET /v1/rings, GET /v1/rings/{id}, GET /v1/rings/{id}/reviews, PUT /v1/rings/{id}/label,
        DELETE /v1/rings/{id}/label, GET /v1/products, GET /v1/products/{target_id},
        GET /v1/bursts, GET /v1/bursts/{id}, GET /v1/bursts/{id}/reviews, PUT /v1/bursts/{id}/label,
        DELETE /v1/bursts/{id}/label
    """,
    "admin": """
        GET /metrics, POST /v1/admin/graph-scan, POST /v1/admin/retrain, GET /v1/admin/jobs, GET /v1/admin/jobs/{id},
        GET /v1/admin/models, POST /v1/admin/models/rollback, POST /v1/admin/labels/revoke, GET /v1/admin/settings,
        PATCH /v1/admin/settings, POST /v1/admin/keys, GET /v1/admin/keys, DELETE /v1/admin/keys/{id},
        POST /v1/admin/lists/preview, DELETE /v1/admin/models/rollback, GET /v1/admin/thresholds,
        GET /v1/admin/labels/givers, POST /v1/admin/purge,
        POST /v1/admin/lists, GET /v1/admin/lists, DELETE /v1/admin/lists/{id}, GET /v1/admin/audit,
        POST /v1/admin/authors/export, POST /v1/admin/authors/erase, POST /v1/admin/import, GET /v1/admin/export,
        POST /v1/admin/webhooks, GET /v1/admin/webhooks, POST /v1/admin/webhooks/{id}/ping,
        GET /v1/admin/webhooks/{id}/deliveries, DELETE /v1/admin/webhooks/{id},
        POST /v1/admin/digests, GET /v1/admin/digests, POST /v1/admin/digests/{id}/test, DELETE /v1/admin/digests/{id}
    """,
    "owner": "POST /v1/admin/sites, GET /v1/admin/sites",
}
PLUGIN = """
    PUT /v1/plugin/connection, DELETE /v1/plugin/connection, POST /v1/plugin/reports, GET /v1/plugin/changes,
    POST /v1/plugin/history
"""
AKISMET = """
    POST /1.1/comment-check, POST /1.1/submit-spam, POST /1.1/submit-ham, GET /1.1/verify-key, POST /1.1/verify-key,
    GET /1.1/get-subscription, POST /1.1/get-subscription, GET /1.1/get-stats, POST /1.1/get-stats,
    GET /1.1/deactivate, POST /1.1/deactivate, GET /1.1/token, POST /1.1/token, GET /1.2/get-key-stats,
    POST /1.2/get-key-stats, GET /1.2/usage-limit, POST /1.2/usage-limit, GET /1.2/key-sites, POST /1.2/key-sites
"""
SIGNED_IN = "GET /console/me, POST /console/me/password, POST /console/me/end-session, POST /console/sign-out"
# ~ is a site's part of the console.
BY_USER = {
    "moderator": """
        GET ~, GET ~/, GET ~/queue, GET ~/submissions/{id}, POST ~/decide, POST ~/undo, GET ~/account,
        POST ~/account/label, GET ~/rings, GET ~/rings/{id}, POST ~/rings/{id}, GET ~/products, GET ~/product,
        GET ~/bursts, GET ~/bursts/{id},
        GET ~/models, GET ~/models/game, GET ~/models/threshold, GET ~/models/suspects, GET ~/jobs/{id}, GET ~/try,
        POST ~/try, GET ~/history, GET ~/history/{id}, GET ~/campaigns/{id}, POST ~/campaigns/{id},
        POST ~/submissions/{id}/withdraw
    """,
    "admin": """
        POST ~/scan, POST ~/models/retrain, POST ~/models/roll-back, POST ~/models/threshold, POST ~/models/revoke,
        GET ~/settings, POST ~/settings, GET ~/settings/lists, POST ~/settings/lists,
        GET ~/settings/lists/preview, POST ~/models/resume, POST ~/queue/purge,
        POST ~/settings/lists/{id}/remove, GET ~/settings/keys, POST ~/settings/keys, POST ~/settings/keys/{id}/revoke,
        GET ~/settings/audit, GET ~/settings/users, POST ~/settings/users, POST ~/settings/users/role,
        POST ~/settings/users/password, POST ~/settings/users/sign-out, POST ~/settings/users/remove,
        GET ~/settings/webhooks, POST ~/settings/webhooks, POST ~/settings/webhooks/{id}/ping,
        POST ~/settings/webhooks/{id}/remove, GET ~/settings/import, POST /console/upload,
        GET ~/settings/import/{id}, POST ~/settings/import/{id},
        GET ~/settings/wordpress, POST ~/settings/wordpress, GET ~/settings/wordpress/chaffwall.zip,
        GET ~/settings/digests, POST ~/settings/digests, POST ~/settings/digests/{id}/test,
        POST ~/settings/digests/{id}/remove
    """,
    "owner": "POST ~/settings/sites",
}
TABLE_OF_ID = {
    "bursts": "rings",
    "import": "jobs",
    "history": "decisions",
    "campaigns": "submissions",
    "lists": "list_entries",
}
DEFAULT_SITES_WORDS = ("orblat", "member-1", "product-1", "casino.example", "blog.example/hooks", "user:ada")


def routes(*tables):
    listed = ",".join(tables).replace("~", "/console/sites/{site}").split(",")
    return [tuple(route.split()) for route in listed]


def akismet_routes():
    return [(method, prefix + path) for prefix in ("", "/akismet/{key}") for method, path in routes(AKISMET)]


def beyond(table, role):
    roles = list(table)
    higher = roles[roles.index(role) + 1 :]
    return routes(*(table[name] for name in higher)) if higher else []


def within(table, role):
    return [route for route in routes(*table.values()) if route not in beyond(table, role)]


def of_default_site(db):
    found = contents(db)
    del found["akismet_callers"]  # notes where a key came from, whatever it asked for
    found["users"] = [row | {"site_id": 1} for row in found["users"] if row["name"] == "ada"]
    found["sites"] = [row | {"site_id": row["id"]} for row in found["sites"]]
    return {name: [row for row in rows if row.get("site_id") == 1] for name, rows in found.items()}


def real_names(path, stored):
    """For the path's parameters: things that the default site really has."""
    names = {"author_id": "member-0", "target_id": "product-3"}
    if match := re.search(r"(\w+)/{id}", path):
        table = TABLE_OF_ID.get(match[1], match[1])
        names["id"] = stored[table][0]["id"]
    return names


def address(path, stored, site="default"):
    return path.format(site=site, **real_names(path, stored))


def body_for(path, stored):
    if path.endswith(("/label", "/report", "/decisions")):
        return {"label": "spam"} | ({"ids": [stored["submissions"][0]["id"]]} if "decisions" in path else {})
    if "/authors/" in path:
        return {"author_id": "member-1"}
    return {"actor": stored["labels"][0]["actor"]} if path.endswith("labels/revoke") else {}


def issue_keys(client):
    def issue(role, site="default"):
        return client.post("/v1/admin/keys", params={"site": site}, json={"role": role}).json()["key"]

    keys = {role: issue(role) for role in ("submit", "moderator", "admin", "akismet", "plugin")}
    keys |= {"owner": ADMIN_KEY, "other admin": issue("admin", "shop"), "other akismet": issue("akismet", "shop")}
    del client.headers["Authorization"]
    return keys


@sqlite_only
def test_every_route_is_in_one_table(settings):
    real = {
        (method, re.sub(":path}", "}", route.path))
        for app in (create_routes(settings), create_console())
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ["ANY"]
    }
    listed = (
        routes(PUBLIC, CONSOLE_ENTRANCES, SIGNED_IN, PLUGIN, *BY_KEY.values(), *BY_USER.values()) + akismet_routes()
    )

    assert real == set(listed)
    assert len(listed) == len(real)


def test_each_key_opens_its_routes_of_its_site_and_no_others(furnished, client, db):
    keys = issue_keys(client)
    stored, every_route = of_default_site(db), routes(*BY_KEY.values())

    def call(key, method, path, **headers):
        headers |= {"Authorization": f"Bearer {key}"} if key else {}
        return client.request(method, address(path, stored), json=body_for(path, stored), headers=headers)

    def statuses(key, some_routes, **headers):
        return {route: call(key, *route, **headers).status_code for route in some_routes}

    for key, refused, headers, status in (
        (None, every_route, {}, 401),
        ("cw_never-issued", every_route, {}, 401),
        (keys["akismet"], every_route, {}, 403),
        (keys["plugin"], beyond(BY_KEY, "submit"), {}, 403),
        *((keys[role], routes(PLUGIN), {}, 403) for role in ("akismet", *BY_KEY)),
        (keys["other admin"], every_route, {"X-Chaffwall-Site": "default"}, 403),
        *((keys[role], beyond(BY_KEY, role), {}, 403) for role in BY_KEY),
    ):
        assert statuses(key, refused, **headers) == dict.fromkeys(refused, status)
    for route in within(BY_KEY, "admin"):
        answer = call(keys["other admin"], *route)
        assert answer.status_code == 404 if "{id}" in route[1] else answer.status_code < 500, route
        assert not any(word in answer.text for word in DEFAULT_SITES_WORDS), route
    assert of_default_site(db) == stored

    for role in BY_KEY:
        answered = statuses(keys[role], within(BY_KEY, role))
        assert {route: status for route, status in answered.items() if status in (401, 403, 500)} == {}


@sqlite_only
def test_akismets_routes_take_akismet_keys_alone(furnished, client, db):
    keys = issue_keys(client)
    stored = of_default_site(db)
    form = {"blog": "https://other.example", "user_ip": "198.51.100.8", "comment_content": "Which flour is best?"}

    def is_admitted(key, method, path):
        query = form | ({} if "{key}" in path or not key else {"api_key": key})
        answer = client.request(method, path.format(key=key or "-"), params=query)
        assert not any(word in answer.text for word in DEFAULT_SITES_WORDS)
        return answer.raise_for_status().text != "invalid"

    for key in (None, "0123456789ab", *(keys[role] for role in BY_KEY)):
        assert [route for route in akismet_routes() if is_admitted(key, *route)] == []
    assert all(is_admitted(keys["other akismet"], *route) for route in akismet_routes())
    assert of_default_site(db) == stored
    assert all(is_admitted(keys["akismet"], *route) for route in akismet_routes())


@sqlite_only
def test_each_user_opens_their_pages_of_their_site_and_no_others(furnished, client, db, site):
    for role in BY_USER:
        add_user(db, site, role, role)
    add_user(db, sites.named(db, "shop"), "other", "admin")
    client.follow_redirects = False
    stored, every_page = of_default_site(db), routes(*BY_USER.values())

    def call(method, path, site="default"):
        form = {"name": "ada", "password": "a password to take over with", "role": "moderator", "label": "spam"}
        query = {"site": site} if path.endswith("/upload") else {}
        return client.request(method, address(path, stored, site), params=query, data=form)

    def statuses(pages):
        return {page: call(*page).status_code for page in pages}

    for page in every_page + routes(SIGNED_IN):  # with the owner's API key, which is no session
        assert call(*page).headers["location"].partition("?")[0] == "/console", page
    for page in routes(PUBLIC):
        if page[0] == "GET" and "{" not in page[1]:
            answer = client.get(page[1], headers={"Authorization": ""}, follow_redirects=True)
            assert answer.status_code == 200 and not any(word in answer.text for word in DEFAULT_SITES_WORDS[:3])
    sign_in(client, "other")
    assert statuses(every_page) == dict.fromkeys(every_page, 404)
    for page in within(BY_USER, "admin"):
        answer = call(*page, site="shop")
        assert answer.status_code < 500 and not any(word in answer.text for word in DEFAULT_SITES_WORDS[:3]), page
    for role in BY_USER:
        sign_in(client, role)
        assert statuses(beyond(BY_USER, role)) == dict.fromkeys(beyond(BY_USER, role), 403)
    assert of_default_site(db) == stored

    for role in BY_USER:
        sign_in(client, role)
        answered = statuses(within(BY_USER, role))
        assert {page: status for page, status in answered.items() if status in (401, 403, 500)} == {}
        assert answered["GET", "/console/sites/{site}/queue"] == 200
