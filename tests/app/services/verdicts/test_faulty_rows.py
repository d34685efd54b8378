"""One row never takes others with it."""

import json
import time

import pytest
from sqlalchemy import update

from chaffwall.classifiers import model
from chaffwall.classifiers.text import markup
from chaffwall.services.access import sites
from chaffwall.services.moderating import search
from chaffwall.services.operations import jobs
from chaffwall.store import tables
from chaffwall.store.submissions import search as index
from tests.app.console.visiting import SITE, add_user, sign_in, submit
from tests.support import chaffwall, sqlite_only
from tests.system.test_serving import label_examples

LONG_NUMBER = "&#" + "0" * 4301 + "65;"
POISON = {"content": "A text that trips the filter", "external_id": "bad-7", "author_id": "u-7", "target_id": "rye"}


@pytest.fixture(params=["reader", "model"])
def fault(request, monkeypatch):
    """A fault that nobody has found yet."""
    unescape, extract = markup.unescape, model.extract

    def trip(text):
        if "trips" in text:
            raise ValueError(text)
        return text

    if request.param == "reader":
        monkeypatch.setattr(markup, "unescape", lambda text: unescape(trip(text)))
    else:
        monkeypatch.setattr(
            model, "extract", lambda items, *more: extract([i for i in items if trip(i.content or "-")], *more)
        )


@pytest.fixture
def admin(client, db, site):
    add_user(db, site, "ada", "admin")
    sign_in(client, "ada")
    return client


def found(client, query):
    return [row["external_id"] for row in client.get("/v1/submissions", params={"q": query}).json()["items"]]


@sqlite_only
@pytest.mark.parametrize("record", [{"content": LONG_NUMBER}, {"title": "Nice <!--", "content": f"{LONG_NUMBER} -->"}])
def test_a_character_number_of_any_length_is_an_ordinary_row(client, db, site, record, caplog):
    answer = client.post("/v1/comments", json={**record, "external_id": "long"})
    search.index_step(db, site.id)

    assert answer.status_code == 201
    assert found(client, "A") == ["long"]
    assert client.delete(f"/v1/submissions/{answer.json()['id']}").status_code == 204
    assert not caplog.records


@sqlite_only
def test_an_import_takes_such_a_number(environment, tmp_path):
    (tmp_path / "yotpo.csv").write_text(f"Review Content,Review Score\n{LONG_NUMBER} kettle,5\n")

    assert json.loads(chaffwall("import", tmp_path / "yotpo.csv", "--json").stdout)["added"] == 1
    assert json.loads(chaffwall("export").stdout)["content"] == "A kettle"


@sqlite_only
def test_a_title_cannot_hide_the_text_that_pages_show(client):
    spam = "Buy cheap viagra and win casino bonus money now at www.pills.example, click here"
    verdicts = [
        client.post("/v1/comments?dry_run=true", json={"title": title, "content": f"{spam} -->"}).json()["verdict"]
        for title in ("Nice", "Nice <!--")
    ]

    assert "ham" not in verdicts


def test_a_row_that_cannot_be_judged_is_held_shown_found_and_deleted(client, admin, db, site, settings, fault, caplog):
    items = [{"content": "Which flour is best?", "external_id": "a"}, POISON, {"content": "Rye", "external_id": "b"}]

    before, bad, after = client.post("/v1/submissions/batch", json={"items": items}).json()["results"]

    assert (before["verdict"], bad["verdict"], after["verdict"]) == ("ham", "hold", "ham")
    assert bad["reasons"][0]["signal"] == "unreadable"
    assert bad["signals"].keys() == before["signals"].keys()
    assert any("could not be" in record.message and record.exc_info for record in caplog.records)
    for page in ("queue", f"submissions/{bad['id']}"):
        assert "trips the" in admin.get(f"{SITE}/{page}").text
    for _ in ("before it is indexed", "after"):
        assert found(client, "bad-7") == found(client, bad["id"]) == ["bad-7"]
        assert found(client, "flour") == ["a"]
        search.index_step(db, site.id)
    assert db.ask(index.unindexed_since, site.id) is None
    assert client.delete(f"/v1/submissions/{bad['id']}").status_code == 204
    assert client.post("/v1/comments", json=POISON).json()["verdict"] == "hold"
    assert client.post("/v1/admin/authors/erase", json={"author_id": "u-7"}).json()["submissions"] == 1


@sqlite_only
def test_an_import_and_a_retraining_go_on_past_it(client, fault, run_jobs, tmp_path):
    rows = [{"content": "Which flour is best?"}, {**POISON, "label": "spam"}, {"content": "Rye"}]
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, rows)))
    label_examples(client)

    assert json.loads(chaffwall("import", tmp_path / "old.jsonl", "--json").stdout)["added"] == 3
    job = client.post("/v1/admin/retrain").json()
    run_jobs()
    assert client.get(f"/v1/admin/jobs/{job['id']}").json()["state"] == "done"


def test_a_stuck_index_and_a_stalled_job_show_and_stop_no_other_site(client, admin, db, site, settings, monkeypatch):
    other, extend = sites.create(db, "shop", "test"), index.extend
    for each in (site, other):
        submit(db, each, [{"content": "Which flour is best?"}])
    jobs.request(db, site, "retrain", "test")
    assert "minutes" not in admin.get(SITE).text
    with db.write(site.id, other.id) as connection:
        connection.execute(update(tables.submissions).values(received_at=time.time() - 3600))
        connection.execute(update(tables.jobs).values(created_at=time.time() - 3600))
    jobs.claim(db, lease_seconds=-1)  # by a worker that then died
    monkeypatch.setattr(index, "extend", lambda c, id_, *a, **k: extend(c, id_, *a, **k) if id_ == other.id else 1 / 0)

    for _ in range(2):
        search.index_gently(db, settings)

    lines = (line.rpartition(" ") for line in client.get("/metrics").text.splitlines() if "_seconds{site" in line)
    seconds = {name: float(value) for name, _, value in lines}
    assert seconds['chaffwall_search_lag_seconds{site="shop"}'] == 0
    assert seconds['chaffwall_search_lag_seconds{site="default"}'] >= 3600
    assert seconds['chaffwall_job_wait_seconds{site="default"}'] >= 3600
    page = admin.get(SITE).text
    assert "The search index is 6" in page and "A background job has waited for 6" in page
