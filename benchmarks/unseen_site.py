"""A public set treated as a site that the starter has never seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.starter.build import build_starter
from chaffwall.classifiers.starter.sources import load_rows
from chaffwall.classifiers.starter_model import Starter
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.training.copies import copy_groups

FALSE_ALARM_RATE = 0.02  # a site's default


@dataclass(frozen=True, slots=True)
class UnseenSite:
    name: str
    items: list[Item]  # one of each campaign
    is_spam: Flags
    starter: Starter  # built without this site or its part of the archive

    @classmethod
    def load(cls, data: Path, name: str) -> Self:
        rows = load_rows(data)
        own = [row for row in rows if row.source == name]
        is_spam = np.array([row.is_spam for row in own])
        campaigns = 2 * copy_groups(read([row.item for row in own])) + is_spam
        first = np.sort(np.unique(campaigns, return_index=True)[1])
        starter = build_starter([row for row in rows if row.site != name])
        return cls(name, [own[row].item for row in first], is_spam[first], starter)

    def scores(self, model: Model, items: Sequence[Item]) -> Floats:
        return np.array([found.score for found in model.assess(items, read(items), starter=self.starter)])

    def thresholds(self, model: Model) -> tuple[float, float]:
        return model.thresholds("comment", FALSE_ALARM_RATE, starter=self.starter)
