"""Whether an arriving review is part of a burst, judged from its product's latest reviews.

The rest of the rush has yet to come, and an honest one has streaks, so this asks for more than a scan does.
"""

import math
from collections import Counter
from itertools import takewhile

from chaffwall.classifiers.activity import DEBUT, NEWCOMER, RECENT, VERIFIED
from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.classifiers.graph.bursts import rush
from chaffwall.classifiers.graph.bursts.rush import BY_BUYER, BY_NEWCOMER, BY_REGULAR, Burst, Rush
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.ratings import is_praise, is_scorn, star_of
from chaffwall.classifiers.reviews.earlier import author_bits

LEAST_LOG_ODDS = 2.5
ONE_SIDED = 0.8  # the share of a rush that must be on the review's side before it is looked into
SHORTEST_RUN = 10  # of one rating, which is judged apart from a rush that seldom gave it before
_SIDE = [is_praise(star) - is_scorn(star) for star in range(6)]
_AUTHOR = [
    BY_BUYER if bits & VERIFIED else BY_NEWCOMER if bits & (NEWCOMER | DEBUT) else BY_REGULAR for bits in range(8)
]


def find_burst(item: Item, scanned_pace: float | None = None) -> Burst | None:
    activity, now, star = item.product_activity, item.created_at, star_of(item.rating)
    side, fewest = _SIDE[star], rush.FEWEST_REVIEWS - 1
    if now is None or not side or activity.first_at is None or len(activity.recent_times) < fewest:
        return None
    if now - activity.recent_times[-fewest] > rush.LONGEST:
        return None
    if sum(_SIDE[other] == side for other in activity.recent_stars[-fewest:]) < fewest - 1:
        return None

    recent = zip(activity.recent_times, activity.recent_stars, activity.recent_authors, strict=True)
    earlier = sorted((review for review in recent if review[1] and review[0] - now < HOUR), reverse=True)
    latest = [(now, star, author_bits(item)), *earlier]
    found = _quickest_start([at for at, _, _ in latest], sum(activity.stars) + 1, activity.first_at, scanned_pace)
    if found is None:
        return None
    count, seconds, others, stretch = found
    ratings = [given for _, given, _ in latest[:count]]
    run = len(list(takewhile(star.__eq__, ratings)))
    if run >= SHORTEST_RUN and 4 * ratings[run:].count(star) < count - run:
        count, seconds = run, rush.duration(latest[run - 1][0], now, run, activity.first_at)
    elif sum(_SIDE[given] == side for given in ratings) < ONE_SIDED * count:
        return None
    reviews = Counter((given, _AUTHOR[bits]) for _, given, bits in latest[:count])

    stars: list[float] = list(activity.stars)
    for _, given, _ in latest[1:count]:
        stars[given - 1] -= 1
    if count > RECENT and all(given == star for _, given, _ in latest):
        # It began before these, and its first reviews must not pass for the usual ones.
        stars[star - 1] = min(stars[star - 1], 2 * (sum(stars) - stars[star - 1]))
    authors = Counter(_AUTHOR[bits] for _, _, bits in latest[count:])
    is_launch = rush.is_launch(latest[count - 1][0] - activity.first_at, activity.reviews - count)
    judged = Rush(reviews, side > 0, seconds, others, stretch, is_launch, stars, [authors[kind] for kind in range(3)])
    burst, accused = judged.as_burst(LEAST_LOG_ODDS) or (None, set())
    return burst if (star, _AUTHOR[latest[0][2]]) in accused else None


def _quickest_start(
    times: list[float], total: int, first_at: float, scanned_pace: float | None
) -> tuple[int, float, float, float] | None:
    """How many of the latest reviews outpace the rest most, their seconds, and the earlier count and seconds."""
    best, most = None, 0.0
    for count in range(rush.FEWEST_REVIEWS, len(times) + 1):
        opens = times[count - 1]
        if count < len(times) and times[count] == opens:
            continue
        seconds = rush.duration(opens, times[0], count, first_at)
        # With all the recent reviews in it, and no scan, a slow rush may just be the product's new pace.
        if seconds > (DAY if count > RECENT and scanned_pace is None else rush.LONGEST):
            break
        others, stretch = float(total - count), max(opens - first_at, rush.LAUNCH)
        nearby, nearby_stretch = len(times) - count, max(opens - times[-1], seconds)
        if (nearby - 2) * stretch > others * nearby_stretch:
            others, stretch = nearby, nearby_stretch
        others = max(others, (scanned_pace or 0.0) * stretch / DAY)
        expected = (others + 0.5) * seconds / stretch
        if (gain := count * math.log(count / expected) - count + expected) > most and count > expected:
            best, most = (count, seconds, others, stretch), gain
    return best
