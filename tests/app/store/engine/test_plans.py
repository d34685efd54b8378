"""A look-up reads a few rows, whatever else the database holds and whatever its planner believes."""

import time
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import pytest

from chaffwall.domain import FileRecord, Record
from chaffwall.services.access import sites
from chaffwall.services.moderating import labels as labelling
from chaffwall.services.moderating import search as searching
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.services.webhooks import endpoints, outbox
from chaffwall.store import accounts, akismet, labels, privacy, submissions, webhooks
from chaffwall.store.engine.database import driver_of
from chaffwall.store.graph import reviews
from chaffwall.store.submissions import Filter, history, search, used_tokens
from chaffwall.store.tables import UsedToken
from tests.support import postgres_only, sqlite_only


def fill(db, site, count):
    with db.write(site.id) as connection:
        connection.exec_driver_sql("ALTER TABLE submissions SET (autovacuum_enabled = off)")
    pipeline = Pipeline(db)
    for start in range(0, count, 100):
        pipeline.judge([Offer(site, [Record(content="Hi", external_id=str(n)) for n in range(start, start + 100)])])


def rows_read(db, site, look_up, table="submissions"):
    """On PostgreSQL. An index's entries count, whether or not their rows are fetched."""
    read = f"SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname LIKE '{table}%%'"
    with db.write(site.id) as connection:
        before = connection.exec_driver_sql(read).scalar()
        look_up(connection, site.id)
        return connection.exec_driver_sql(read).scalar() - before


def look_for_unknowns(connection, site_id):
    history.versions(connection, site_id, ["unknown"])
    submissions.by_id(connection, site_id, ["unknown"])
    submissions.page(connection, site_id, Filter(account="unknown"), cursor=None, limit=1)


@postgres_only
def test_a_new_database_is_not_read_whole_for_each_arrival(db, site):
    fill(db, site, 2_000)
    assert rows_read(db, site, look_for_unknowns) < 10


@postgres_only
def test_a_new_site_is_not_read_whole_for_each_arrival(db, site):
    fill(db, site, 2_000)
    with db.write(site.id) as connection:
        connection.exec_driver_sql("ANALYZE submissions")
    fill(db, shop := sites.create(db, "shop", "test"), 500)
    assert rows_read(db, shop, look_for_unknowns) < 10


@postgres_only
@pytest.mark.parametrize("table", ["submissions", "accounts"])
def test_a_large_site_among_many_tiny_ones_is_not_read_whole_for_each_arrival(db, site, table):
    tiny = [sites.create(db, f"tiny-{number}", "test") for number in range(60)]
    for each, count in ((site, 400), *((each, 1) for each in tiny)):
        records = [FileRecord(content="Hi", author_id=f"u{n}", label="ham") for n in range(count)]
        Pipeline(db).judge([Offer(each, records)])
    with db.write(site.id) as connection:
        connection.exec_driver_sql("ANALYZE")

    def look_up(connection, site_id):
        look_for_unknowns(connection, site_id)
        accounts.named(connection, site_id, ["unknown"])

    assert rows_read(db, site, look_up, table) < 10


@postgres_only
def test_a_quiet_site_is_not_sought_among_the_rows_of_a_busy_one(db, site):
    fill(db, site, 100)
    fill(db, sites.create(db, "shop", "test"), 2_000)
    with db.write(site.id) as connection:
        connection.exec_driver_sql("ANALYZE submissions")

    def look_for_the_latest(connection, site_id):
        history.status(connection, site_id)
        search.sites_behind(connection)
        submissions.page(connection, site_id, Filter(), cursor=None, limit=1)

    assert rows_read(db, site, look_for_the_latest) < 50


@postgres_only
def test_labels_that_are_newer_than_the_statistics_are_not_read_for_each_arrival(db, site):
    fill(db, site, 2_000)
    labelling.give(db, site, [row.id for row in submissions.stream(db, site.id, Filter())][:150], "ham", "test")
    assert rows_read(db, site, history.status) < 10


@postgres_only
@pytest.mark.parametrize("idle_hooks", [1, 9])
def test_one_hook_s_backlog_is_not_read_to_find_the_hooks_with_work(db, site, idle_hooks):
    shop = sites.create(db, "shop", "test")
    for number in range(idle_hooks):
        endpoints.add(db, shop, f"https://shop.example/hook-{number}", "test")
    endpoints.add(db, site, "https://blog.example/hook", "test")
    with db.write(site.id) as connection:
        [hook] = webhooks.of_site(connection, site.id)
        webhooks.enqueue(connection, [outbox.message_of(hook, "verdict.changed", {}) for _ in range(2_000)])
        connection.exec_driver_sql("ANALYZE")

    def look_for_work(connection, site_id):
        assert webhooks.with_work(connection, time.time(), 10) == [hook]
        assert webhooks.sites_with_messages_before(connection, time.time()) == [site_id]

    assert rows_read(db, site, look_for_work, "webhook_deliveries") < 50


@postgres_only
def test_one_site_s_tokens_are_not_read_to_find_the_sites_with_old_ones(db, site):
    sites.create(db, "shop", "test")
    with db.write(site.id) as connection:
        used_tokens.add(connection, [UsedToken(site.id, str(n), str(n), n) for n in range(2_000)])
        connection.exec_driver_sql("ANALYZE")

    def look_for_old(connection, site_id):
        assert used_tokens.sites_with_older(connection, 1_500) == [site_id]

    assert rows_read(db, site, look_for_old, "used_tokens") < 50


@postgres_only
def test_a_site_is_not_read_whole_for_one_of_its_own_ids(db, site):
    fill(db, site, 2_000)
    while searching.index_step(db, site.id):
        pass

    def look_up(connection, _):
        same_transaction = SimpleNamespace(read=partial(nullcontext, connection))
        assert len(searching.page(same_transaction, site, Filter(external_id="7"), "", cursor=None, limit=9).items) == 1

    assert rows_read(db, site, look_up) < 10


def paging(**wanted):
    return lambda connection, site_id: submissions.page(connection, site_id, Filter(**wanted), cursor=None, limit=1)


NARROW_QUESTIONS = {
    "an author's approved texts": paging(account="nobody", label="ham"),
    "a page's published texts": paging(target_id="nowhere", verdict="ham"),
    "a campaign's published copies": paging(campaign="none", folder="published"),
    "whether an author is new": lambda *where: history.with_published(*where, ["nobody"]),
    "an author's published reviews": lambda *where: reviews.published_by(*where, ["nobody"]),
    "the texts of a page": lambda *where: akismet.texts_by_id_prefix(*where, ["nowhere"], ["a"], through=10_000),
    "who gave a label": lambda *where: labels.decisions_behind(*where, [1]),
    "a submission's waiting messages": lambda *where: webhooks.replace_pending(*where, "verdict.changed", ["none"]),
    "a submission's mentions": lambda *where: privacy.erase_mentions(*where, ["none"]),
}


@sqlite_only
def test_sqlite_answers_a_narrow_question_from_the_narrow_index(db, site):
    rows = 600
    endpoints.add(db, site, "https://blog.example/hook", "test")
    records = [Record(content="Hi", external_id=str(n), author_id=f"u{n}", target_id="post") for n in range(rows)]
    Pipeline(db).judge([Offer(site, records)])
    ids = [row.id for row in submissions.stream(db, site.id, Filter())]
    for label in ("spam", "ham"):
        labelling.give(db, site, ids, label, "test")

    slow = set()
    with db.write(site.id) as connection:
        for name, ask in NARROW_QUESTIONS.items():
            # Called once a statement has taken as many steps as the site has rows.
            driver_of(connection).set_progress_handler(partial(slow.add, name), rows)
            ask(connection, site.id)
        driver_of(connection).set_progress_handler(None, 0)
    assert slow == set()
