"""A release that reads texts differently. Its predecessor is played by one that spells every word backwards."""

import pytest
from sqlalchemy import select, update

from chaffwall.classifiers.text import FEATURE_VERSION, reading
from chaffwall.services.moderating.search import index_step
from chaffwall.services.operations import jobs, renewal
from chaffwall.services.operations.startup import open_database
from chaffwall.store import tables
from chaffwall.store.submissions import terms as search_terms

TEXTS = [f"The {thing} by the harbour wall was closed all through the long wet spring" for thing in ("inn", "mill")]
TEXTS += ["Quince keeps until March in a cool dark cellar on straw", "Walnuts need drying for three weeks at least"]


@pytest.fixture
def ids(client, db, site, settings, monkeypatch):
    """Stored, the first labelled as spam, by the earlier release; then the database is opened by this one."""
    for module in ("store.submissions", "services.moderating"):
        monkeypatch.setattr(f"chaffwall.{module}.search.BLOCK", 16)
    with monkeypatch.context() as earlier:
        earlier.setattr(reading, "settle", lambda text: text.casefold()[::-1])
        earlier.setattr(search_terms, "split_words", lambda text: text[::-1].split())
        texts = [TEXTS[0], *(f"Filler number {number}" for number in range(40)), *TEXTS[2:]]
        results = client.post("/v1/submissions/batch", json={"items": [{"content": text} for text in texts]}).json()
        ids = [result["id"] for result in results["results"]]
        client.put(f"/v1/submissions/{ids[0]}/label", json={"label": "spam"})
        index_step(db, site.id)
    with db.write(site.id) as connection:
        connection.execute(update(tables.sites).values(feature_version=FEATURE_VERSION - 1))
    assert verdict(client, TEXTS[0]) == "ham"
    open_database(settings).close()
    return ids


def verdict(client, text):
    return client.post("/v1/comments?dry_run=true", json={"content": text}).json()["verdict"]


def found(client, word):
    return [item["id"] for item in client.get("/v1/submissions", params={"q": word}).json()["items"]]


def test_labels_count_before_the_job_has_run(ids, client):
    client.put(f"/v1/submissions/{ids[-2]}/label", json={"label": "spam"})

    assert [verdict(client, text) for text in TEXTS] == ["spam", "hold", "spam", "ham"]


def test_the_job_renews_the_rest_and_carries_on_where_it_was_broken_off(ids, client, db, site, settings, run_jobs):
    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        renewal.renew_site(jobs.Work(db, settings, site, "test", progress=interrupt))
    assert (found(client, "harbour"), found(client, "walnuts")) == ([ids[0]], [])

    for _ in range(2):
        jobs.schedule(db, site, renewal.JOB, 0, renewal.is_due)
        run_jobs()

    [job] = jobs.latest(db, site, limit=5)
    assert 0 < job.result["changed"] < len(ids) - 1
    assert (found(client, "harbour"), found(client, "walnuts")) == ([ids[0]], [ids[-1]])


def test_a_deletion_meanwhile_leaves_none_of_the_earlier_terms(ids, client, db):
    def terms():
        with db.read() as connection:
            return set(connection.scalars(select(tables.search_postings.c.term)))

    assert search_terms.term_id("stunlaw") in terms()
    client.delete(f"/v1/submissions/{ids[-1]}")
    assert search_terms.term_id("stunlaw") not in terms()
    assert search_terms.term_id("ecniuq") in terms()
