"""The protocol's paths, and the small answers without which WordPress will not keep a key."""

import secrets
from functools import partial

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from chaffwall.akismet import checks, statistics
from chaffwall.akismet.calls import Call, Endpoint, keyed, text


async def _verify_key(call: Call) -> Response:
    return text("valid")


async def _get_subscription(call: Call) -> Response:
    account = {"account_id": call.caller.site.id, "account_type": "self-hosted", "account_name": "Chaffwall"}
    return JSONResponse({**account, "status": "active", "next_billing_date": False, "limit_reached": False})


async def _token(call: Call) -> Response:
    """It ends up in an address at akismet.com, so it opens nothing."""
    return text(secrets.token_hex(16))


async def _deactivate(call: Call) -> Response:
    """The plugin was switched off. The key stays valid."""
    return text("deactivated")


async def _test(request: Request) -> Response:
    return text("connected")


async def _compatible_plugins(request: Request) -> Response:
    """Akismet's settings page asks without a key, and crashes on an error."""
    return JSONResponse([])


DIRECT_POSTS: dict[str, Endpoint] = {"/1.1/comment-check": keyed(checks.comment_check)}
_CHANGING: dict[str, Endpoint] = {
    **DIRECT_POSTS,
    "/1.1/submit-spam": keyed(partial(checks.submit, label="spam")),
    "/1.1/submit-ham": keyed(partial(checks.submit, label="ham")),
}
_ASKING: dict[str, Endpoint] = {
    "/1.1/verify-key": keyed(_verify_key, tries_key=True),
    "/1.1/get-subscription": keyed(_get_subscription, tries_key=True),
    "/1.1/get-stats": keyed(statistics.get_stats, tries_key=True),
    "/1.1/deactivate": keyed(_deactivate, tries_key=True),
    "/1.1/token": keyed(_token),
    "/1.1/test": _test,
    "/1.2/compatible-plugins": _compatible_plugins,
    "/1.2/get-key-stats": keyed(statistics.get_key_stats, tries_key=True),
    "/1.2/usage-limit": keyed(statistics.usage_limit),
    "/1.2/key-sites": keyed(statistics.key_sites),
}

router = APIRouter(include_in_schema=False)
for _prefix in ("", "/akismet/{key}"):  # for clients that can only put the key in the host name or the address
    for _endpoints, _methods in ((_CHANGING, ["POST"]), (_ASKING, ["GET", "POST"])):
        for _path, _endpoint in _endpoints.items():
            router.add_api_route(_prefix + _path, _endpoint, methods=_methods)
