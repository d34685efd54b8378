"""What detectors see of a submission, and what they say about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

from chaffwall.classifiers.activity import NO_ACTIVITY, Activity

Kind: TypeAlias = Literal["comment", "review", "message", "signup"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PUBLIC_KINDS: tuple[Kind, ...] = ("comment", "review")
Profile: TypeAlias = Mapping[str, bool | int | float | str | None]
Progress: TypeAlias = Callable[[str, int, int], None]
"""Told the stage of a long task, the steps done and the steps in all."""


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of a task that nobody watches."""


@dataclass(slots=True)
class Item:
    """A submission. `None` and the empty string mean that the site did not say."""

    kind: Kind = "comment"
    content: str = ""
    title: str = ""
    rating: float | None = None
    verified: bool | None = None
    target: str | None = None
    context: str = ""
    account: str | None = None
    author_name: str = ""
    author_url: str = ""
    network: str | None = None
    device: str | None = None
    profile: Profile | None = None
    created_at: float | None = None  # seconds since the epoch
    mailbox: str | None = None  # of a review: hashes of its address's stem and of its mailbox, with a space between
    email: str = ""  # of a sign-up only
    own_domains: frozenset[str] = frozenset()  # the site's, links to which are no evidence
    account_activity: Activity = NO_ACTIVITY
    product_activity: Activity = NO_ACTIVITY


class Reason(NamedTuple):
    """One piece of evidence, in words for a moderator."""

    signal: str
    text: str
