"""What is stored of a text's reading, by which the same text and its copies are found again."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from chaffwall.classifiers.text.reading import Reading, read
from chaffwall.store.row import Submission

DISTINCTIVE_WORDS = 8  # fewer, and strangers write the same thing by chance
COMMONPLACE_WORDS = 4


class TextMarks(NamedTuple):
    fingerprint: int
    linked: bool
    signature: bytes
    bands: bytes


def is_linked(reading: Reading) -> bool:
    return bool(reading.links or reading.author_link)


def can_have_copies(reading: Reading) -> bool:
    return reading.own_words >= (
        1 if reading.links else COMMONPLACE_WORDS if reading.author_link else DISTINCTIVE_WORDS
    )


def marks_of(reading: Reading) -> TextMarks:
    if can_have_copies(reading):
        bands = array("q", reading.bands).tobytes()
        return TextMarks(reading.fingerprint, is_linked(reading), reading.signature, bands)
    return TextMarks(reading.fingerprint, is_linked(reading), b"", b"")


def read_afresh(rows: Sequence[Submission]) -> list[Submission]:
    """The rows with the marks that today's reading gives them."""
    readings = read([row.to_item() for row in rows])
    return [row._replace(**marks_of(reading)._asdict()) for row, reading in zip(rows, readings, strict=True)]
