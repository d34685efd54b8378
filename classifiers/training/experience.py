"""What a site has seen of one kind of submission: what moderators labelled, and what they left as it was."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.learned import correctable
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.starter_model import Starter
from chaffwall.classifiers.text.reading import Reading, read
from chaffwall.classifiers.text_models.design import Texts
from chaffwall.classifiers.training.copies import copy_groups, group_folds, joined_by, pick
from chaffwall.classifiers.training.slips import chance_meant

FOLDS = 5
_DOUBTFUL_LABEL = 0.4  # the least weight of one that may be a slip
_SILENCE = 0.3  # of a label's weight


@dataclass(frozen=True, slots=True)
class Experience:
    items: list[Item]
    readings: list[Reading]
    texts: Texts
    is_spam: Flags  # by its label, or else by the verdict that stood
    is_labelled: Flags
    base: Floats  # the starter's log odds, or zeros without one
    copies: NDArray[np.intp]  # one number for the copies of a text
    places: NDArray[np.intp]  # among all that the site gave

    @classmethod
    def of(
        cls, items: Sequence[Item], is_spam: Flags, is_labelled: Flags, rows: NDArray[np.intp], starter: Starter | None
    ) -> Self:
        chosen = pick(items, rows)
        readings = read(chosen)
        base = correctable(starter.log_odds(chosen, readings)) if starter else np.zeros(len(rows))
        texts = Texts.of(chosen, readings)
        return cls(chosen, readings, texts, is_spam[rows], is_labelled[rows], base, copy_groups(readings), rows)

    def where(self, kept: Flags) -> Self:
        rows = np.flatnonzero(kept)
        arrays = self.is_spam[rows], self.is_labelled[rows], self.base[rows], self.copies[rows], self.places[rows]
        return type(self)(pick(self.items, rows), pick(self.readings, rows), self.texts.take(rows), *arrays)

    @property
    def stood_published(self) -> Flags:
        return ~self.is_labelled & ~self.is_spam

    def weights(self, hold_from: float) -> Floats:
        """A hundred labelled copies count as ten, and unlabelled ones as one.

        Silence counts only where the starter agrees with it. Otherwise it would repeat what earlier labels taught,
        even after those were withdrawn.
        """
        group = 2 * self.copies + self.is_labelled
        repeats = np.bincount(group)[group]
        agrees = (self.base >= hold_from) == self.is_spam
        meant = np.maximum(_DOUBTFUL_LABEL, self.chance_meant(hold_from))
        return np.asarray(np.where(self.is_labelled, meant * repeats**-0.5, _SILENCE * agrees / repeats))

    def chance_meant(self, hold_from: float) -> Floats:
        return chance_meant(self.is_spam, self.is_labelled & (self.base >= hold_from))

    def kin_of_labelled_spam(self) -> Flags:
        """Those that share a text, an account or a linked domain with spam, and with nothing labelled as honest."""
        kin = np.zeros(len(self.items), bool)
        for keys in (self.copies.tolist(), [item.account for item in self.items], self.texts.domains.tolist()):
            spam, ham = (
                {keys[row] for row in np.flatnonzero(self.is_labelled & side)} for side in (self.is_spam, ~self.is_spam)
            )
            suspect = spam - ham - {None, 0}
            kin |= [key in suspect for key in keys]
        return kin

    def folds(self, seed: int) -> NDArray[np.intp]:
        """Copies of a text, and an account, stay on one side, unless that leaves too little of a class to train on."""
        fingerprints = np.unique([reading.fingerprint for reading in self.readings], return_inverse=True)[1]
        for groups in (joined_by(self.copies, (item.account for item in self.items)), self.copies, fingerprints):
            folds = group_folds(groups, self.is_spam, FOLDS, seed)
            if all(np.bincount(folds[members], minlength=FOLDS).all() for members in (self.is_spam, ~self.is_spam)):
                return folds
        return group_folds(np.arange(len(self.items)), self.is_spam, FOLDS, seed)
