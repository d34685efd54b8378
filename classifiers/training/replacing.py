"""Which of a candidate's detectors replace the current ones, and whether their verdict does."""

from dataclasses import replace

import numpy as np

from chaffwall.classifiers.fusion import Flags, logit, sigmoid
from chaffwall.classifiers.model import Learned, Model
from chaffwall.classifiers.panel import ENSEMBLE, STARTER, TEXT_SIGNALS
from chaffwall.classifiers.text_models.fitting import opinions_of
from chaffwall.classifiers.training.candidate import Candidate, Examples
from chaffwall.classifiers.training.promotion import Decision, decide, fair_rows


def choose(
    current: Model, candidate: Candidate, examples: Examples, seen: Flags
) -> tuple[Learned | None, list[Decision]]:
    """What to use from now on, and a decision on each detector with that on the verdict last."""
    kind = examples.items[0].kind
    before, learned = current.learned(kind), candidate.learned
    # A copy of a text that the current model was trained on is no more new to it than the text itself.
    rows = np.flatnonzero(fair_rows(~np.isin(examples.copies, examples.copies[seen & (before is not None)])))
    test = examples.take(rows)
    opinions, passages = candidate.opinions[rows], candidate.passages[rows]
    fused = learned.panel.fuse(opinions, passages)[0]

    decisions = []
    old_opinions = opinions_of(before.panel.text, test.items, test.readings) if before else None
    for column, name in enumerate(TEXT_SIGNALS):
        old = sigmoid(old_opinions[0][:, column]) if old_opinions else None
        decisions.append(decide(name, kind, sigmoid(opinions[:, column]), old, test.is_spam))
        if before and old_opinions and not decisions[-1].promoted:
            text = replace(learned.panel.text, **{name: getattr(before.panel.text, name)})
            learned = replace(learned, panel=replace(learned.panel, text=text))
            opinions[:, column], passages[:, column] = (part[:, column] for part in old_opinions)
    if learned.ensemble:
        old = None
        if before and before.ensemble:
            old = before.ensemble.assess(test.items, test.readings)[0] if len(rows) else np.zeros(0)
        decisions.append(decide("ensemble", kind, sigmoid(opinions[:, ENSEMBLE]), old, test.is_spam))
        if before and old is not None and not decisions[-1].promoted:
            learned, opinions[:, ENSEMBLE] = replace(learned, ensemble=before.ensemble), logit(old)

    scores = sigmoid(candidate.log_odds[rows] + learned.panel.fuse(opinions, passages)[0] - fused)
    if before:
        old = np.array([found.score for found in current.assess(test.items, test.readings)])
        verdict = decide("verdict", kind, scores, old, test.is_spam)
    else:
        old = sigmoid(opinions[:, STARTER]) if current.use_starter else None
        verdict = decide("verdict", kind, scores, old, test.is_spam, rival="the starter", strict=True)
    if verdict.promoted:
        return learned, [*decisions, verdict]
    unused = "the verdict that it would be part of is worse"
    return before, [*(replace(d, promoted=False, reason=unused) if d.promoted else d for d in decisions), verdict]
