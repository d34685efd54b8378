import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from chaffwall.errors import Refusal
from chaffwall.services.access import keys, sessions
from chaffwall.services.access.sessions import Client
from chaffwall.store.access import sessions as session_store
from chaffwall.store.access.users import any_owner
from tests.app.console.visiting import PASSWORD, SITE, add_user, html, sign_in
from tests.support import ADMIN_KEY, chaffwall, sqlite_only


@sqlite_only
def test_a_stranger_gets_the_sign_in_form_before_and_after_there_are_users(web, db, site):
    assert html(web.get("/console")).css_first("form").attributes["action"] == "/console/sign-in"
    add_user(db, site, "ada", "owner")
    assert html(web.get("/console")).css_first("form").attributes["action"] == "/console/sign-in"


def test_signing_in_and_out(web, db, site):
    user = add_user(db, site, "Ada", "moderator")
    answer = sign_in(web, " ADA ")
    [(name, token)] = web.cookies.items()

    assert user.password_hash.startswith("$argon2id$")
    assert all(part in answer.headers["set-cookie"] for part in ("HttpOnly", "SameSite=lax", "Path=/console"))
    assert web.get(f"{SITE}/queue").status_code == 200
    with db.read() as connection:
        assert token not in str(connection.execute(select(session_store.sessions)).all())

    web.post("/console/sign-out")
    assert web.get(f"{SITE}/queue", headers={"Cookie": f"{name}={token}"}).status_code == 303


@sqlite_only
def test_the_cookie_is_secure_behind_tls(web, db, site):
    add_user(db, site, "ada", "moderator")
    form = {"name": "ada", "password": PASSWORD}
    answer = web.post("/console/sign-in", data=form, headers={"Origin": "https://testserver"})
    assert "Secure" in answer.headers["set-cookie"]


def test_a_wrong_password_and_an_unknown_name_look_alike(web, db, site):
    add_user(db, site, "ada", "moderator")
    answers = [sign_in(web, "ada", "wrong"), sign_in(web, "bob"), sign_in(web, "a\0b", "")]
    assert [(a.status_code, "do not match" in a.text) for a in answers] == [(401, True)] * 3
    assert not web.cookies


@sqlite_only
def test_signing_in_leads_back_to_the_page_but_never_elsewhere(web, db, site):
    add_user(db, site, "ada", "moderator")
    then = html(web.get(web.get(f"{SITE}/queue?q=a+b").headers["location"])).css_first("[name=then]")
    assert sign_in(web, "ada", then=then.attributes["value"]).headers["location"] == f"{SITE}/queue?q=a+b"
    for elsewhere in ("https://other.example/console/", "//other.example", "/console/..//other.example"):
        assert sign_in(web, "ada", then=elsewhere).headers["location"] == "/console"


def test_guesses_are_throttled_even_when_sent_at_once_and_lock_nobody_else_out(db, site):
    add_user(db, site, "ada", "moderator")

    def guess(password, address="2001:db8::1"):
        try:
            return sessions.sign_in(db, "ada", password, Client(address)) and 200
        except Refusal as refusal:
            return refusal.status

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(guess, "abcdefgh")) == [401] * 5 + [429] * 3
    assert guess(PASSWORD, "2001:db8::2") == 429  # the same /64
    assert guess(PASSWORD, "192.0.2.1") == 200


@sqlite_only
@pytest.mark.parametrize("limit", ["BY_NETWORK", "BY_NAME"])
def test_guesses_spread_over_names_or_networks_are_throttled_for_a_while(db, monkeypatch, limit):
    monkeypatch.setattr(sessions, limit, 2)

    def guess(number):
        name, address = (f"user{number}", "192.0.2.1") if limit == "BY_NETWORK" else ("ada", f"192.0.2.{number}")
        with pytest.raises(Refusal) as refusal:
            sessions.sign_in(db, name, "wrong", Client(address))
        return refusal.value.status

    assert [guess(number) for number in range(3)] == [401, 401, 429]
    monkeypatch.setattr(sessions, "WINDOW_SECONDS", 0)
    assert guess(3) == 401


@sqlite_only
def test_a_session_expires(admin, db, settings, monkeypatch):
    later = time.time() + sessions.SESSION_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert admin.get(f"{SITE}/queue").status_code == 303
    sessions.drop_expired(db, settings)
    with db.read() as connection:
        assert connection.execute(select(session_store.sessions)).all() == []


@sqlite_only
def test_a_new_password_needs_the_old_one_and_ends_the_other_sessions(admin, db):
    other = sessions.sign_in(db, "ada", PASSWORD, Client("192.0.2.1"))
    assert admin.post("/console/me/password", data={"current": "no", "password": "x" * 12}).status_code == 403
    assert admin.post("/console/me/password", data={"current": PASSWORD, "password": "short"}).status_code == 422
    assert admin.post("/console/me/password", data={"current": PASSWORD, "password": "caf\xe9" * 3}).status_code == 200

    assert sessions.visitor_of(db, other) is None
    assert admin.get("/console/me").status_code == 200
    assert sign_in(admin, "ada", "cafe\u0301" * 3).status_code == 303


@sqlite_only
def test_one_session_can_be_ended_from_another(admin, db):
    other = sessions.sign_in(db, "ada", PASSWORD, Client("192.0.2.1"))
    session = html(admin.get("/console/me")).css_first("[name=session]").attributes["value"]
    admin.post("/console/me/end-session", data={"session": session})
    assert sessions.visitor_of(db, other) is None


def test_the_first_admin_needs_an_admin_key_for_every_site_and_is_made_once(web, db, site):
    def set_up(key, name="ada"):
        return web.post("/console/set-up", data={"key": key, "name": name, "password": PASSWORD}).status_code

    assert [set_up(""), set_up("wrong"), set_up(keys.issue(db, site, "admin", "test")[1])] == [401, 401, 403]
    assert not db.ask(any_owner)
    assert set_up(ADMIN_KEY) == 303
    assert web.get(f"{SITE}/settings/users").status_code == 200
    assert set_up(ADMIN_KEY, "bob") == 409


@sqlite_only
def test_users_are_managed_on_the_command_line(web, db):
    from typer.testing import CliRunner

    from chaffwall.cli.main import cli

    def typing(password, *arguments):
        assert CliRunner().invoke(cli, ["users", *arguments], input=f"{password}\r\n").exit_code == 0

    typing(PASSWORD, "add", "ada", "moderator")
    sign_in(web, "ada")
    assert web.get(f"{SITE}/settings").status_code == 403
    chaffwall("users", "role", "ada", "admin")
    assert web.get(f"{SITE}/settings").status_code == 200
    assert chaffwall("users", "list", "--json").stdout == '{"items": [{"name": "ada", "role": "admin"}]}\n'

    assert [sign_in(web, "ada", "wrong").status_code for _ in range(6)][-1] == 429
    typing("another long password", "password", "ada")
    assert web.get(f"{SITE}/queue").status_code == 303
    assert sign_in(web, "ada", "another long password").status_code == 303
    chaffwall("users", "sign-out", "ada")
    assert web.get(f"{SITE}/queue").status_code == 303
    chaffwall("users", "remove", "ada")
    assert sign_in(web, "ada", "another long password").status_code == 401
