"""Counts of submissions' labels by who gave them."""

from sqlalchemy import ColumnElement, Connection, FromClause, func, select

from chaffwall.store.tables import labels, submissions

_L, _S = labels.c, submissions.c


def standing_labels(connection: Connection, site_id: int) -> dict[str, tuple[int, int]]:
    """Spam, and ham."""
    stands = (_L.site_id == _S.site_id) & (_L.number == _S.label_number)
    counts = (func.count().filter(_L.label == label) for label in ("spam", "ham"))
    query = select(_L.actor, *counts).join_from(submissions, labels, stands)
    query = query.where(_S.site_id == site_id, _S.label_number.is_not(None)).group_by(_L.actor)
    return {actor: (spam, ham) for actor, spam, ham in connection.execute(query)}


def shared_labels(connection: Connection, site_id: int) -> dict[str, tuple[int, int]]:
    """The submissions that someone else has labelled too, and those that they labelled differently.

    A label that was taken back counts for nobody.
    """
    other = labels.alias()
    same = (other.c.site_id == _L.site_id) & (other.c.subject_id == _L.subject_id) & (other.c.actor != _L.actor)
    subjects = func.count(_L.subject_id.distinct())
    query = select(_L.actor, subjects, subjects.filter(other.c.label != _L.label)).join_from(labels, other, same)
    for side in (labels, other):
        query = query.where(side.c.site_id == site_id, side.c.subject == "submission", side.c.label.is_not(None))
        query = query.where(~_is_withdrawn(side))
    return {actor: (shared, disputed) for actor, shared, disputed in connection.execute(query.group_by(_L.actor))}


def _is_withdrawn(label: FromClause) -> ColumnElement[bool]:
    """By a withdrawal that has not been undone. An undo cannot be, so the chain ends there."""
    withdrawal, undo = labels.alias(), labels.alias()
    is_undone = select(undo.c.number).where(_takes_back(undo, withdrawal)).exists()
    return select(withdrawal.c.number).where(_takes_back(withdrawal, label), ~is_undone).exists()


def _takes_back(later: FromClause, earlier: FromClause) -> ColumnElement[bool]:
    same_subject = (later.c.site_id == earlier.c.site_id) & (later.c.subject_id == earlier.c.subject_id)
    return same_subject & (later.c.undoes == earlier.c.number)
