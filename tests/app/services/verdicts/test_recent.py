from chaffwall.domain import Record
from chaffwall.services.verdicts.pipeline import Offer, Pipeline

TEXT = "The reading group meets in the library on the first Monday of every month, and everyone is welcome."


def test_copies_spread_over_workers_are_one_campaign(db, site):
    workers = [Pipeline(db) for _ in range(3)]

    rows = [
        workers[n % 3].judge([Offer(site, [Record(content=TEXT, author_id=str(n), target_id=str(n))])])[0][0].submission
        for n in range(6)
    ]

    assert [row.campaign for row in rows] == [None, *[rows[0].id] * 5]
    assert (rows[0].verdict, rows[-1].verdict) == ("ham", "hold")
