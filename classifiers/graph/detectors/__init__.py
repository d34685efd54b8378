"""Detectors that score every review of a graph between 0 and 1. To add one, write its file and list it here."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from chaffwall.classifiers.graph.detectors import burst, drift, fbox, fraudar, gang, meetings, prior, speagle
from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.probability import Floats

Detector: TypeAlias = Callable[[ReviewGraph, Priors], Floats | None]

DETECTORS: dict[str, Detector] = {
    "prior": prior.score,
    "gang": gang.score,
    "speagle": speagle.score,
    "fbox": fbox.score,
    "fraudar": fraudar.score,
    "burst": burst.score,
    "meetings": meetings.score,
    "drift": drift.score,
}
PAPER_DETECTORS = ("prior", "gang", "speagle", "fbox", "fraudar")


def run_detectors(graph: ReviewGraph, names: Iterable[str] = DETECTORS) -> dict[str, Floats | None]:
    """One score per review from each detector, or `None` from one that cannot run on this graph."""
    if not len(graph):
        return dict.fromkeys(names)
    priors = Priors.of(graph)
    return {name: DETECTORS[name](graph, priors) for name in names}
