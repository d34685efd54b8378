"""Sites that share a PostgreSQL, and servers that are set up otherwise than ours."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest
from sqlalchemy import make_url
from starlette.testclient import TestClient

from benchmarks.rig.processes import wait_until
from chaffwall.errors import Refusal
from chaffwall.main import create_app
from chaffwall.services.access import sites
from chaffwall.services.moderating import search
from chaffwall.services.operations.startup import open_database
from chaffwall.services.verdicts import intake
from chaffwall.settings import Settings
from chaffwall.store.engine import database
from chaffwall.store.submissions.search import unindexed_since
from tests.conftest import postgres_database
from tests.support import ADMIN_KEY, postgres_only


def post(client, site, number):
    return client.post(f"/v1/comments?site={site}", json={"external_id": number, "content": f"Step {number}?"})


@postgres_only
def test_a_locked_site_keeps_no_other_waiting(client, db, site, settings, monkeypatch):
    shop, waiting = sites.create(db, "shop", "test"), client.app_state["runtime"].intake
    first = post(client, "default", 0).json()["id"]
    with ThreadPoolExecutor(60) as pool:
        with closing(database.Database(settings.url)) as other, other.write(site.id):
            verdicts = [pool.submit(post, client, "default", number) for number in range(1, 4)]
            # More than there are connections, and threads for routes.
            labels = [
                pool.submit(client.put, f"/v1/submissions/{first}/label", json={"label": "ham"}) for _ in range(50)
            ]
            wait_until(lambda: waiting.waiting == 3)

            theirs = post(client, "shop", 1).raise_for_status().json()["id"]
            client.put(f"/v1/submissions/{theirs}/label?site=shop", json={"label": "spam"}).raise_for_status()
            wait_until(lambda: search.index_gently(db, settings) or db.ask(unindexed_since, shop.id) is None)
            assert client.get("/readyz").status_code == 200
            with monkeypatch.context() as later:
                later.setattr(intake, "_STALLED_SECONDS", 0)
                assert [post(client, name, 9).status_code for name in ("default", "shop")] == [503, 201]
            assert not any(answer.done() for answer in (*verdicts, *labels))

        assert [answer.result().status_code for answer in verdicts] == [201] * 3
        assert {answer.result().status_code for answer in labels} == {200}


@postgres_only
@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_a_stricter_default_isolation_changes_nothing(settings, level):
    with psycopg.connect(settings.url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {make_url(settings.url).database} SET default_transaction_isolation = '{level}'")
    headers = {"Authorization": f"Bearer {ADMIN_KEY}"}

    def work(worker):
        with TestClient(create_app(settings), headers=headers) as client:
            ids = [post(client, "default", 100 * worker + number).json()["id"] for number in range(8)]
            return {client.put(f"/v1/submissions/{id_}/label", json={"label": "ham"}).status_code for id_ in ids}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, range(3))) == [{200}] * 3
    with closing(open_database(settings)) as db, db.write(1) as connection:
        assert connection.exec_driver_sql("SHOW transaction_isolation").scalar() == "read committed"


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_cannot_hold_every_text_is_refused(encoding):
    with (
        postgres_database(f"template0 ENCODING '{encoding}' LOCALE 'C'") as url,
        pytest.raises(Refusal, match=f"encoding is {encoding}.*createdb --encoding=UTF8"),
    ):
        open_database(Settings(database_url=url))


def test_an_old_database_is_refused_with_the_version_that_is_needed(empty_postgres_url, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "sqlite3", SimpleNamespace(sqlite_version_info=(3, 34, 1)))
    with pytest.raises(Refusal, match=r"needs SQLite 3\.35 or later, and this Python has 3\.34\.1"):
        open_database(Settings(data_dir=tmp_path))

    monkeypatch.setattr(database, "OLDEST_POSTGRES", 99)
    with pytest.raises(Refusal, match=r"needs PostgreSQL 99 or later, and this server's version is \d+"):
        open_database(Settings(database_url=empty_postgres_url))
