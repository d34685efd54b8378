"""Every later version must open what earlier ones stored, whole."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import update

from chaffwall.classifiers.text import FEATURE_VERSION
from chaffwall.services.learning import models
from chaffwall.services.operations import backups, jobs
from chaffwall.store import tables
from chaffwall.store.access import sites
from chaffwall.store.tables import metadata
from tests.app.console.visiting import SITE, sign_in
from tests.support import sqlite_only
from tests.system.stored_formats import FIXTURES, ODD_RECORD, contents, notes_on, unpacked, write_fixture
from tests.system.test_serving import UNSEEN


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def restored(request, settings, tmp_path):
    backups.restore(settings, unpacked(request.param, tmp_path), "test")
    return request.param


def row_counts(file):
    with closing(sqlite3.connect(file)) as connection:
        names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        names -= {"alembic_version", "sqlite_sequence"}
        return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


def serving_model(client):
    return client.post("/v1/comments?dry_run=true", json=UNSEEN).json()["model"]


def test_the_next_fixture_would_fill_every_table(tmp_path):
    write_fixture(tmp_path)

    filled = {name for name, count in row_counts(unpacked(next(tmp_path.glob("*.gz")), tmp_path)).items() if count}
    assert filled == metadata.tables.keys(), "add a step to stored_formats._fill"


def test_a_stored_database_opens_whole(restored, client, db, tmp_path):
    before, now = row_counts(unpacked(restored, tmp_path)), contents(db)
    assert [name for name, count in before.items() if len(now[name]) < count] == []

    moderator = {"Authorization": f"Bearer {notes_on(restored)['keys']['moderator']}"}
    assert len(client.get("/v1/submissions?limit=1000", headers=moderator).json()["items"]) == before["submissions"] - 1
    retried = client.post("/v1/comments", json=ODD_RECORD)
    stored = client.get(f"/v1/submissions/{retried.json()['id']}").json()
    assert (retried.status_code, stored["version"], stored["ip"]) == (200, 1, None)
    assert (stored["content"], stored["profile"]) == (ODD_RECORD["content"], ODD_RECORD["profile"])
    assert client.get("/v1/rings").json()["items"]
    for path in ("graph", "products", "stats", "suspect-labels", "accounts/member-0", "admin/export", "admin/jobs"):
        assert client.get(f"/v1/{path}").status_code == 200
    assert client.post("/v1/reviews", json={"author_id": "member-0", "target_id": "product-3", "rating": 5}).is_success
    assert client.post("/1.1/verify-key", data={"key": notes_on(restored)["keys"]["akismet"]}).text == "valid"
    sign_in(client, "ada")
    assert client.get(f"{SITE}/queue", follow_redirects=False).status_code == 200

    [model] = now["models"]
    assert serving_model(client) == (model["id"] if model["feature_version"] == FEATURE_VERSION else "starter")


@sqlite_only
def test_a_model_of_an_outdated_feature_version_is_rebuilt_from_the_labels(restored, client, db, site, run_jobs):
    outdated = models.history(db, site).model
    with db.write(site.id) as connection:
        connection.execute(update(tables.models).values(feature_version=FEATURE_VERSION - 1))
        sites.revise(connection, site.id, model_id=None)
    assert serving_model(client) == "starter"  # so that the server no longer has the model in memory
    with db.write(site.id) as connection:
        sites.revise(connection, site.id, model_id=outdated)
    assert serving_model(client) == "starter"

    jobs.schedule(db, site, "retrain", 0, models.retraining_is_due)
    run_jobs()

    assert serving_model(client) not in ("starter", outdated)


def test_the_labels_of_an_earlier_release_belong_to_decisions_that_can_be_undone(restored, client, db, site):
    labelled = client.get("/v1/submissions?label=any&limit=1000").json()["items"]
    made = client.get("/v1/decisions").json()["items"]
    assert {(decision["kind"], decision["covered"]) for decision in made} >= {("selection", 40), ("account", 1)}

    withdrawn = sum(client.delete(f"/v1/decisions/{decision['id']}").json()["withdrawn"] for decision in made)

    assert withdrawn > len(labelled) > 80
    assert client.get("/v1/submissions?label=any").json()["items"] == []
