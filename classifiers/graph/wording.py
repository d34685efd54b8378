"""The graph's methods in a moderator's words. The serving process reads these, so they are kept apart from them."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

GroupKind: TypeAlias = Literal["ring", "ties", "burst"]
TieKind: TypeAlias = Literal["mailbox", "device", "stem", "network"]

TITLE_LENGTH = 120
FAKE = "an account that moderators found to be fake"
RARE_TIE = 8  # people; what more of them share, such as an office or a carrier, says nothing of one

TIES: dict[TieKind, str] = {
    "mailbox": "an e-mail address (dots and tags aside)",
    "device": "a device",
    "stem": "an e-mail address (a closing number aside)",
    "network": "a network address",
}

# What each detector sees in a review that it ranks high.
DETECTORS = {
    "prior": "It is extreme, unusual, early, or its account's only one",
    "gang": "Its account reviews what suspicious accounts do",
    "speagle": "Its account and its product both look suspicious",
    "fbox": "Its account's choice of products fits none of the site's patterns",
    "fraudar": "Its account is in a dense block of accounts and products",
    "burst": "It came with like-minded reviews, faster than the product's usual",
    "meetings": "Its account keeps meeting the same others on quiet products",
    "drift": "It is one of a slow run of like-minded reviews, from accounts unlike the product's usual reviewers",
}

# Each attack's name for people, and what the attacker does.
ATTACKS = {
    "incbp": ("Best-connected accounts", "Buys the established accounts whose company looks least suspicious."),
    "incds": ("Least crowded accounts", "Buys the established accounts that would form the thinnest block."),
    "incpr": ("Best-behaved accounts", "Buys the established accounts whose own habits look most ordinary."),
    "random": ("Any bought accounts", "Posts from established accounts, picked by lot."),
    "singleton": ("Throwaway accounts", "Opens a new account for every review."),
    "drip": ("Slow drip", "Spreads bought accounts' reviews over a year, so that there is no burst."),
    "scatter": ("Scattered accounts", "Buys so many accounts that no two need meet twice, so that there is no ring."),
    "sleeper": ("Slow and scattered", "Does both: many accounts that never meet, over a year."),
}


def shared_in_words(kinds: Iterable[TieKind]) -> str:
    kinds = set(kinds)
    *others, last = (
        words for kind, words in TIES.items() if kind in kinds and (kind != "stem" or "mailbox" not in kinds)
    )
    return f"{', '.join(others)} and {last}" if others else last


def tied_to_fake(kinds: Iterable[TieKind]) -> str:
    return f"its author shares {shared_in_words(kinds)} with {FAKE}."


def title_of(context: str) -> str:
    """A product's name: the first line of the `context` sent with a review."""
    return context[:TITLE_LENGTH].strip().partition("\n")[0]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
