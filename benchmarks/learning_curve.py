"""Verdicts as a new site's labels grow, and what each signal adds: python -m benchmarks.learning_curve DATA"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.unseen_site import UnseenSite
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.starter_model import Starter
from chaffwall.classifiers.text_models.registry import TEXT_DETECTORS
from chaffwall.classifiers.training.copies import pick
from chaffwall.classifiers.training.retraining import fit

SITES = "blog-a", "blog-b", "youtube"
LABELS = 0, 10, 50, 200, 1_000
DRAWS = 8
TESTED = 100  # the fewest submissions left to test on


def curve(site: UnseenSite) -> None:
    """Labels are drawn at random and every fit is used, without the promotion test that guards a real site."""
    size = len(site.items)
    counts = [count for count in LABELS if count + TESTED <= size]
    results = np.zeros((DRAWS, len(counts), 3))
    for draw in range(DRAWS):
        order = np.random.default_rng(draw).permutation(size)
        test = order[counts[-1] :]
        for place, count in enumerate(counts):
            train = order[:count]
            model = fit(pick(site.items, train), site.is_spam[train], use_starter=True, seed=draw, starter=site.starter)
            flagged, truth = site.scores(model, pick(site.items, test)) >= site.thresholds(model)[0], site.is_spam[test]
            results[draw, place] = (flagged == truth).mean(), flagged[truth].mean(), flagged[~truth].mean()
    for count, (right, caught, alarms) in zip(counts, results.mean(axis=0), strict=True):
        print(f"{site.name:8} {count:5} labels: right {right:.1%}, spam caught {caught:.1%}, ham flagged {alarms:.1%}")


def without(starter: Starter, *signals: str) -> Starter:
    panel = starter.panel
    fusion = replace(panel.fusion, weights=panel.fusion.weights | dict.fromkeys(signals, 0.0))
    margin = np.inf if "passages" in signals else panel.passage_margin
    return replace(starter, panel=replace(panel, fusion=fusion, passage_margin=margin))


def additions(site: UnseenSite) -> None:
    variants = {"all signals": site.starter}
    variants |= {f"without {name}": without(site.starter, name) for name in (*TEXT_DETECTORS, "passages")}
    variants |= {
        f"{name} alone": without(site.starter, *set(TEXT_DETECTORS) - {name}, "passages") for name in TEXT_DETECTORS
    }
    for name, starter in variants.items():
        scores = replace(site, starter=starter).scores(Model(), site.items)
        caught = (scores[site.is_spam] > np.quantile(scores[~site.is_spam], 0.97)).mean()
        print(f"{site.name:8} untrained, {name:18} AUC {roc_auc_score(site.is_spam, scores):.3f}, ", end="")
        print(f"caught at 3% of ham flagged {caught:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sites", nargs="+", default=SITES)
    arguments = parser.parse_args()
    for name in arguments.sites:
        site = UnseenSite.load(arguments.data, name)
        curve(site)
        additions(site)


if __name__ == "__main__":
    main()
