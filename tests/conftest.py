import os
import shutil
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from sqlalchemy import make_url

from tests.support import ADMIN_KEY, Server, require

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

POSTGRES_URL = os.environ.get("CHAFFWALL_TEST_POSTGRES_URL")
for name in [name for name in os.environ if name.startswith("CHAFFWALL_") and "_TEST_" not in name]:
    del os.environ[name]  # a developer's own database must never be the one under test


@contextmanager
def postgres_database(template="template1"):
    import psycopg

    require(POSTGRES_URL, "PostgreSQL: set CHAFFWALL_TEST_POSTGRES_URL to a role that may create databases")
    name = f"chaffwall_test_{uuid.uuid4().hex}"
    with psycopg.connect(POSTGRES_URL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_url(POSTGRES_URL).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def migrated(**values):
    from chaffwall.services.operations.startup import open_database
    from chaffwall.settings import Settings

    open_database(Settings(**values)).close()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template") / "data"
    migrated(data_dir=folder)
    return folder


@pytest.fixture(scope="session")
def postgres_template():
    with postgres_database() as url:
        migrated(database_url=url)
        yield make_url(url).database


@pytest.fixture
def empty_postgres_url():
    """A database that has never been migrated."""
    with postgres_database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def backend(request):
    return request.param


@pytest.fixture
def environment(backend, tmp_path, request, monkeypatch):
    """The CHAFFWALL_* variables of a fresh installation. They are also set for this process."""
    values = {"CHAFFWALL_DATA_DIR": str(tmp_path / "data"), "CHAFFWALL_ADMIN_KEY": ADMIN_KEY}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    if backend == "sqlite":
        shutil.copytree(request.getfixturevalue("sqlite_template"), tmp_path / "data")
        yield values
    else:
        with postgres_database(request.getfixturevalue("postgres_template")) as url:
            monkeypatch.setenv("CHAFFWALL_DATABASE_URL", url)
            yield {**values, "CHAFFWALL_DATABASE_URL": url}


@pytest.fixture
def settings(environment):
    from chaffwall.settings import Settings

    return Settings()


@pytest.fixture
def db(settings):
    from chaffwall.services.operations.startup import open_database

    database = open_database(settings)
    yield database
    database.close()


@pytest.fixture
def site(db):
    from chaffwall.services.access import sites

    return sites.named(db, "default")


@pytest.fixture
def client(settings):
    """The application in this process, called with the admin key. No worker runs: see `run_jobs`."""
    from starlette.testclient import TestClient

    from chaffwall.main import create_app

    with TestClient(create_app(settings), headers={"Authorization": f"Bearer {ADMIN_KEY}"}) as client:
        yield client


@pytest.fixture
def run_jobs(db, settings):
    """Runs every queued job, in this process."""
    from chaffwall.jobs.child import perform
    from chaffwall.services.operations import jobs

    def run():
        while job := jobs.claim(db, 60):
            perform(db, settings, job)

    return run


@pytest.fixture
def serve(environment, tmp_path):
    """Starts real `chaffwall serve` processes on loopback: serve("--workers", "2", CHAFFWALL_JOB_SLOTS="0")."""
    servers = []

    def start(*arguments, **variables):
        servers.append(Server(tmp_path / f"server-{len(servers)}.log", arguments, {**environment, **variables}))
        return servers[-1].ready()

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    program = shutil.which("chromium") or "/usr/bin/chromium"
    require(Path(program).exists(), "Chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])
        yield chromium
        chromium.close()
