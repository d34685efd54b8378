"""Work on many values, some at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def in_chunks(values: Iterable[T], size: int) -> Iterator[list[T]]:
    """As Python 3.12's `itertools.batched`, with lists."""
    values = iter(values)
    while chunk := list(islice(values, size)):
        yield chunk
