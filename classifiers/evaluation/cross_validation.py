"""Train from scratch on each fold as the service would, label screening included, and score what was held out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.accounts.model import MIN_LABELS, MIN_PER_CLASS, AccountModel, can_learn
from chaffwall.classifiers.evaluation.metrics import Metrics, StarRates, rates_by_star
from chaffwall.classifiers.evaluation.splits import CannotEvaluate, Fold
from chaffwall.classifiers.item import KINDS, Item, Progress, no_progress
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.reviews.rating_bias import rating_bias_warning
from chaffwall.classifiers.spreading import spread
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training import candidate
from chaffwall.classifiers.training.account_screening import suspect_accounts
from chaffwall.classifiers.training.candidate import has_both_classes
from chaffwall.classifiers.training.copies import pick
from chaffwall.classifiers.training.retraining import lessons_of, retrain


class FoldScores(NamedTuple):
    scores: dict[str, NDArray[np.float64]]  # by detector, with `verdict` among them; NaN is an abstention
    set_aside: int  # training labels


Learner: TypeAlias = Callable[[Sequence[Item], NDArray[np.bool_], Sequence[Item], int, bool], FoldScores]
"""From training rows, their labels, test rows, a seed and whether to screen the labels, to the test rows' scores."""


def score_submissions(
    train: Sequence[Item], is_spam: NDArray[np.bool_], test: Sequence[Item], seed: int, screen: bool
) -> FoldScores:
    kinds = np.array([item.kind for item in train])
    if not any(has_both_classes(is_spam[kinds == kind]) for kind in KINDS):
        raise CannotEvaluate(
            f"Too few labels: training needs {candidate.MIN_PER_CLASS} spam and {candidate.MIN_PER_CLASS} ham of one "
            "kind, such as comments, besides those held out."
        )
    trained = retrain(Model(use_starter=False), lessons_of(train, is_spam), screens=screen, seed=seed)
    model, set_aside = trained.model, len(trained.suspects)
    assessments = model.assess(test, read(test))
    scores = {name: np.array([a.signals[name] for a in assessments], np.float64) for name in assessments[0].signals}
    return FoldScores(scores | {"verdict": np.array([assessment.score for assessment in assessments])}, set_aside)


def score_accounts(
    train: Sequence[Item], is_spam: NDArray[np.bool_], test: Sequence[Item], seed: int, screen: bool
) -> FoldScores:
    """An account is an item with a profile. Its verdict is its risk or, without evidence, the base rate."""
    profiles = [item.profile for item in train]
    if screen:
        kept = ~suspect_accounts(profiles, is_spam, seed=seed)
        profiles, is_spam = pick(profiles, np.flatnonzero(kept)), is_spam[kept]
    if not can_learn(profiles, is_spam):
        raise CannotEvaluate(
            f"Too few labelled accounts: training needs {MIN_LABELS} with a profile, {MIN_PER_CLASS} of each kind, "
            "besides those held out."
        )
    risks, _ = AccountModel.fit(profiles, is_spam, seed=seed).assess([item.profile for item in test])
    verdict = np.where(np.isnan(risks), is_spam.mean(), risks)
    return FoldScores({"account": risks, "verdict": verdict}, len(train) - len(profiles))


@dataclass(frozen=True, slots=True)
class Evaluation:
    folds: int
    spam: int  # among the rows tested
    ham: int
    set_aside: float  # the share of training labels that screening doubted
    detectors: dict[str, Metrics]
    baseline: Metrics
    by_kind: dict[str, Metrics]  # the verdict, where comments and reviews are mixed
    by_rating: list[StarRates]
    warnings: list[str]


def cross_validate(
    learner: Learner,
    items: Sequence[Item],
    is_spam: NDArray[np.bool_],
    folds: list[Fold],
    *,
    seed: int,
    progress: Progress = no_progress,
) -> Evaluation:
    """Metrics are taken once, over the pooled test rows. A detector that always abstained is left out."""
    steps = [
        partial(learner, pick(items, train), is_spam[train], pick(items, test), seed, True) for train, test in folds
    ]
    results = spread(steps, "Cross-validating", progress)
    scores = {name: np.concatenate([result.scores[name] for result in results]) for name in results[0].scores}
    set_aside = sum(result.set_aside for result in results) / sum(len(fold.train) for fold in folds)
    tested = np.concatenate([fold.test for fold in folds])
    truth, verdict = is_spam[tested], scores["verdict"]
    kinds = np.array([items[row].kind for row in tested])
    by_kind = {kind: Metrics.of(verdict[kinds == kind], truth[kinds == kind]) for kind in sorted(set(kinds.tolist()))}
    by_rating = rates_by_star([items[row].rating for row in tested], verdict, truth)
    bias = rating_bias_warning([star.spam for star in by_rating], [star.ham for star in by_rating])
    return Evaluation(
        folds=len(folds),
        spam=int(truth.sum()),
        ham=int((~truth).sum()),
        set_aside=set_aside,
        detectors={name: Metrics.of(row, truth) for name, row in scores.items() if not np.isnan(row).all()},
        baseline=Metrics.of_majority(truth),
        by_kind=by_kind if len(by_kind) > 1 else {},
        by_rating=by_rating,
        warnings=[*([bias] if bias else []), *_cautions(kinds, truth, scores, set_aside)],
    )


def _cautions(
    kinds: NDArray[np.str_], is_spam: NDArray[np.bool_], scores: dict[str, NDArray[np.float64]], set_aside: float
) -> Iterator[str]:
    if set_aside:
        yield (
            f"Screening set aside {set_aside:.1%} of the training labels as probably flipped. The figures are against "
            "the file's labels as they stand, so a right verdict on a wrongly labelled row counts as an error."
        )
    if "review" in kinds and "ensemble" in scores and np.isnan(scores["ensemble"]).all():
        yield "The review ensemble abstained: the training folds have too few labelled reviews of each kind."
    if len(set(kinds)) > 1:
        for kind in sorted(set(kinds)):
            if not has_both_classes(is_spam[kinds == kind]):
                yield f"Each kind is learnt apart, and the {kind}s have too few spam or ham labels."
