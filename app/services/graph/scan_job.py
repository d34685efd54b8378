"""The graph scan job. It loads SciPy, so only a job's own process imports this."""

import time
from collections import Counter
from typing import Any

from chaffwall.classifiers.graph.ddf import DdfSettings
from chaffwall.classifiers.graph.game.playing import play
from chaffwall.classifiers.graph.game.rules import Rules, Unplayable
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scan.looks import drifting, ranked_highest, tied_to_fakes
from chaffwall.classifiers.graph.scan.reviews import Reviews
from chaffwall.classifiers.graph.scan.scoring import Scan, scan
from chaffwall.services.access import sites
from chaffwall.services.decisions import consequences
from chaffwall.services.decisions.standing import record_changes
from chaffwall.services.graph import scan_findings, scan_queue, status
from chaffwall.services.graph.writing import writing
from chaffwall.services.operations.jobs import Work
from chaffwall.store import accounts
from chaffwall.store.graph import last_scan
from chaffwall.store.graph.reviews import stream

REPLAY_AFTER_CHANGE = 0.25  # in the number of reviews
MOST_REVIEWS_IN_GAME = 200_000  # the latest


def scan_site(work: Work) -> dict[str, Any]:
    """What is suspect is held before the game starts. The game's weights then choose what is worth a look."""
    db, site, now = work.db, work.site, time.time()
    state = db.ask(status.present_state, site)
    reviews = Reviews.of(stream(db, site.id, work.progress))
    result = _scanned(work, reviews)
    looks = [*tied_to_fakes(result), *drifting(result)]
    scan_findings.store_notes(work, reviews, result, now)
    scan_findings.store_ties(work, reviews, result)

    settings = sites.settings_of(db, site)
    summary = _counts(reviews, result)
    summary["reopened"] = 0 if settings.watch_only else scan_queue.reopen(work, reviews, result)
    summary["released"] = scan_queue.release(work, reviews, result)
    with writing(work) as connection:
        scan_findings.store_groups(connection, site.id, reviews, result, now)
        causes = scan_findings.store_suspects(connection, site.id, reviews, result, looks)
        # A label may have been undone while the scan ran.
        record_changes(connection, site, consequences.take_back(connection, site.id, causes), cause="scan")
        last_scan.save_scan(connection, site.id, now, state, summary)

    game = _replay_game(work, reviews, result, settings.look_rate)
    ranked = list(ranked_highest(result, status.weights_of(db, site), settings.look_rate))
    summary["offered"] = scan_queue.offer(work, reviews, *((looks, ranked) if settings.offers_looks else ([], [])))
    with writing(work) as connection:
        last_scan.save_scan(connection, site.id, now, state, summary)
    return summary | {"game": game}


def _scanned(work: Work, reviews: Reviews) -> Scan:
    db, site, settings = work.db, work.site, work.settings
    given = {account.account: account.label == "spam" for account in accounts.described(db, site.id) if account.label}
    return scan(
        reviews.items,
        reviews.graph,
        labels=reviews.labels,
        binding=True,
        account_labels={number: given[name] for number, name in enumerate(reviews.accounts) if name in given},
        earlier=db.ask(scan_findings.earlier_groups, site.id, reviews),
        weights=status.weights_of(db, site),
        ddf_settings=DdfSettings(consecutive_days=settings.ddf_consecutive_days, devices=settings.ddf_devices),
        progress=work.progress,
    )


def _counts(reviews: Reviews, result: Scan) -> dict[str, Any]:
    bursts = Counter(group.kind == "burst" for group in result.groups)
    return {
        "reviews": len(reviews.ids),
        "accounts": sum(map(bool, reviews.accounts)),
        "products": len(reviews.products),
        "suspect_reviews": int(result.suspect.sum()),
        "rings": bursts[False],
        "new_rings": sum(group.kind != "burst" and group.id is None for group in result.groups),
        "bursts": bursts[True],
        "ddf_flagged": int(result.ddf.flagged.sum()) if result.ddf else None,
        "auc_with_labels": round(result.learned.auc, 3) if result.learned else None,
    }


def _replay_game(work: Work, reviews: Reviews, result: Scan, look_rate: float) -> str:
    """What became of the game, in words."""
    before, game = work.db.ask(last_scan.read, work.site.id, "played_reviews", "game")
    count, is_same_budget = len(reviews.ids), not game or game["rules"]["screened_share"] == look_rate
    has_changed = not (before and is_same_budget) or abs(count - before) > REPLAY_AFTER_CHANGE * before
    if not (has_changed or work.payload.get("replay_game")):
        return "Not replayed: the graph has changed little."
    latest = slice(-MOST_REVIEWS_IN_GAME, None)
    game = refusal = None
    try:
        graph, rules = ReviewGraph.from_items(reviews.items[latest])[0], Rules(screened_share=look_rate)
        game = play(graph, rules, progress=work.progress, is_spam=result.suspect[latest]).to_json()
    except Unplayable as error:
        refusal = str(error)
    with writing(work) as connection:
        last_scan.save_game(connection, work.site.id, time.time(), count, game, refusal)
    return f"Not played: {refusal}" if refusal else "Played; its weights choose what is worth a look."
