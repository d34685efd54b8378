"""How much arrives, what becomes of it, and how often the filter is wrong."""

from collections import Counter
from typing import Any

from chaffwall.classifiers.reviews.rating_bias import rating_bias_warning
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.submissions import tallies

_STARS = range(1, 6)
_NEARLY_ALL = 0.9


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
        folders[folder] += total
        if folder == "superseded":  # a submission counts once, by its live version
            continue
        by_star[star, judged] += total
        verdicts[judged] += total
        outcomes[judged, label] += total
        sample[label] += total if sampled else 0
    stars = {star: [by_star.get((star, judged), 0) for judged in ("ham", "hold", "spam")] for star in _STARS}
    return {
        "verdicts": verdicts,
        "folders": folders,
        "spam": {
            "total": sum(outcomes[judged, "spam"] for judged in verdicts) + outcomes["spam", ""],
            "missed": outcomes["ham", "spam"],
        },
        "overturned": {
            "ham_to_spam": outcomes["ham", "spam"],
            "hold_to_ham": outcomes["hold", "ham"],
            "spam_to_ham": outcomes["spam", "ham"],
        },
        # Only the random sample is a fair measure of what slips through: moderators seldom look at the rest.
        "error_rates": {
            "spam_among_published": _rate(sample["spam"], sample["spam"] + sample["ham"]) | {"total": verdicts["ham"]},
            "ham_among_held": _honest_share(outcomes, "hold"),
            "ham_among_rejected": _honest_share(outcomes, "spam"),
        },
        "flagged_by_star": {str(star): _rate(sum(row[1:]), sum(row)) for star, row in stars.items()},
        "warnings": warnings(db, site),
    }


def warnings(db: Database, site: Site) -> list[str]:
    counts = db.ask(tallies.totals, site.id, "star", "label")
    spam, ham = ([counts.get((star, label), 0) for star in _STARS] for label in ("spam", "ham"))
    return list(filter(None, [rating_bias_warning(spam, ham)]))


def _honest_share(outcomes: Counter[tuple[str, str]], judged: str) -> dict[str, float | None]:
    """Moderators pick the mistakes out of a folder, so its labels give a rate only once nearly all of it has one."""
    decided = outcomes[judged, "ham"] + outcomes[judged, "spam"]
    total = decided + outcomes[judged, ""]
    share = _rate(outcomes[judged, "ham"], decided) | {"total": total}
    return share if decided >= _NEARLY_ALL * total else share | {"rate": None}


def _rate(count: int, out_of: int) -> dict[str, float | None]:
    return {"count": count, "out_of": out_of, "rate": count / out_of if out_of else None}
