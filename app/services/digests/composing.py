"""What a digest says."""

import re
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.services.wording import ago, count, noun_for
from chaffwall.store import submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.row import Submission
from chaffwall.store.submissions import Filter, tallies
from chaffwall.store.tables import Digest

_QUOTED, _NAME_LENGTH, _TEXT_LENGTH = 5, 40, 140
# Each chat has markup and mentions of its own. The full-width forms of their signs read alike, and do nothing.
_HARMLESS = str.maketrans({sign: chr(ord(sign) + 0xFEE0) for sign in "<>&*_`~|[]{}@#\\/$%^="})
_JOINING = re.compile(r"[.:。．｡](?=\S)")  # these make links and emoji codes


class Waiting(NamedTuple):
    by_kind: dict[str, int]
    newest: list[Submission]
    oldest_at: float | None

    @property
    def total(self) -> int:
        return sum(self.by_kind.values())


def waiting(connection: Connection, site_id: int) -> Waiting:
    by_kind = {kind: total for (kind,), total in tallies.totals(connection, site_id, "kind", folder="queue").items()}
    newest, _ = submissions.page(connection, site_id, Filter(folder="queue"), cursor=None, limit=_QUOTED)
    oldest, _ = submissions.page(connection, site_id, Filter(folder="queue"), cursor=None, limit=1, oldest_first=True)
    return Waiting(by_kind, newest, oldest[0].received_at if oldest else None)


def message(site: Site, digest: Digest, queue: Waiting) -> tuple[str, str]:
    """The title and the body, as plain text."""
    title = f"Chaffwall: {count(queue.total) if queue.total else 'nothing'} waiting on {site.name}"
    lines = ["The queue is empty."]
    if queue.oldest_at:
        kinds = ", ".join(count(total, noun_for(kind)) for kind, total in sorted(queue.by_kind.items()))
        lines = [f"Waiting for a moderator: {kinds}. The oldest came {ago(queue.oldest_at)}."]
    if digest.quotes and queue.newest:
        lines += ["", "The newest:", *map(_quote, queue.newest)]
    return title, "\n".join([*lines, "", digest.queue_url])


def inert(text: str, length: int) -> str:
    """One line that no mail program or chat takes for markup, a mention, a command or a link."""
    plain = " ".join("".join(char if char.isprintable() else " " for char in text[: 4 * length]).split())
    clipped = plain if len(plain) <= length else plain[:length] + "…"
    return _JOINING.sub(r"\g<0> ", clipped).translate(_HARMLESS)


def _quote(row: Submission) -> str:
    name, text = inert(row.author_name or "", _NAME_LENGTH), inert(row.content or row.title or "", _TEXT_LENGTH)
    return f"• {name or 'Someone'}" + (f": “{text}”" if text else "")
