"""CSV cells that no spreadsheet runs as a formula, and that read back as they were."""

import re

_RISKY = re.compile(
    r"\A[=+\-@＝＋－＠']"  # a formula, or the guard against one
    r"|\A[\s\ufeff]|\s\Z|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"  # padding and stray characters
    r"|\A\d[.,]\d+E\+|\A\d+\.0\Z"  # what is left of an id that was taken for a number
)


class Exact(str):
    """Text that an export protected, and that is not to be tidied."""


def protect(text: str) -> str:
    """An apostrophe goes before whatever a spreadsheet would run, or reading would tidy."""
    return f"'{text}" if _RISKY.search(text) else text


def unprotect(cell: str) -> str:
    """The apostrophe of "'Tis" stays, since `protect` would not have put it there."""
    return Exact(cell[1:]) if cell.startswith("'") and _RISKY.search(cell[1:]) else cell
