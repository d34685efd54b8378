"""Everything that a site sent or labelled, in a form that an import reads back."""

from collections.abc import Iterator
from typing import Any

from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.files.writing import ExportFormat, chunks
from chaffwall.services.shapes import exported_shape
from chaffwall.store import accounts, audit, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database


def export(
    db: Database, site: Site, format_: ExportFormat, actor: str, *, progress: Progress = no_progress
) -> Iterator[bytes]:
    """Every version of every submission in order of arrival, then each account that has a profile or a label."""
    with db.write(site.id) as connection:
        audit.note(connection, site.id, actor, "export", format=format_)
    return chunks(_rows(db, site, progress), format_)


def _rows(db: Database, site: Site, progress: Progress) -> Iterator[dict[str, Any]]:
    for done, row in enumerate(submissions.stream(db, site.id, submissions.Filter())):
        if not done % 1000:
            progress("Exporting", done, 0)
        yield exported_shape(row)
    for account in accounts.described(db, site.id):
        yield {"author_id": account.account, "profile": account.profile, "label": account.label}
