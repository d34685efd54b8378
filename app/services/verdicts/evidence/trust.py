"""Lets an author through whom a moderator has marked as real, as far as what the moderator saw vouches for them."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.text.reading import Reading, read
from chaffwall.domain import Record
from chaffwall.services.verdicts.evidence.findings import Finding
from chaffwall.store import labels, submissions
from chaffwall.store.accounts import Account
from chaffwall.store.submissions import Filter

_VOUCHING = 20  # of an account's latest submissions


class Vouched(NamedTuple):
    """Where a trusted author has written from, and what they have linked to."""

    networks: set[str | None]
    devices: set[str | None]
    links: set[str]


def vouched_for(connection: Connection, site_id: int, trusted: Collection[Account]) -> dict[str, Vouched]:
    """By their approved submissions or, if they have none, by the undecided ones that they had sent when trusted."""
    found = {}
    for account in trusted:
        wanted = Filter(account=account.account, label="ham")
        if not account.ham:
            trusted_at = [event.at for event in labels.numbered(connection, site_id, [account.label_number or 0])]
            wanted = Filter(account=account.account, label="none", received_before=max(trusted_at, default=0))
        rows = [
            row
            for row in submissions.page(connection, site_id, wanted, cursor=None, limit=_VOUCHING)[0]
            if not row.removed
        ]
        items = [row.to_item() for row in rows]
        links = {link for item, reading in zip(items, read(items), strict=True) for link in _links(item, reading)}
        found[account.account] = Vouched(
            {row.network for row in rows} - {None}, {row.device_id for row in rows} - {None}, links
        )
    return found


def of_trusted(record: Record, item: Item, reading: Reading, vouched: Vouched) -> Finding:
    """Anyone can type a guest's address, and any account can be taken over."""
    if not (record.author_id or item.network in vouched.networks or item.device in vouched.devices):
        return Finding(
            "trust", "It gives a trusted guest's e-mail address, but from a new network, so it is judged as anyone's."
        )
    if _links(item, reading) - vouched.links:
        return Finding("trust", "A moderator trusts this author, but it has a new link, so it is judged as anyone's.")
    return Finding("trust", "A moderator trusts this author.", settles="ham")


def _links(item: Item, reading: Reading) -> set[str]:
    in_name = read([Item(content=item.author_name)])[0].links if "." in item.author_name else ()
    return {link.host + link.path for link in (*reading.links, reading.author_link, *in_name) if link}
