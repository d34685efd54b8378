"""How much arrives, what becomes of it, and how often the filter is wrong."""

from collections import Counter
from typing import Any

from chaffwall.classifiers.reviews.rating_bias import rating_bias_warning
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import tallies

_STARS = range(1, 6)


def summary(db: Database, site: Site, *, since_day: int | None = None) -> dict[str, Any]:
    with db.read() as connection:
        counts = tallies.totals(
            connection, site.id, "star", "judged", "label", "folder", "sampled", since_day=since_day
        )
    by_star: Counter[tuple[int, str]] = Counter()
    verdicts: Counter[str] = Counter(ham=0, hold=0, spam=0)
    folders: Counter[str] = Counter(queue=0, published=0, spam=0, removed=0)
    outcomes: Counter[tuple[str, str]] = Counter()
    sample: Counter[str] = Counter()
    for (star, judged, label, folder, sampled), total in counts.items():
        by_star[star, judged] += total
        verdicts[judged] += total
        folders[folder] += total
        outcomes[judged, label] += total
        sample[label] += total if sampled else 0
    stars = {star: [by_star.get((star, judged), 0) for judged in ("ham", "hold", "spam")] for star in _STARS}
    return {
        "verdicts": verdicts,
        "folders": folders,
        "overturned": {
            "ham_to_spam": outcomes["ham", "spam"],
            "hold_to_ham": outcomes["hold", "ham"],
            "spam_to_ham": outcomes["spam", "ham"],
        },
        # Only the random sample is a fair measure of what slips through: moderators seldom look at the rest.
        "error_rates": {
            "spam_among_published": _rate(sample["spam"], sample["spam"] + sample["ham"]),
            "ham_among_held": _rate(outcomes["hold", "ham"], outcomes["hold", "ham"] + outcomes["hold", "spam"]),
            "ham_among_rejected": _rate(outcomes["spam", "ham"], outcomes["spam", "ham"] + outcomes["spam", "spam"]),
        },
        "flagged_by_star": {str(star): _rate(sum(row[1:]), sum(row)) for star, row in stars.items()},
        "warnings": warnings(db, site),
    }


def warnings(db: Database, site: Site) -> list[str]:
    counts = db.ask(tallies.totals, site.id, "star", "label")
    spam, ham = ([counts.get((star, label), 0) for star in _STARS] for label in ("spam", "ham"))
    return list(filter(None, [rating_bias_warning(spam, ham)]))


def _rate(count: int, out_of: int) -> dict[str, float | None]:
    return {"count": count, "out_of": out_of, "rate": count / out_of if out_of else None}
