"""The starter on blogs left out in turn, on padded spam, and on honest reviews: python -m benchmarks.starter DATA"""

import argparse
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.unseen_site import FALSE_ALARM_RATE, UnseenSite
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.starter.mixing import MOST_ROWS
from chaffwall.classifiers.starter.sources import BLOGS, SHOP, load_source
from chaffwall.classifiers.text.reading import read

REVIEWS = SHOP, "generated-reviews", "hotel-reviews", "restaurant-reviews"


def report(name: str, is_spam: Flags, flagged: Flags, rejected: Flags) -> str:
    return (
        f"{name:8} {is_spam.sum():5} spam {(~is_spam).sum():4} ham: caught {flagged[is_spam].mean():.1%}, "
        f"ham flagged {flagged[~is_spam].mean():.1%}, ham rejected {rejected[~is_spam].mean():.1%}"
    )


def padded_scores(site: UnseenSite, rows: Flags) -> Floats:
    """Each of these between two of the site's own legitimate comments."""
    ham = read([item for item, is_spam in zip(site.items, site.is_spam, strict=True) if not is_spam])
    padding, chance = [reading.plain for reading in ham if reading.words > 30 and not reading.links], Random(0)
    chosen = [site.items[row] for row in np.flatnonzero(rows)]
    texts = (f"{chance.choice(padding)}\n{item.content}\n{chance.choice(padding)}" for item in chosen)
    return site.scores(Model(), [replace(item, content=text) for item, text in zip(chosen, texts, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, untrained = parser.parse_args().data, Model()
    outcomes = []
    for blog in BLOGS:
        site = UnseenSite.load(data, blog)
        scores, (hold, reject) = site.scores(untrained, site.items), site.thresholds(untrained)
        outcomes.append((site.is_spam, scores >= hold, scores >= reject))
        at_three = (scores[site.is_spam] > np.quantile(scores[~site.is_spam], 0.97)).mean()
        padded = (padded_scores(site, site.is_spam & (scores >= hold)) >= hold).mean()
        print(report(blog, *outcomes[-1]))
        print(
            f"{'':8} AUC {roc_auc_score(site.is_spam, scores):.3f}; caught at 3% of ham flagged {at_three:.1%}; ",
            end="",
        )
        print(f"still caught when padded {padded:.1%}")
    print(report("pooled", *(np.concatenate(part) for part in zip(*outcomes, strict=True))))

    hold, _ = untrained.thresholds("review", FALSE_ALARM_RATE)
    for source in REVIEWS:
        items = [row.item for row in load_source(data, source)[MOST_ROWS.get(source, 0) :] if not row.is_spam]
        flagged = np.array([found.score >= hold for found in untrained.assess(items, read(items))])
        stars = np.array([item.rating or 0 for item in items])
        by_stars = "".join(f", {n}-star {flagged[stars == n].mean():.2%}" for n in (1, 5) if (stars == n).any())
        print(f"{source}: {len(items):,} honest reviews not trained on, flagged {flagged.mean():.2%}{by_stars}")


if __name__ == "__main__":
    main()
