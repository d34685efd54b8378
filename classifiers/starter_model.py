"""The model that ships in the package, and judges a site until its own labels know better."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from chaffwall.classifiers import bundle
from chaffwall.classifiers.panel import Panel
from chaffwall.classifiers.thresholds import HamScores

BUNDLE = files("chaffwall.classifiers") / "starter" / "starter.bundle"


@dataclass(frozen=True, slots=True)
class Starter:
    feature_version: int
    panel: Panel
    ham: dict[str, HamScores]  # by kind, from sources that the scoring model had not seen


@cache
def packaged_starter() -> Starter:
    return bundle.loads(BUNDLE.read_bytes(), Starter)
