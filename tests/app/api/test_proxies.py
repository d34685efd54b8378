import pytest
from starlette.testclient import TestClient

from chaffwall.errors import Refusal
from chaffwall.main import create_app
from chaffwall.settings import load_settings
from tests.app.console.visiting import add_user, sign_in
from tests.support import ADMIN_KEY, sqlite_only
from tests.system.stored_formats import contents

FORWARDED = {"X-Forwarded-For": "192.0.2.66, 198.51.100.7", "X-Forwarded-Proto": "https"}


@sqlite_only
@pytest.mark.parametrize(
    ("trusted", "peer", "believed"),
    [("", "127.0.0.1", False), ("10.0.0.0/8, ::1", "127.0.0.1", False), ("10.0.0.0/8, ::1", "10.1.2.3", True)],
)
def test_forwarded_headers_are_believed_only_from_configured_proxies(db, site, monkeypatch, trusted, peer, believed):
    monkeypatch.setenv("CHAFFWALL_TRUSTED_PROXIES", trusted)
    add_user(db, site, "ada", "moderator")

    with TestClient(create_app(), headers=FORWARDED, client=(peer, 1), follow_redirects=False) as web:
        cookie = sign_in(web, "ada").headers["set-cookie"]

    assert contents(db)["sessions"][0]["address"] == ("198.51.100.7" if believed else peer)
    assert ("Secure" in cookie) == believed


@sqlite_only
def test_a_proxys_address_in_a_record_says_nothing_of_its_author(db, monkeypatch):
    monkeypatch.setenv("CHAFFWALL_TRUSTED_PROXIES", "203.0.113.0/24")

    with TestClient(create_app(), headers={"Authorization": f"Bearer {ADMIN_KEY}"}) as client:
        for ip in ("203.0.113.5", "198.51.100.7"):
            client.post("/v1/comments", json={"content": "Hello", "ip": ip})

    networks = {row["ip"]: bool(row["network"]) for row in contents(db)["submissions"]}
    assert networks == {"203.0.113.5": False, "198.51.100.7": True}


def test_a_proxy_must_be_an_address(monkeypatch):
    monkeypatch.setenv("CHAFFWALL_TRUSTED_PROXIES", "nginx")

    with pytest.raises(Refusal, match="CHAFFWALL_TRUSTED_PROXIES"):
        load_settings()
