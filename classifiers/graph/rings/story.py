"""A group as a moderator reads it: who, where, when, and why it is no accident. The serving process loads this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.wording import counted
from chaffwall.classifiers.ratings import Means, is_extreme, is_praise, is_scorn, star_of

_LABELS: tuple[Literal["spam", "ham"], ...] = "ham", "spam"


class Vote(NamedTuple):
    account: str | None
    product: str
    rating: float | None
    at: float | None


@dataclass(frozen=True)
class Member:
    account: str
    ring_reviews: int
    all_reviews: int


@dataclass(frozen=True)
class Target:
    """`rating` is the mean of all the product's reviews; `rating_without` leaves out the group's."""

    target_id: str
    title: str
    ring_reviews: int
    all_reviews: int
    rating: float | None
    rating_without: float | None
    moved: float | None


@dataclass(frozen=True)
class Day:
    date: str
    reviews: int


class Story(NamedTuple):
    evidence: list[str]
    members: list[Member]
    products: list[Target]
    timeline: list[Day]


def group_label(labels: Counter[str | None]) -> Literal["spam", "ham"] | None:
    """What the labels of a group's reviews amount to: the one that half of them have, and ham if both."""
    return next((label for label in _LABELS if 2 * labels[label] >= labels.total() > 0), None)


def tell(
    votes: Sequence[Vote],
    cause: str,
    written: Mapping[str, int],
    ratings: Mapping[str, Counter[float | None]],
    titles: Mapping[str, str],
) -> Story:
    """`written` counts each member's reviews, and `ratings` each product's, the group's own included."""
    by_account = Counter(vote.account for vote in votes if vote.account)
    members = [Member(account, count, written.get(account, count)) for account, count in by_account.most_common()]
    targets = []
    for product, count in Counter(vote.product for vote in votes).most_common():
        own = Counter(vote.rating for vote in votes if vote.product == product)
        others = ratings.get(product, own) - own
        title = titles.get(product, product)
        targets.append(Target(product, title, count, count + others.total(), *Means.of(others, own)))
    days = sorted(Counter(vote.at // DAY for vote in votes if vote.at is not None).items())
    timeline = [Day(str(date(1970, 1, 1) + timedelta(day)), count) for day, count in days]
    words = _evidence(votes, cause, members, targets, timeline) if votes else ["All its reviews have been deleted."]
    return Story(words, members, targets, timeline)


def _evidence(
    votes: Sequence[Vote], cause: str, members: Sequence[Member], targets: Sequence[Target], timeline: Sequence[Day]
) -> list[str]:
    # The same guests may have reviewed each of the products.
    guests = max(Counter(vote.product for vote in votes if vote.account is None).values(), default=0)
    who = " and ".join(counted(n, noun) for n, noun in ((len(members), "account"), (guests, "guest")) if n)
    what = f"the same {len(targets)} products" if len(targets) > 1 else targets[0].title
    when = ""
    if timeline:
        first, last = timeline[0].date, timeline[-1].date
        when = f" on {first}" if first == last else f" between {first} and {last}"
    words = [f"{who} wrote {counted(len(votes), 'review')} of {what}{when}.", cause]
    stars = [star_of(vote.rating) for vote in votes]
    praise, scorn = sum(map(is_praise, stars)), sum(map(is_scorn, stars))
    if praise and scorn:
        words.append(f"{praise} of these reviews are positive and {scorn} negative.")
    elif praise or scorn:
        side, extreme = ("positive", "five stars") if praise else ("negative", "one star")
        share = "These reviews are all" if praise + scorn == len(votes) else f"{praise + scorn} of these reviews are"
        words.append(f"{share} {side}, and {sum(map(is_extreme, stars))} give {extreme}.")
    if only_this := sum(member.ring_reviews == member.all_reviews for member in members):
        words.append(f"{only_this} of the accounts reviewed nothing else.")
    most = max(targets, key=lambda target: abs(target.moved or 0))
    if most.moved:
        verb = "moved most:" if len(targets) > 1 else "moved"
        words.append(f"The rating of {most.title} {verb} from {most.rating_without:.2f} to {most.rating:.2f}.")
    return words
