"""Sends the outbox, at least once, signed as Standard Webhooks describes.

A worker leases one webhook at a time for a short turn, so each address gets one request at a time, and a slow address
does not hold up the others.
"""

import asyncio
import base64
import hmac
import logging
import random
import ssl
import time
from functools import cache

import httpx
import orjson

from chaffwall.classifiers.durations import DAY, HOUR
from chaffwall.settings import Settings
from chaffwall.store import webhooks
from chaffwall.store.engine.database import Database
from chaffwall.store.tables import Delivery, Webhook

log = logging.getLogger(__name__)
logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs whole addresses, which often hold a token

RETRY_SECONDS = (5, 30, 120, 600, 1_800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, DAY)
TIMEOUT_SECONDS = 15.0
_REST_SECONDS = 2  # after a failure, so that a long outbox does not hammer a site that is down
_TURN_SECONDS, _TURN_MESSAGES, _LEASE_SECONDS = 5, 200, 60
_AT_ONCE = 32
_POLL_SECONDS = 0.5


@cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def send_due(db: Database, settings: Settings) -> None:
    """A chore."""
    if db.ask(webhooks.with_work, time.time(), 1):
        asyncio.run(send_all(db))


async def send_all(db: Database) -> None:
    """Returns when nothing is left that may be sent now."""
    turns: set[asyncio.Task[None]] = set()
    async with httpx.AsyncClient(verify=_system_trust(), trust_env=False, follow_redirects=False, timeout=None) as http:
        while True:
            waiting = db.ask(webhooks.with_work, time.time(), _AT_ONCE - len(turns))
            for hook in waiting:
                now = time.time()
                with db.write(hook.site_id) as connection:
                    if webhooks.claim(connection, hook.id, now, now + _LEASE_SECONDS):
                        due = webhooks.due(connection, hook.id, now, _TURN_MESSAGES)
                        turns.add(asyncio.create_task(_take_turn(db, http, hook, due)))
            if not turns:
                return
            ended, turns = await asyncio.wait(turns, timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            for turn in ended:
                turn.result()


async def _take_turn(db: Database, http: httpx.AsyncClient, hook: Webhook, due: list[Delivery]) -> None:
    attempted: list[Delivery] = []
    rest, end = 0, time.monotonic() + _TURN_SECONDS
    for delivery in due:
        attempted.append(_after_attempt(delivery, *await _post(http, hook, delivery)))
        if error := attempted[-1].error:
            log.warning("Webhook %s did not take %s: %s", hook.id, delivery.id, error)
            rest = _REST_SECONDS
        if rest or time.monotonic() > end:
            break
    with db.write(hook.site_id) as connection:
        webhooks.record_attempts(connection, attempted)
        webhooks.release(connection, hook.id, time.time() + rest)


async def _post(http: httpx.AsyncClient, hook: Webhook, delivery: Delivery) -> tuple[int | None, str | None]:
    """The status, and what went wrong. The answer's body is never read: it could be endless, or another's secret."""
    body = _as_akismet_callback(hook, delivery) if hook.form == "akismet" else delivery.body.encode()
    now = str(int(time.time()))
    key = base64.b64decode(hook.secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{delivery.id}.{now}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "user-agent": "Chaffwall",
        "webhook-id": delivery.id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            http.stream("POST", hook.url, content=body, headers=headers) as got,
        ):
            status = got.status_code
    except TimeoutError:
        return None, f"No answer within {TIMEOUT_SECONDS:g} seconds."
    except httpx.ConnectError as error:
        return None, f"Could not connect: {error}"[:200]
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return None, f"The request failed ({type(error).__name__})."
    if got.is_redirect:
        return status, "It answered with a redirect, which is never followed. Add the final address instead."
    return status, None if got.is_success else f"It answered {status}."


def _as_akismet_callback(hook: Webhook, delivery: Delivery) -> bytes:
    data = orjson.loads(delivery.body)["data"]
    guids = (data["id"], *data["earlier_ids"]) if delivery.submission_id else ()
    comments = [{"guid": guid, "result": "true" if data["verdict"] == "spam" else "false"} for guid in guids]
    return orjson.dumps({"key": hook.akismet_key, "endpoint": "comment-check", "comments": comments})


def _after_attempt(delivery: Delivery, status: int | None, error: str | None) -> Delivery:
    now = time.time()
    after = delivery._replace(attempts=delivery.attempts + 1, attempted_at=now, status=status, error=error, due_at=None)
    if error is None:
        return after._replace(state="delivered")
    if delivery.attempts >= len(RETRY_SECONDS):
        return after._replace(state="failed")
    return after._replace(due_at=now + RETRY_SECONDS[delivery.attempts] * random.uniform(1, 1.2))
