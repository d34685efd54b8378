"""Races between judging and everything else that writes."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from chaffwall.domain import Record
from chaffwall.errors import Unavailable
from chaffwall.services.access import sites
from chaffwall.services.moderating import labels, lists
from chaffwall.services.operations import jobs
from chaffwall.services.verdicts import judging, storing
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from tests.app.console.visiting import copies, submit

TEXT = "The reading group meets in the library on the first Monday of every month, and everyone is welcome."
FIVE = [copy | {"content": TEXT} for copy in copies(5)]


def test_an_edit_is_held_if_its_comment_is_removed_while_it_is_judged(db, site, monkeypatch):
    [first], judge = submit(db, site, [{"external_id": "1", "content": "Hello"}]), judging.judge

    def judge_and_remove(*arguments, **options):
        labels.give(db, site, [first.id], "remove", "user:ada")
        return judge(*arguments, **options)

    monkeypatch.setattr(judging, "judge", judge_and_remove)

    assert submit(db, site, [{"external_id": "1", "content": "Hello again"}])[0].standing == "hold"


def test_no_race_between_a_removal_and_an_edit_publishes_it(serve):
    client = serve().client
    with ThreadPoolExecutor() as pool:
        for n in range(80):
            first = client.post("/v1/comments", json={"external_id": n, "content": f"Note {n}"}).json()
            edit = pool.submit(client.post, "/v1/comments", json={"external_id": n, "content": f"Note {n}, edited"})
            time.sleep(n % 8 / 2_000)
            client.put(f"/v1/submissions/{first['id']}/removal").raise_for_status()
            edit.result().raise_for_status()

    assert client.get("/v1/submissions?folder=published").json()["items"] == []


def test_a_batch_that_was_not_stored_leaves_nothing_in_memory(db, site, monkeypatch):
    def fail(*_):
        raise Unavailable("The database is locked.")

    worker, offer = Pipeline(db), Offer(site, [Record(**copy) for copy in FIVE])
    with monkeypatch.context() as locked, pytest.raises(Unavailable):
        locked.setattr(storing, "store", fail)
        worker.judge([offer])

    rows = [row for _, row in worker.judge([offer])[0]]

    assert [row.verdict for row in rows] == ["ham"] * 4 + ["hold"]
    assert {row.campaign for row in rows[1:]} == {rows[0].id}


def test_copies_that_wait_for_the_write_lock_are_judged_as_without_it(db, site, client):
    client.get("/v1/stats")
    with ThreadPoolExecutor() as pool:
        with db.write(site.id):
            sent = [pool.submit(client.post, "/v1/comments", json=copy) for copy in FIVE]
            time.sleep(0.5)
        verdicts = sorted(answer.result().json()["verdict"] for answer in sent)

    rows = client.get("/v1/submissions").json()["items"]
    assert verdicts == ["ham"] * 4 + ["hold"]
    assert {row["campaign"] for row in rows} == {rows[-1]["id"]}


def test_sites_in_one_batch_get_the_verdicts_that_each_would_get_alone(db, site, run_jobs):
    trained, listed, plain = site, sites.create(db, "listed", "test"), sites.create(db, "plain", "test")
    labels.give(db, trained, [row.id for row in submit(db, trained, ["zorblax deals today"])], "spam", "user:ada")
    jobs.request(db, trained, "retrain", "test")
    run_jobs()
    lists.add(db, listed, "allow", "domain", "casino-bonus.example", "test")
    texts = "Free spins at https://casino-bonus.example/win", TEXT, "zorblax deals for you", "Thanks!"
    offers = [Offer(each, [Record(content=text)], dry_run=True) for text in texts for each in (plain, trained, listed)]

    def said(outcomes):
        return [(row.site_id, row.model, row.score, row.reasons) for [(_, row)] in outcomes]

    together = said(Pipeline(db).judge(offers))

    assert together == said(Pipeline(db).judge([offer])[0] for offer in offers)
    assert together[0][2] != together[2][2] and together[6][2] != together[7][2]
