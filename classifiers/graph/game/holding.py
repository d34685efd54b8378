"""What the service holds whatever the detectors' weights are: bursts and rings."""

import numpy as np

from chaffwall.classifiers.graph.bursts.search import find_bursts
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.rings.search import find_rings
from chaffwall.classifiers.probability import Flags


def held(graph: ReviewGraph, since: int = 0) -> Flags:
    """For the reviews from that number on. Only their products and their accounts are searched, which is quicker."""
    found = np.zeros(len(graph), bool)
    for burst in find_bursts(graph, np.unique(graph.product[since:])):
        found[burst.reviews] = True
    if len(left := np.unique(graph.account[since:][~found[since:]])):
        for ring in find_rings(graph, around=left.astype(np.intp)):
            found[ring.reviews] = True
    return found[since:]
