"""Fills a site with simulated comments and reviews. Every text is model-written."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from random import Random

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph.simulated import texts
from chaffwall.classifiers.graph.simulated.marketplace import simulate_marketplace
from chaffwall.classifiers.starter.sources import written_rows
from chaffwall.demo.texts import CAMPAIGN, DOUBTFUL, NAMES, POSTS
from chaffwall.domain import FileRecord, Label
from chaffwall.services.moderating import labels
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database

ACTOR = "user:simulated"
_DAYS, _COMMENTS = 45, 900
_RING_SIZE, _RING_PRODUCTS = 9, 5


def fill(db: Database, site: Site, *, reviews: int = 5_000, comments: int = _COMMENTS, seed: int = 1) -> None:
    """The past is judged and partly labelled. The last day waits in the queue, and the ring waits for a scan."""
    random, now = Random(seed), time.time()
    undecided = ((record, None) for record in (*_ring(random, now), *_last_day(random, now)))
    drawn = [*_reviews(now, reviews, seed), *_comments(random, now, comments), *undecided]
    drawn.sort(key=lambda pair: str(pair[0].created_at))
    [outcomes] = Pipeline(db).judge([Offer(site, [record for record, _ in drawn])])
    known = [(outcome.submission, truth) for (_, truth), outcome in zip(drawn, outcomes, strict=True) if truth]
    fraudsters = {row.account for row, truth in known if truth == "spam" and row.kind == "review"}
    looked_at = [
        (row, truth)
        for row, truth in known
        if row.folder == "queue" or row.account in fraudsters or random.random() < 0.25
    ]
    for label in ("spam", "ham"):
        labels.give(db, site, [row.id for row, truth in looked_at if truth == label], label, ACTOR)


def _at(seconds: float | None) -> datetime:
    return datetime.fromtimestamp(seconds or 0, UTC)


def _comment(random: Random, at: float, content: str, name: str, url: str = "", post: int | None = None) -> FileRecord:
    post = random.randrange(len(POSTS)) if post is None else post
    return FileRecord(
        content=content,
        author_name=name,
        author_id=name.lower().replace(" ", "-"),
        author_url=url,
        target_id=f"post-{post + 1}",
        context=POSTS[post],
        created_at=_at(at),
    )


def _comments(random: Random, now: float, count: int) -> Iterator[tuple[FileRecord, Label | None]]:
    comments = (row for row in written_rows() if row.item.kind == "comment")
    rows = [row for row in comments if row.item.content and "{" not in row.item.content]  # {phone} is a blank
    weights = [(1 if row.is_spam else 2.5) * (6 if row.item.content.isascii() else 1) for row in rows]
    # Drawn without replacement, since repeats would look like campaigns.
    drawn = sorted(zip(rows, weights, strict=True), key=lambda pair: random.expovariate(pair[1]))[:count]
    for row, _ in drawn:
        name = (row.item.author_name or f"guest {random.randrange(1000)}") if row.is_spam else random.choice(NAMES)
        at = now - DAY * random.triangular(0.4, _DAYS, 0.4)
        yield _comment(random, at, row.item.content, name, row.item.author_url), "spam" if row.is_spam else "ham"


def _reviews(now: float, count: int, seed: int) -> Iterator[tuple[FileRecord, Label | None]]:
    market = simulate_marketplace(accounts=count // 3, reviews=count, products=count // 15, seed=seed, end=now)
    for item, is_paid in zip(market.items, market.is_spam, strict=True):
        record = FileRecord(
            content=item.content,
            rating=item.rating,
            verified=item.verified,
            target_id=item.target,
            context=item.context,
            author_id=item.account,
            author_name=item.author_name,
            device_id=item.device,
            created_at=_at(item.created_at),
        )
        yield record, "spam" if is_paid else "ham"


def _ring(random: Random, now: float) -> Iterator[FileRecord]:
    """One seller's poor products, a few honest reviews of each, and the accounts that were paid to praise them."""
    for number in range(_RING_PRODUCTS):
        title, noun = texts.product_name(random, number)
        product = {"target_id": f"seller-product-{number + 1}", "context": title}
        honest = [
            (f"buyer-{number}-{n}", random.choice((1, 2, 2, 3, 3, 4)), random.uniform(15, 200)) for n in range(12)
        ]
        paid = [
            (f"member-{n}", 5, 2 * number + random.uniform(0.05, 0.9))
            for n in range(_RING_SIZE)
            if random.random() < 0.9
        ]
        for account, stars, days_ago in (*honest, *paid):
            yield FileRecord.model_validate(
                product
                | {
                    "content": texts.considered_review(random, noun, stars),
                    "rating": stars,
                    "author_id": account,
                    "author_name": texts.nickname(Random(account)),
                    "created_at": _at(now - days_ago * DAY),
                }
            )


def _last_day(random: Random, now: float) -> Iterator[FileRecord]:
    for post, name, url, content in DOUBTFUL:
        yield _comment(random, now - random.uniform(0.01, 0.4) * DAY, content, name, url, post)
    for copy in range(14):
        name = texts.nickname(random)
        yield _comment(random, now - 1_500 + 45 * copy, CAMPAIGN, name, post=copy % len(POSTS))
