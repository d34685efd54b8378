"""Allow and block lists."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, func, select, tuple_

from chaffwall.store.engine.dialects import among
from chaffwall.store.tables import ListEntry, add_row, list_entries


def of_site(connection: Connection, site_id: int) -> list[ListEntry]:
    query = select(*list_entries.c[ListEntry._fields]).where(list_entries.c.site_id == site_id)
    return [ListEntry(*row) for row in connection.execute(query.order_by(list_entries.c.kind, list_entries.c.value))]


def stamp(connection: Connection, site_id: int) -> tuple[object, ...]:
    """It differs after any change, since an entry is never edited and a new one has a new id and time."""
    summary = func.count(), func.max(list_entries.c.id), func.sum(list_entries.c.created_at)
    return tuple(connection.execute(select(*summary).where(list_entries.c.site_id == site_id)).one())


def after(connection: Connection, site_id: int, kind: str, value: str, limit: int) -> list[ListEntry]:
    order = list_entries.c["kind", "value"]
    query = select(*list_entries.c[ListEntry._fields]).filter_by(site_id=site_id).where(tuple_(*order) > (kind, value))
    return [ListEntry(*row) for row in connection.execute(query.order_by(*order).limit(limit))]


def put(connection: Connection, site_id: int, entry: ListEntry) -> None:
    """A value is on one list at a time, so this takes it off the other."""
    same = (list_entries.c.site_id == site_id, list_entries.c.kind == entry.kind, list_entries.c.value == entry.value)
    connection.execute(delete(list_entries).where(*same))
    add_row(connection, entry, site_id=site_id)


def drop(connection: Connection, site_id: int, entry_id: str) -> ListEntry | None:
    query = delete(list_entries).where(list_entries.c.site_id == site_id, list_entries.c.id == entry_id)
    row = connection.execute(query.returning(*list_entries.c[ListEntry._fields])).first()
    return ListEntry(*row) if row else None


def on_authors(connection: Connection, site_id: int, names: Collection[str]) -> list[ListEntry]:
    """The entries of these ids, and of these e-mail addresses in any case."""
    value, addresses = list_entries.c.value, {name.lower() for name in names if "@" in name}
    query = select(*list_entries.c[ListEntry._fields]).filter_by(site_id=site_id, kind="author")
    found = connection.execute(query.where(among(value, names) | among(func.lower(value), addresses)))
    return [ListEntry(*row) for row in found]
