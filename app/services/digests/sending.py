"""Sends each digest that is due: when the queue has grown, and as a reminder when it has been left alone."""

import json
import logging
import subprocess
import sys
import time

from chaffwall.classifiers.durations import DAY, HOUR, MINUTE
from chaffwall.errors import Refusal
from chaffwall.services.digests import composing
from chaffwall.settings import Settings
from chaffwall.store import digests
from chaffwall.store.access import sites
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Digest

log = logging.getLogger(__name__)

CHORE_SECONDS = 15
REMINDER_SECONDS = 3 * DAY
RETRY_SECONDS = 15 * MINUTE  # also the lease of the worker that is sending
_COURIER_SECONDS = 60


def by_courier(address: str, title: str = "", body: str = "") -> str:
    """Returns the address without its secrets. With no body, it is only checked."""
    command = [sys.executable, "-P", "-m", "chaffwall.services.digests.courier"]
    order = json.dumps({"address": address, "title": title, "body": body})
    try:
        done = subprocess.run(
            command, input=order, capture_output=True, text=True, timeout=_COURIER_SECONDS, check=True
        )
    except subprocess.SubprocessError as error:
        raise Refusal(f"The sending failed ({type(error).__name__}).") from None
    answer: dict[str, str] = json.loads(done.stdout)
    if "error" in answer:
        raise Refusal(answer["error"][:300])
    return answer["masked"]


def send_due(db: Database, _: Settings) -> None:
    """A chore."""
    for digest in db.ask(digests.due, time.time()):
        queue = db.ask(composing.waiting, digest.site_id)
        if _is_worth_sending(digest, queue) and _change(db, digest, due_at=time.time() + RETRY_SECONDS):
            _send(db, digest, queue)
        elif queue.total < digest.told:
            _change(db, digest, told=queue.total)


def _is_worth_sending(digest: Digest, queue: composing.Waiting) -> bool:
    if not queue.newest:
        return False
    sent_at = digest.sent_at or 0
    # A scan or a blog can send an old submission to the queue, so the count matters as well as the newest.
    has_news = queue.newest[0].received_at > sent_at or queue.total > digest.told
    return has_news or time.time() - sent_at >= REMINDER_SECONDS


def _send(db: Database, digest: Digest, queue: composing.Waiting) -> None:
    now = time.time()
    outcome: dict[str, object] = {"error": None, "sent_at": now, "told": queue.total}
    try:
        by_courier(digest.address, *composing.message(db.ask(sites.get, digest.site_id), digest, queue))
        outcome["due_at"] = now + digest.hours * HOUR
    except Refusal as refusal:
        log.warning("Digest %s was not sent; the console says why", digest.id)
        outcome = {"error": str(refusal)}
    with db.write(digest.site_id) as connection:
        digests.change(connection, digest.id, outcome)


def _change(db: Database, digest: Digest, **changes: object) -> bool:
    """False if another worker has taken it."""
    with db.write(digest.site_id) as connection:
        return digests.change(connection, digest.id, changes, if_due_at=digest.due_at)
