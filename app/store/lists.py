"""Allow and block lists."""

from sqlalchemy import Connection, delete, select

from chaffwall.store.tables import ListEntry, add_row, list_entries


def of_site(connection: Connection, site_id: int) -> list[ListEntry]:
    query = select(*list_entries.c[ListEntry._fields]).where(list_entries.c.site_id == site_id)
    return [ListEntry(*row) for row in connection.execute(query.order_by(list_entries.c.kind, list_entries.c.value))]


def put(connection: Connection, site_id: int, entry: ListEntry) -> None:
    """A value is on one list at a time, so this takes it off the other."""
    same = (list_entries.c.site_id == site_id, list_entries.c.kind == entry.kind, list_entries.c.value == entry.value)
    connection.execute(delete(list_entries).where(*same))
    add_row(connection, entry, site_id=site_id)


def drop(connection: Connection, site_id: int, entry_id: str) -> ListEntry | None:
    query = delete(list_entries).where(list_entries.c.site_id == site_id, list_entries.c.id == entry_id)
    row = connection.execute(query.returning(*list_entries.c[ListEntry._fields])).first()
    return ListEntry(*row) if row else None
