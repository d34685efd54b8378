"""The graph scan job. It loads SciPy, so only a job's own process imports this."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import islice, zip_longest
from typing import Any, TypeVar

import numpy as np
import orjson

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.ddf import DdfSettings
from chaffwall.classifiers.graph.game.playing import play
from chaffwall.classifiers.graph.game.rules import Unplayable
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan.notes import account_notes, product_notes
from chaffwall.classifiers.graph.scan.reviews import HAM, UNLABELLED, Reviews
from chaffwall.classifiers.graph.scan.scoring import Scan, scan
from chaffwall.classifiers.item import Reason
from chaffwall.services.access import sites
from chaffwall.services.decisions.standing import record_changes
from chaffwall.services.graph import rings, status
from chaffwall.services.operations.jobs import Work
from chaffwall.store import accounts, submissions
from chaffwall.store.graph import activity, last_scan, products
from chaffwall.store.graph.reviews import stream
from chaffwall.store.row import Submission, stored_reasons

ROWS_A_WRITE = 1_000  # verdicts wait for each write
REPLAY_AFTER_CHANGE = 0.25  # in the number of reviews
MOST_REVIEWS_IN_GAME = 200_000  # the latest
_LET_THROUGH_BY_SITE = {"staff", "list"}  # signals

_Value = TypeVar("_Value")


def scan_site(work: Work) -> dict[str, Any]:
    """The scan's findings are stored before the game starts, and the game's weights serve the next scan."""
    db, site, now = work.db, work.site, time.time()
    with db.read() as connection:
        state = status.present_state(connection, site)
    reviews = Reviews.of(stream(db, site.id, work.progress))
    given = {account.account: account.label == "spam" for account in accounts.described(db, site.id) if account.label}
    result = scan(
        reviews.items,
        reviews.graph,
        labels=reviews.labels,
        binding=True,
        account_labels={number: given[name] for number, name in enumerate(reviews.accounts) if name in given},
        weights=status.weights_of(db, site),
        ddf_settings=DdfSettings(
            consecutive_days=work.settings.ddf_consecutive_days, devices=work.settings.ddf_devices
        ),
        progress=work.progress,
    )
    _store_notes(work, reviews, result, now)
    summary = {
        "reviews": len(reviews.ids),
        "accounts": len(reviews.accounts),
        "products": len(reviews.products),
        "suspect_reviews": int(result.suspect.sum()),
        "reopened": _reopen(work, reviews, result),
        "rings": len(result.rings),
        "ddf_flagged": int(result.ddf.flagged.sum()) if result.ddf else None,
        "auc_with_labels": round(result.learned.auc, 3) if result.learned else None,
    }
    found = list(_stories(reviews, result))
    suspects = [reviews.ids[review] for review in np.flatnonzero(result.suspect)]
    most_moved_first = [reviews.products[product] for product in result.products_by_harm()]
    with db.write(site.id) as connection:
        work.confirm(connection)
        summary["new_rings"] = rings.store_found(connection, site, found, now)
        products.replace(connection, site.id, suspects, most_moved_first)
        last_scan.save_scan(connection, site.id, now, state, summary)
    return summary | {"game": _replay_game(work, reviews, result)}


def _chunks(values: Iterable[_Value]) -> Iterator[list[_Value]]:
    values = iter(values)
    while chunk := list(islice(values, ROWS_A_WRITE)):
        yield chunk


def _store_notes(work: Work, reviews: Reviews, result: Scan, now: float) -> None:
    """An account or a product that has left the graph loses its note."""
    with work.db.read() as connection:
        of_accounts, of_products = activity.noted(connection, work.site.id)
    gone_accounts, gone_products = of_accounts.difference(reviews.accounts), of_products.difference(reviews.products)
    # A site that is replaying its past has no reviews of today.
    today = min(now // DAY, float(np.nanmax(reviews.graph.day, initial=0)))
    for chunk in _chunks(zip_longest([*reviews.accounts, *gone_accounts], account_notes(result))):
        _save_changed(work, dict(chunk), {})
    notes = product_notes(result, today, reviews.labels == HAM)
    for others in _chunks(zip_longest([*reviews.products, *gone_products], notes)):
        _save_changed(work, {}, dict(others))


def _save_changed(work: Work, by_account: Mapping[str, object], by_product: Mapping[str, object]) -> None:
    work.progress("Storing what the scan found", 0, 0)
    with work.db.read() as connection:
        stored = activity.load(connection, work.site.id, by_account, by_product)
    by_account = {name: note for name, note in by_account.items() if note != stored.account_notes.get(name)}
    by_product = {name: note for name, note in by_product.items() if note != stored.product_notes.get(name)}
    if by_account or by_product:
        with work.db.write(work.site.id) as connection:
            work.confirm(connection)
            activity.save_notes(connection, work.site.id, by_account, by_product)


def _reopen(work: Work, reviews: Reviews, result: Scan) -> int:
    """Each review is read again under the lock, as a moderator may have decided it while the scan ran."""
    if sites.settings_of(work.db, work.site).watch_only:
        return 0
    reopened = 0
    for chunk in _chunks(np.flatnonzero(result.suspect & (reviews.labels == UNLABELLED)).tolist()):
        numbers = {reviews.ids[review]: review for review in chunk}
        with work.db.write(work.site.id) as connection:
            work.confirm(connection)
            rows = submissions.by_id(connection, work.site.id, numbers).values()
            changes = [(row, _held(row, result, numbers[row.id])) for row in rows if _may_reopen(row)]
            record_changes(connection, work.site, changes, cause="scan")
        reopened += len(changes)
    return reopened


def _may_reopen(row: Submission) -> bool:
    if row.verdict != "ham" or row.label or row.removed or row.superseded:
        return False
    return row.judged != "ham" or _LET_THROUGH_BY_SITE.isdisjoint(reason.signal for reason in row.why)


def _held(row: Submission, result: Scan, review: int) -> Submission:
    ddf = float(result.ddf.risk[result.graph.account[review]]) if result.ddf else None
    signals = orjson.loads(row.signals) | {"graph": float(result.score[review]), "ddf": ddf}
    reopened = Reason("scan", "A graph scan reopened this review after it was published.")
    return row.changed(
        verdict="hold",
        score=max(row.score, 0.5),
        signals=orjson.dumps(signals).decode(),
        reasons=stored_reasons([reopened, *result.reasons(review), *row.why]),
    )


def _stories(reviews: Reviews, result: Scan) -> Iterator[tuple[dict[str, Any], list[str]]]:
    for ring in result.rings:
        story = asdict(ring.story(reviews.graph, reviews.products))
        story |= {"strength": round(ring.evidence.nats, 1), "hold": ring.describe_member()}
        yield story, [reviews.ids[review] for review in ring.reviews]


def _replay_game(work: Work, reviews: Reviews, result: Scan) -> str:
    """What became of the game, in words."""
    with work.db.read() as connection:
        [before] = last_scan.read(connection, work.site.id, "played_reviews")
    count = len(reviews.ids)
    if before and abs(count - before) <= REPLAY_AFTER_CHANGE * before and not work.payload.get("replay_game"):
        return "Not replayed: the graph has changed little."
    latest = slice(-MOST_REVIEWS_IN_GAME, None)
    game = refusal = None
    try:
        graph = ReviewGraph.from_items(reviews.items[latest])[0]
        game = play(graph, progress=work.progress, is_spam=result.suspect[latest]).to_json()
    except Unplayable as error:
        refusal = str(error)
    with work.db.write(work.site.id) as connection:
        work.confirm(connection)
        last_scan.save_game(connection, work.site.id, time.time(), count, game, refusal)
    return f"Not played: {refusal}" if refusal else "Played; the next scan uses its weights."
