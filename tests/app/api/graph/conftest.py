import pytest

from chaffwall.classifiers.graph.game.rules import Unplayable
from chaffwall.services.graph import scan_job


@pytest.fixture
def without_games(monkeypatch):
    """A game takes seconds, and one test plays it."""

    def refuse(*_, **__):
        raise Unplayable("not in this test")

    monkeypatch.setattr(scan_job, "play", refuse)


@pytest.fixture
def run_scan(client, run_jobs):
    def run(**parameters):
        asked = client.post("/v1/admin/graph-scan", params=parameters)
        assert asked.status_code == 202
        run_jobs()
        job = client.get(f"/v1/admin/jobs/{asked.json()['id']}").json()
        assert job["state"] == "done", job
        return job["result"]

    return run
