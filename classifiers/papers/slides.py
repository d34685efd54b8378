"""Naive Bayes exactly as in Cheng and Steinlauf's "Comment Spam Identification", with each of their switches.

It is here to rerun their comparison. The service uses `bayes.py`, which has better tokens and gentler boosting.
The slides leave three things open: a word that one class has never seen counts as half an occurrence there, a word
that neither has seen is skipped, and the "header" is the author's name and link.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import compress
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.probability import Flags, Floats

TRAINING_SHARE = 0.7
_UNSEEN = 0.5


@dataclass(frozen=True, slots=True)
class Configuration:
    """The defaults are the slides' configuration of least error."""

    separator: str = "[^a-z<>]+"
    header: Literal["none", "plain", "tagged", "both"] = "both"  # as ordinary words, as words of their own, or both
    significant_words: int | None = None
    double_ham: bool = False
    page_as_ham: bool = False
    rounds: int = 1


CONFIGURATIONS = {
    "the slides' best": Configuration(),
    "split at spaces": Configuration(separator=r"\s+"),
    "split at all but letters": Configuration(separator="[^a-z]+"),
    "split at all but letters and digits of any script": Configuration(separator=r"\W+"),
    "no header words": Configuration(header="none"),
    "header words as plain words": Configuration(header="plain"),
    "header words tagged": Configuration(header="tagged"),
    "5 most significant words": Configuration(significant_words=5),
    "15 most significant words": Configuration(significant_words=15),
    "ham counted twice": Configuration(double_ham=True),
    "the page as ham": Configuration(page_as_ham=True),
    "5 rounds of boosting": Configuration(rounds=5),
    "20 rounds of boosting": Configuration(rounds=20),
}


def word_probability(occurrences: Floats, total: float, length: Floats) -> Floats:
    """The chance that a comment of `length` words has the word: 1 - (1 - 2/5)**3 = 0.784 in the slides' example."""
    return -np.expm1(length * np.log1p(-np.minimum(occurrences / total, 1 - 1e-12)))


def words_of(item: Item, configuration: Configuration) -> list[str]:
    body, header = (
        [word for word in re.split(configuration.separator, text.lower()) if word]
        for text in (f"{item.title} {item.content}", f"{item.author_name} {item.author_url}")
    )
    plain = header if configuration.header in ("plain", "both") else []
    tagged = [f"header {word}" for word in header] if configuration.header in ("tagged", "both") else []
    return body + plain + tagged


@dataclass(frozen=True, slots=True)
class SlidesBayes:
    """A weighted majority of Naive Bayes models, which is one model unless it is boosted."""

    configuration: Configuration
    vocabulary: dict[str, int]
    spam_counts: Floats  # by model and word
    ham_counts: Floats
    priors: Floats  # log odds, by model
    say: Floats

    @classmethod
    def fit(cls, items: Sequence[Item], is_spam: Flags, configuration: Configuration) -> Self:
        if is_spam.all() or not is_spam.any():
            raise ValueError("Training needs at least one spam and one legitimate example.")
        pages = sorted({item.context for item in items if item.context}) if configuration.page_as_ham else []
        texts = [words_of(item, configuration) for item in [*items, *(Item(content=page) for page in pages)]]
        is_spam = np.append(is_spam, np.zeros(len(pages), bool))
        vocabulary = {word: column for column, word in enumerate(dict.fromkeys(w for text in texts for w in text))}
        counts, lengths = _count(texts, vocabulary)
        weights = np.ones(len(texts))
        rounds: list[tuple[Floats, Floats, float, float]] = []
        for _ in range(configuration.rounds):
            spam_weights, ham_weights = weights * is_spam, weights * ~is_spam * (1 + configuration.double_ham)
            model = spam_weights @ counts, ham_weights @ counts, np.log(spam_weights.sum() / ham_weights.sum())
            is_wrong = (_log_odds(counts, lengths, *model, configuration.significant_words) > 0) != is_spam
            error = weights @ is_wrong / weights.sum()
            if error >= 0.5 and rounds:
                break
            odds = (1 - error) / max(error, 1e-12)
            rounds.append((*model, max(np.log(max(odds, 1.0)), 1e-6)))
            if not 0 < error < 0.5:
                break
            weights = np.where(is_wrong, weights * odds, weights)
            weights *= len(weights) / weights.sum()
        return cls(configuration, vocabulary, *(np.array(part) for part in zip(*rounds, strict=True)))

    def predict(self, items: Sequence[Item]) -> Flags:
        counts, lengths = _count([words_of(item, self.configuration) for item in items], self.vocabulary)
        votes = [
            np.where(_log_odds(counts, lengths, spam, ham, prior, self.configuration.significant_words) > 0, 1, -1)
            for spam, ham, prior in zip(self.spam_counts, self.ham_counts, self.priors, strict=True)
        ]
        return np.asarray(self.say @ np.array(votes) > 0)


def compare_configurations(items: Sequence[Item], is_spam: Flags, *, seed: int = 0) -> list[dict[str, Any]]:
    """Vary one switch at a time, training on a random 70% of each class and testing on the rest."""
    if min(is_spam.sum(), (~is_spam).sum()) < 2:
        raise ValueError("The comparison needs at least two spam and two legitimate examples.")
    random = np.random.default_rng(seed)
    trains = np.zeros(len(items), bool)
    for members in (np.flatnonzero(is_spam), np.flatnonzero(~is_spam)):
        trains[random.permutation(members)[: int(TRAINING_SHARE * len(members))]] = True
    train, test = (list(compress(items, rows)) for rows in (trains, ~trains))
    truth = is_spam[~trains]
    results = []
    for name, configuration in CONFIGURATIONS.items():
        said = SlidesBayes.fit(train, is_spam[trains], configuration).predict(test)
        results.append(
            {
                "name": name,
                **asdict(configuration),
                "accuracy": float((said == truth).mean()),
                "false_alarms": int((said & ~truth).sum()),
                "missed": int((~said & truth).sum()),
            }
        )
    return results


def _count(texts: list[list[str]], vocabulary: dict[str, int]) -> tuple[csr_array, Floats]:
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary or {"": 0}, dtype=np.float64).transform(texts)
    return csr_array(counts), np.array([*map(len, texts)], np.float64)


def _log_odds(counts: csr_array, lengths: Floats, spam: Floats, ham: Floats, prior: float, most: int | None) -> Floats:
    rows = np.arange(len(lengths)).repeat(np.diff(counts.indptr))
    in_spam, in_ham = (
        word_probability(np.where(seen > 0, seen, _UNSEEN)[counts.indices], max(seen.sum(), 1.0), lengths[rows])
        for seen in (spam, ham)
    )
    evidence = np.log(in_spam / in_ham)
    if most is not None:
        order = np.lexsort((-np.abs(evidence), rows))
        evidence[order[np.arange(len(rows)) - counts.indptr[rows] >= most]] = 0.0
    return np.asarray(prior + np.bincount(rows, evidence * counts.data, len(lengths)))
