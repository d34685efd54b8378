"""What a look-up reads on PostgreSQL, when its statistics are out of date."""

from chaffwall.domain import Record
from chaffwall.services.access import sites
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.store import submissions
from chaffwall.store.submissions import history
from tests.support import postgres_only


def fill(db, site, count):
    with db.write(site.id) as connection:
        connection.exec_driver_sql("ALTER TABLE submissions SET (autovacuum_enabled = off)")
    pipeline = Pipeline(db)
    for start in range(0, count, 100):
        pipeline.judge([Offer(site, [Record(content="Hi", external_id=str(n)) for n in range(start, start + 100)])])


def rows_read_by_look_ups(db, site):
    fetched = "SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'submissions'"
    with db.write(site.id) as connection:
        before = connection.exec_driver_sql(fetched).scalar()
        history.versions(connection, site.id, ["unknown"])
        submissions.by_id(connection, site.id, ["unknown"])
        submissions.page(connection, site.id, submissions.Filter(account="unknown"), cursor=None, limit=1)
        return connection.exec_driver_sql(fetched).scalar() - before


@postgres_only
def test_a_new_database_is_not_read_whole_for_each_arrival(db, site):
    fill(db, site, 2_000)
    assert rows_read_by_look_ups(db, site) < 10


@postgres_only
def test_a_new_site_is_not_read_whole_for_each_arrival(db, site):
    fill(db, site, 2_000)
    with db.write(site.id) as connection:
        connection.exec_driver_sql("ANALYZE submissions")
    fill(db, shop := sites.create(db, "shop", "test"), 500)
    assert rows_read_by_look_ups(db, shop) < 10
