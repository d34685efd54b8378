"""Products' ratings, names and order."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import Any, Literal, TypeAlias

from sqlalchemy import ColumnElement, Connection, Text, bindparam, case, delete, exists, func, insert, select, true

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.wording import TITLE_LENGTH, title_of
from chaffwall.classifiers.text.disguises.letters import plain_letters
from chaffwall.store.engine.dialects import Prepared, among, each
from chaffwall.store.engine.paging import Page, paged
from chaffwall.store.tables import product_order, submissions, suspect_reviews

State: TypeAlias = Literal["trusted", "doubted", "held", "rejected"]
"""Shoppers see the first two. The middle two are the undecided suspects."""
Tally: TypeAlias = defaultdict[State, Counter[float | None]]
"""Reviews by their state and their rating."""

_S = submissions.c
_SCANNED = exists().where(suspect_reviews.c.site_id == _S.site_id, suspect_reviews.c.submission_id == _S.id)
_STATE = case(
    (_S.label == "ham", "trusted"),
    ((_S.label == "spam") | (_S.verdict == "spam"), "rejected"),
    (_S.verdict == "hold", "held"),
    (_S.watch_only & (_S.judged != "ham") | _SCANNED, "doubted"),
    else_="trusted",
)
_ADD_ORDER = Prepared(insert(product_order).values({c.name: bindparam(c.name) for c in product_order.c}))
DAY_WRITTEN = func.floor(func.coalesce(_S.created_at, _S.received_at) / DAY)


def tallies(
    connection: Connection,
    site_id: int,
    targets: Collection[str],
    by: ColumnElement[Any] = _S.target_id,
    *,
    with_removed: bool = False,
) -> dict[Any, Tally]:
    """The products' reviews, for each value of `by`."""
    reviews = (
        select(by.label("part"), _STATE.label("state"), _S.rating)
        .where(_S.site_id == site_id, among(_S.target_id, targets), _S.kind == "review", ~_S.superseded)
        .where(true() if with_removed else ~_S.removed)
        .subquery()
    )
    found: dict[Any, Tally] = {}
    for part, state, rating, count in connection.execute(select(reviews, func.count()).group_by(*reviews.c)):
        found.setdefault(part, defaultdict(Counter))[state][rating] = count
    return found


def titles(connection: Connection, site_id: int, targets: Collection[str]) -> dict[str, str]:
    """From the latest `context` sent with each, or else its id."""
    names = each("targets", Text)
    latest = select(func.substr(_S.context, 1, TITLE_LENGTH)).where(
        _S.site_id == site_id, _S.target_id == names.c.value, _S.context.is_not(None)
    )
    query = select(names.c.value, latest.order_by(_S.seq.desc()).limit(1).scalar_subquery())
    return {target: title_of(text or "") or target for target, text in connection.execute(query, {"targets": targets})}


def page(connection: Connection, site_id: int, words: str, *, cursor: int | None, limit: int) -> Page[str]:
    """Those whose title or id holds all the words."""
    having = (product_order.c.name.contains(word, autoescape=True) for word in _searched(words).split())
    query = select(product_order.c.target_id).where(product_order.c.site_id == site_id, *having)
    return paged(connection, query, product_order.c.position, itemgetter(0), cursor=cursor, limit=limit, rising=True)


def replace_order(connection: Connection, site_id: int, titled: Iterable[tuple[str, str]]) -> None:
    """From ids and titles."""
    connection.execute(delete(product_order).filter_by(site_id=site_id))
    rows = [(site_id, place, id_, _searched(f"{title} {id_}")) for place, (id_, title) in enumerate(titled, 1)]
    _ADD_ORDER.many(connection, rows)


def _searched(text: str) -> str:
    return plain_letters(text).casefold()
