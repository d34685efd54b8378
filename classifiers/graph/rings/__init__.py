"""Rings: accounts that meet on products more often, and closer in time, than chance explains. No labels are needed."""

from chaffwall.classifiers.graph.rings.search import Ring, find_rings

__all__ = ["Ring", "find_rings"]
