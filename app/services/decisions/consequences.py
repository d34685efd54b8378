"""What the review graph concluded from labels follows them, however they change: by a decision or by its undo."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from chaffwall.classifiers.accounts.standing import AccountStanding
from chaffwall.classifiers.graph import wording
from chaffwall.classifiers.graph.rings.story import group_label
from chaffwall.services.access.sites import SiteSettings
from chaffwall.services.decisions import reopening
from chaffwall.services.decisions.reopening import Change
from chaffwall.store import accounts, submissions
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.graph import activity, reviews, rings, suspects, ties


def follow(connection: Connection, site: Site, changes: Sequence[Change], named: Collection[str]) -> list[Change]:
    """For each write of a decision or an undo, with the submissions and accounts that it has just changed.

    Returns what is to change in other reviews.
    """
    relabelled = [row for row, _ in changes if row.kind == "review"]
    authors = {*named, *(row.account for row in relabelled if row.account)}
    others = take_back(connection, site.id, authors) if authors else []
    _hold_ring_members(connection, site.id, [row.id for row in relabelled])
    return others + _offer_tied(connection, site.id, authors, {row.id for row, _ in others}) if authors else others


def found_fake(connection: Connection, site_id: int, names: Collection[str]) -> dict[str, bool]:
    """Those that labels show to be fake, or real, as a scan reads them."""
    known = {}
    for name, counts in reviews.written(connection, site_id, names).items():
        standing = AccountStanding(counts["spam"], counts["ham"])
        if standing.is_fraud(counts.total()) or standing.is_cleared(counts.total()):
            known[name] = bool(standing.is_suspect)
    described = accounts.named(connection, site_id, names).values()
    return known | {account.account: account.label == "spam" for account in described if account.label}


def take_back(connection: Connection, site_id: int, authors: Collection[str]) -> list[Change]:
    """Ends the holds and offers that rest on those of these accounts that are no longer found fake."""
    causes = suspects.causes_among(connection, site_id, authors)
    fakes = found_fake(connection, site_id, causes) if causes else {}
    if not (cleared := [name for name in causes if not fakes.get(name)]):
        return []
    rows = submissions.by_id(connection, site_id, suspects.drop_resting_on(connection, site_id, cleared)).values()
    notes = activity.load(connection, site_id, {row.account for row in rows}, []).account_notes
    flagged = {name: note for name, note in notes.items() if note.hold and note.hold[0] == "ddf"}
    unflagged = {name: replace(note, hold=None, risk=None, ddf=None) for name, note in flagged.items()}
    activity.save_notes(connection, site_id, unflagged, {})
    offers = [row for row in rows if row.verdict == "ham" and row.look == "offered" and wording.FAKE in row.reasons]
    withdrawals = [(row, reopening.withdrawn(row, for_good=False)) for row in offers]
    return reopening.released(connection, site_id, rows) + withdrawals


def _offer_tied(connection: Connection, site_id: int, authors: Collection[str], besides: set[str]) -> list[Change]:
    """An account that is found fake brings those with which it shares something rare to notice."""
    links = [link for link in ties.of_accounts(connection, site_id, authors) if link.is_rare]
    if not links or not SiteSettings(**sites.setup(connection, site_id).settings).offers_looks:
        return []
    known = found_fake(connection, site_id, {name for link in links for name in (link.account, link.other)})
    tied: dict[str, list[ties.Link]] = {}
    for link in links:
        if known.get(link.account) and link.other not in known:
            tied.setdefault(link.other, []).append(link)
    changes, rests_on = [], {}
    for row in reviews.published_by(connection, site_id, tied):
        if reopening.may_offer(row) and row.id not in besides:
            theirs = tied[row.account or ""]
            changes.append((row, reopening.offered(row, wording.tied_to_fake(link.kind for link in theirs))))
            rests_on[row.id] = theirs[0].account
    suspects.add(connection, site_id, rests_on)
    return changes


def _hold_ring_members(connection: Connection, site_id: int, relabelled: Collection[str]) -> None:
    """An account is held while any ring that is not cleared has a review of its that is not cleared either."""
    touched = rings.holding(connection, site_id, relabelled) if relabelled else None
    if not touched:
        return
    in_touched = rings.reviews_of(connection, site_id, touched).values()
    members = {review.vote.account for own in in_touched for review in own if review.vote.account}
    theirs = [ring for ring in rings.every(connection, site_id, members) if ring.kind != "burst"]
    by_ring = rings.reviews_of(connection, site_id, [ring.id for ring in theirs])
    accusations: dict[str | None, tuple[str, str]] = {}
    for ring in theirs:
        if group_label(Counter(review.label for review in by_ring[ring.id])) != "ham":
            for review in by_ring[ring.id]:
                if review.label != "ham":
                    accusations.setdefault(review.vote.account, ("graph", ring.reason))
    notes = activity.load(connection, site_id, members, []).account_notes
    for account, note in notes.items():
        of_ddf = note.hold if note.hold and note.hold[0] == "ddf" else None
        notes[account] = replace(note, hold=accusations.get(account, of_ddf))
    activity.save_notes(connection, site_id, notes, {})
