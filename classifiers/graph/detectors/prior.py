"""Prior: a review's own features, with no propagation (Rayana and Akoglu, KDD 2015)."""

from chaffwall.classifiers.graph.priors import Priors
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.graph.scaling import relative_score
from chaffwall.classifiers.probability import Floats


def score(graph: ReviewGraph, priors: Priors) -> Floats:
    return relative_score(priors.review)
