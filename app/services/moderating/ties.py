"""The accounts with which one shares a device, a network or an e-mail address."""

from dataclasses import dataclass

from sqlalchemy import Connection

from chaffwall.classifiers.graph.wording import TieKind
from chaffwall.services.decisions.consequences import found_fake
from chaffwall.store.graph import ties

MOST_SHOWN = 50


@dataclass(frozen=True)
class TiedAccount:
    """As of the last scan. `people` have the rarest thing that the two share; the fewer, the more it says."""

    author_id: str
    shares: list[TieKind]
    people: int
    is_rare: bool
    is_fake: bool


def of_account(connection: Connection, site_id: int, account: str) -> list[TiedAccount]:
    """The rarest ties first."""
    by_other: dict[str, list[ties.Link]] = {}
    for link in ties.of_accounts(connection, site_id, [account]):
        if link.other in by_other or len(by_other) < MOST_SHOWN:
            by_other.setdefault(link.other, []).append(link)
    known = found_fake(connection, site_id, by_other) if by_other else {}
    return [
        TiedAccount(
            other, sorted({link.kind for link in links}), links[0].people, links[0].is_rare, known.get(other, False)
        )
        for other, links in by_other.items()
    ]
