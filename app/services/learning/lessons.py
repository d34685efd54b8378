"""What a site has to teach: its labels, and its latest submissions that moderators left as they were."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from chaffwall.chunking import in_chunks
from chaffwall.classifiers.item import KINDS, Item
from chaffwall.classifiers.reviews.earlier import replay_activity
from chaffwall.classifiers.training.retraining import AccountLesson, Lesson
from chaffwall.domain import Verdict
from chaffwall.services.access import sites
from chaffwall.services.moderating.accounts import with_profile
from chaffwall.store import accounts, labels, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.row import Folder, Submission
from chaffwall.store.submissions import Filter, tallies
from chaffwall.store.tables import Decision

_LEFT: list[tuple[Folder, Verdict, int]] = [("published", "ham", 3_000), ("spam", "spam", 1_000)]  # of each kind
_LEFT_CHARACTERS = 1_500_000
_ROWS_A_STEP = 500
# Decisions, and reasons for a hold, that concern who wrote something or when.
_GROUPS_OF_AUTHORS = {"ring", "burst", "ties", "account"}
_NOT_OF_WORDS = {"graph", "ddf", "scan", "look", "ties", "author", "pace", "form", "honeypot"}


class Source(NamedTuple):
    id: str
    label_number: int  # 0 without a label


class Lessons(NamedTuple):
    submissions: list[Lesson]
    sources: list[Source]
    accounts: list[AccountLesson]
    account_label_numbers: list[int]


def lessons_of_site(db: Database, site: Site, trained_through: int) -> Lessons:
    """Labels come oldest first, and each review with the activity that it met on arrival."""
    described = {account.account: account for account in accounts.described(db, site.id)}
    own_domains = frozenset(sites.settings_of(db, site).addresses)
    found: list[tuple[Source, Lesson]] = []
    reviews: dict[str, Item] = {}
    for row, decision in _labelled_and_left(db, site):
        item = row.to_item()
        item.own_domains = own_domains
        if account := described.get(row.account or ""):
            item.profile = account.complete(item.profile)
        if row.kind == "review":
            reviews[row.id] = item
        number = row.label_number or 0
        is_spam, giver = (row.label or row.judged) == "spam", _giver(row, decision)
        lesson = Lesson(item, is_spam, giver, number > trained_through, _is_about_words(row, decision))
        found.append((Source(row.id, number), lesson))
    if reviews:
        every = submissions.stream(db, site.id, Filter(kind="review", with_purged=True))
        counted = (row for row in every if row.folder == "purged" or not row.superseded)
        replay_activity([reviews.get(row.id) or _outline(row) for row in counted])
    found.sort(key=lambda pair: pair[0].label_number)
    labelled = (with_profile(db, site, account) for account in described.values() if account.label)
    profiled = sorted((a for a in labelled if a.profile), key=lambda account: account.label_number or 0)
    return Lessons(
        [lesson for _, lesson in found],
        [source for source, _ in found],
        [AccountLesson(a.profile or {}, a.label == "spam", (a.label_number or 0) > trained_through) for a in profiled],
        [account.label_number or 0 for account in profiled],
    )


def _labelled_and_left(db: Database, site: Site) -> Iterator[tuple[Submission, Decision | None]]:
    labelled, kinds = submissions.stream(db, site.id, Filter(label="any", with_purged=True)), set()
    for rows in in_chunks(labelled, _ROWS_A_STEP):
        behind = db.ask(labels.decisions_behind, site.id, [row.label_number or 0 for row in rows])
        kinds |= {row.kind for row in rows}
        yield from ((row, behind.get(row.label_number or 0)) for row in rows)
    for kind in (kind for kind in KINDS if kind in kinds):
        for folder, judged, most in _LEFT:
            count = db.ask(tallies.total, site.id, kind=kind, folder=folder, judged=judged, label="")
            wanted = Filter(folder=folder, kind=kind, label="none", judged=judged)
            characters = 0
            # Counted first, since a search for more than there are would read the whole folder.
            for row in islice(submissions.stream(db, site.id, wanted, oldest_first=False), min(most, count)):
                if (characters := characters + len(row.content or "")) > _LEFT_CHARACTERS:
                    break
                if abs(row.spam_score) <= 1:  # what a rule settled says nothing of the model
                    yield row, None


def _giver(row: Submission, decision: Decision | None) -> str | None:
    return (decision.actor if decision else "") if row.label else None


def _is_about_words(row: Submission, decision: Decision | None) -> bool:
    """A ring's reviews read like anyone's, whether they were marked together or one by one."""
    if row.label != "spam" or decision is None or decision.kind == "import":
        return True
    was_queued = row.verdict == "hold" or row.look
    held_for_its_author = was_queued and not _NOT_OF_WORDS.isdisjoint(reason.signal for reason in row.why)
    return row.spam_score >= 0.5 or not (decision.kind in _GROUPS_OF_AUTHORS or held_for_its_author)


def _outline(row: Submission) -> Item:
    return Item("review", rating=row.rating, target=row.target_id, account=row.account, created_at=row.created_at)
