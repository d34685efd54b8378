"""Stores what a scan found: notes, ties, groups, suspects and the order of products."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

import numpy as np
from sqlalchemy import Connection

from chaffwall.chunking import in_chunks
from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.scan.groups import Group
from chaffwall.classifiers.graph.scan.looks import Look
from chaffwall.classifiers.graph.scan.notes import account_notes, product_notes
from chaffwall.classifiers.graph.scan.reviews import UNLABELLED, Reviews
from chaffwall.classifiers.graph.scan.scoring import Scan
from chaffwall.domain import keyed_hash
from chaffwall.ids import new_id
from chaffwall.services.graph.rings import standing_decisions
from chaffwall.services.graph.writing import ROWS_A_WRITE, writing
from chaffwall.services.operations.jobs import Work
from chaffwall.store.graph import activity, products, rings, suspects, ties
from chaffwall.store.tables import RingRow, TieRow


def earlier_groups(connection: Connection, site_id: int, reviews: Reviews) -> list[Group]:
    rows = rings.every(connection, site_id)
    by_ring = rings.reviews_of(connection, site_id, [row.id for row in rows])
    numbers = reviews.numbers_of({review.id for own in by_ring.values() for review in own})
    labels = {id_: decision.action for id_, decision in standing_decisions(connection, site_id, rows).items()}
    members = ([numbers[review.id] for review in by_ring[row.id] if review.id in numbers] for row in rows)
    return [
        Group(row.kind, np.array(sorted(own), np.intp), row.strength, row.cause, row.id, labels.get(row.id))
        for row, own in zip(rows, members, strict=True)
    ]


def store_groups(connection: Connection, site_id: int, reviews: Reviews, result: Scan, now: float) -> None:
    earlier = {row.id: row for row in rings.every(connection, site_id)}
    rows, members = [], {}
    for place, (group, reason) in enumerate(zip(result.groups, result.group_reasons, strict=True), 1):
        id_ = group.id or new_id()
        found_at = earlier.pop(id_).found_at if id_ in earlier else now
        rows.append(
            RingRow(site_id, id_, place, found_at, now, group.kind, round(group.strength, 1), group.cause, reason)
        )
        members[id_] = [reviews.ids[review] for review in group.reviews]
    # A moderator may have decided a burst while this scan was clearing it.
    decided = standing_decisions(connection, site_id, list(earlier.values()))
    for id_, own in rings.reviews_of(connection, site_id, earlier.keys() & decided.keys()).items():
        rows.append(earlier[id_]._replace(position=len(rows) + 1))
        members[id_] = [review.id for review in own]
    rings.replace(connection, site_id, rows, members)


def store_suspects(
    connection: Connection, site_id: int, reviews: Reviews, result: Scan, looks: Sequence[Look]
) -> set[str]:
    """Those with a cause and those with these looks. Returns the accounts on whose labels any of them rests."""
    causes = {look.review: look.rests_on for look in looks}
    causes |= {review: result.rests_on(review) for review in np.flatnonzero(result.has_cause).tolist()}
    rests_on = {
        reviews.ids[review]: reviews.accounts[cause] if cause >= 0 else None for review, cause in causes.items()
    }
    suspects.replace(connection, site_id, rests_on)

    undecided = np.isin(np.arange(len(reviews.ids)), list(causes)) & (reviews.labels == UNLABELLED)
    in_order = (reviews.products[product] for product in result.products_by_harm(undecided))
    products.replace_order(connection, site_id, ((target, reviews.titles.get(target, "")) for target in in_order))
    return {account for account in rests_on.values() if account}


def store_ties(work: Work, reviews: Reviews, result: Scan) -> None:
    """Only what changed is written."""
    site, found = work.site, set()
    for tie in result.ties:
        names = {reviews.items[review].account for review in tie.reviews.tolist()} - {None}
        if len(names) > 1:
            mark = keyed_hash(tie.mark, site.secret)
            found |= {TieRow(site.id, name, tie.kind, mark, tie.people) for name in names if name}
    stored = work.db.ask(ties.every, site.id)
    for write, rows in ((ties.drop, stored - found), (ties.save, found - stored)):
        for chunk in in_chunks(rows, ROWS_A_WRITE):
            with writing(work) as connection:
                write(connection, chunk)


def store_notes(work: Work, reviews: Reviews, result: Scan, now: float) -> None:
    """An account or a product that has left the graph loses its note."""
    of_accounts, of_products = work.db.ask(activity.noted, work.site.id)
    gone_accounts, gone_products = of_accounts.difference(reviews.accounts), of_products.difference(reviews.products)
    # A site that is replaying its past has no reviews of today.
    today = min(now // DAY, float(np.nanmax(reviews.graph.day, initial=0)))
    notes = zip_longest([*reviews.accounts, *gone_accounts], account_notes(result))
    for chunk in in_chunks(((name, note) for name, note in notes if name), ROWS_A_WRITE):
        _save_changed(work, dict(chunk), {})
    noted = zip_longest([*reviews.products, *gone_products], product_notes(result, today))
    for others in in_chunks(noted, ROWS_A_WRITE):
        _save_changed(work, {}, dict(others))


def _save_changed(work: Work, by_account: Mapping[str, object], by_product: Mapping[str, object]) -> None:
    work.progress("Storing what the scan found", 0, 0)
    stored = work.db.ask(activity.load, work.site.id, by_account, by_product)
    by_account = {name: note for name, note in by_account.items() if note != stored.account_notes.get(name)}
    by_product = {name: note for name, note in by_product.items() if note != stored.product_notes.get(name)}
    if by_account or by_product:
        with writing(work) as connection:
            activity.save_notes(connection, work.site.id, by_account, by_product)
