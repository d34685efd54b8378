"""Which of a candidate's detectors replace the current ones, and whether their verdict does."""

from dataclasses import replace

import numpy as np

from chaffwall.classifiers.fusion import of_rows
from chaffwall.classifiers.model import Learned, Model
from chaffwall.classifiers.probability import Flags, logit, sigmoid
from chaffwall.classifiers.text_models.opinions import opinions_on_many
from chaffwall.classifiers.training.candidate import Candidate, Examples
from chaffwall.classifiers.training.promotion import Trial, decide, fair_rows


def choose(current: Model, candidate: Candidate, examples: Examples, seen: Flags) -> tuple[Learned | None, list[Trial]]:
    """What to use from now on, and a decision on each detector with that on the verdict last."""
    kind = examples.items[0].kind
    before, learned = current.learned(kind), candidate.learned
    # A copy of a text that the current model was trained on is no more new to it than the text itself.
    rows = np.flatnonzero(fair_rows(~np.isin(examples.copies, examples.copies[seen & (before is not None)])))
    test = examples.take(rows)
    text, others = candidate.text.take(rows), of_rows(candidate.others, rows)
    fused = learned.panel.fuse(text, others)[0]

    decisions = []
    old_text = opinions_on_many(before.panel.text if before else {}, test.items, test.readings)
    for name in text.whole:
        old = sigmoid(old_text.whole[name]) if name in old_text.whole else None
        decisions.append(decide(name, kind, sigmoid(text.whole[name]), old, test.is_spam))
        if before and not decisions[-1].promoted:
            detectors = learned.panel.text | {name: before.panel.text[name]}
            learned = replace(learned, panel=replace(learned.panel, text=detectors))
            text.whole[name], text.passages[name] = old_text.whole[name], old_text.passages[name]
    if learned.ensemble:
        old = None
        if before and before.ensemble:
            old = before.ensemble.assess(test.items, test.readings)[0] if len(rows) else np.zeros(0)
        decisions.append(decide("ensemble", kind, sigmoid(others["ensemble"]), old, test.is_spam))
        if before and old is not None and not decisions[-1].promoted:
            learned, others["ensemble"] = replace(learned, ensemble=before.ensemble), logit(old)

    scores = sigmoid(candidate.log_odds[rows] + learned.panel.fuse(text, others)[0] - fused)
    if before:
        old = np.array([found.score for found in current.assess(test.items, test.readings)])
        verdict = decide("verdict", kind, scores, old, test.is_spam)
    else:
        old = sigmoid(others["starter"]) if current.use_starter else None
        verdict = decide("verdict", kind, scores, old, test.is_spam, rival="the starter", strict=True)
    if verdict.promoted:
        return learned, [*decisions, verdict]
    unused = "the verdict that it would be part of is worse"
    return before, [*(replace(d, promoted=False, reason=unused) if d.promoted else d for d in decisions), verdict]
