"""What the starter's detectors and cues count for, fitted on scores from detectors that had not seen the site."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.fusion import Fusion, Opinions, bounded
from chaffwall.classifiers.logistic import Logistic
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.starter.mixing import INVENTED, Mixed
from chaffwall.classifiers.starter.sources import WRITTEN, Row
from chaffwall.classifiers.starter_model import LINKED
from chaffwall.classifiers.text import cues
from chaffwall.classifiers.text_models.structure import Structure

# The weight of all of a site's ham, and of all its spam. Blogs are what the starter is mostly for.
_TOTALS = {"blog": (300, 180), "chat": (120, 30), "shop": (120, 0), "written": (150, 300), INVENTED: (100, 0)}
_FULL_SITE = 200  # rows of a class; a site with fewer counts for less
_CUE_PRIOR, _CUE_PULL = 0.4, 6.0  # a cue is believed to count this much until the data says otherwise
# Vague praise, which marks spam in a comment, is what honest reviews are made of; a buyer seldom has cause to link.
_REVIEW_PRIORS = {cues.PLAIN_REVIEW: -2.0, cues.REVIEW_CONTACT: 1.5}
_NOT_OF_DESTINATION = cues.ON_TOPIC | cues.CODE | cues.QUESTION | cues.LITTLE_BUT_LINKS  # padding changes them
_FLUENT_SPAM = 500  # real spam is mostly crude, so model-written examples stand in for the rest
_DESTINATION_MARGIN = 1.1  # its false alarms add to those of the words; chosen on sites left out


@dataclass(frozen=True, slots=True)
class HeldOut:
    mixed: Mixed
    opinions: Opinions
    cues: NDArray[np.uint8]

    def has(self, mask: int) -> Flags:
        return np.asarray(self.cues @ cues.cue_table([mask])[0] > 0)


def site_weights(mixed: Mixed, used: Flags) -> Floats:
    """Each site counts alike, however much spam one robot sent it."""

    def group(row: Row) -> tuple[str, bool]:
        return (row.source if row.source in (WRITTEN, INVENTED) else row.site), row.is_spam

    used = used & [bool(row.item.content) for row in mixed.rows]
    sizes = Counter(group(row) for row, is_used in zip(mixed.rows, used, strict=True) if is_used)
    totals = np.array([_TOTALS[INVENTED if row.source == INVENTED else row.genre][row.is_spam] for row in mixed.rows])
    return np.asarray(used * totals / [max(sizes[group(row)], _FULL_SITE) for row in mixed.rows])


def weigh_words(held_out: HeldOut, weights: Floats) -> tuple[Structure, Fusion]:
    """Cues are weighed by what they add to the words. Their sum, calibrated, is the `structure` signal."""
    names = [name for name in held_out.opinions if name != "structure"]
    prior, is_spam = _cue_priors(), held_out.mixed.is_spam
    for cue, weight in _REVIEW_PRIORS.items():
        prior[cue.bit_length() - 1] = weight
    joint = _fit(held_out, [bounded(held_out.opinions[name]) for name in names], prior, weights)
    of_cues = joint.weights[len(names) :]
    line = Logistic.fit((held_out.cues @ of_cues)[:, None], is_spam, weights, prior=1.0)
    slope = line.weights.item()
    by_name = dict(zip(names, joint.weights.tolist(), strict=False)) | {"structure": 1 / slope}
    return Structure(of_cues * slope, line.bias), Fusion(by_name, joint.bias - line.bias / slope)


def weigh_destination(held_out: HeldOut, weights: Floats, rows: Flags) -> Logistic:
    mixed, linked = held_out.mixed, held_out.has(LINKED) & rows
    fluent = linked & mixed.is_spam & (mixed.weights > 0) & [row.source == WRITTEN for row in mixed.rows]
    weights = weights * linked + fluent * _FLUENT_SPAM / max(fluent.sum(), 1)
    prior = _cue_priors() * (cues.cue_table([_NOT_OF_DESTINATION])[0] == 0)
    fitted = _fit(held_out, [held_out.opinions["destination"]], prior, weights)
    return Logistic(fitted.weights, fitted.bias - _DESTINATION_MARGIN)


def weigh_signups(held_out: HeldOut, rows: Flags) -> Logistic:
    """From examples that have only a name, with or without an address and a link."""
    items = [row.item for row in held_out.mixed.rows]
    weights = np.array([3.0 if item.kind == "signup" else 0.3 * (not item.content) for item in items])
    weights *= rows & [row.source == WRITTEN for row in held_out.mixed.rows]
    return _fit(held_out, [held_out.opinions["destination"]], 2 * _cue_priors(), weights)


def _cue_priors() -> Floats:
    """Zero leaves a cue out: length and capitals only say which source a text came from."""
    return np.array([_CUE_PRIOR * sign for sign in cues.SIGNS])


def _fit(held_out: HeldOut, columns: list[Floats], cue_priors: Floats, weights: Floats) -> Logistic:
    rows, count = weights > 0, len(columns)
    return Logistic.fit(
        np.column_stack([*columns, held_out.cues * (cue_priors != 0)])[rows],
        held_out.mixed.is_spam[rows],
        weights[rows],
        prior=[*[0.0] * count, *cue_priors],
        pull=[*[0.3] * count, *[_CUE_PULL] * len(cue_priors)],
        signs=[*[1] * count, *np.sign(cue_priors)],
    )
