"""What every endpoint shares: finding the key, and answering in plain text."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple, TypeAlias

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from chaffwall.akismet.form import Form
from chaffwall.akismet.usage import AkismetUsage
from chaffwall.errors import Refusal, Unauthenticated
from chaffwall.ids import new_id
from chaffwall.services.access.akismet_gate import KEY_SHAPE, WINDOW_SECONDS
from chaffwall.services.access.keys import Caller
from chaffwall.services.runtime import Runtime

Endpoint: TypeAlias = Callable[[Request], Awaitable[Response]]
_RETRY_AFTER = {429: str(WINDOW_SECONDS), 503: "1"}


class Call(NamedTuple):
    request: Request
    form: Form
    key: str
    caller: Caller
    runtime: Runtime
    usage: AkismetUsage

    @property
    def is_from_wordpress(self) -> bool:
        return self.request.headers.get("user-agent", "").startswith("WordPress/")

    @property
    def is_from_nodebb(self) -> bool:
        return self.request.headers.get("user-agent", "").startswith("NodeBB/")

    @property
    def has_our_plugin(self) -> bool:
        return "x-chaffwall-plugin" in self.request.headers


def text(body: str, headers: Mapping[str, str] | None = None) -> Response:
    """Clients compare the bytes, so there is no newline."""
    return PlainTextResponse(body, headers=headers)


def keyed(handler: Callable[[Call], Awaitable[Response]], *, tries_key: bool = False) -> Endpoint:
    """With `tries_key`, `key` comes before `api_key`: WordPress adds its old key to the test of a new one."""
    first, second = (b"key", b"api_key") if tries_key else (b"api_key", b"key")

    async def endpoint(request: Request) -> Response:
        scope = request.scope
        runtime: Runtime = scope["state"]["runtime"]
        try:
            body, query = await request.body(), scope["query_string"]
            form = Form(query + b"&" + body if query else body)
            if key := _plugins_key(request):
                caller, key = await _admit_plugin(runtime, key), ""
            else:
                key = form.text(first).strip() or form.text(second).strip() or _key_in_address(request)
                caller = await runtime.akismet_gate.admit(key, request.client.host if request.client else "")
            scope["state"]["caller"] = caller
            return await handler(Call(request, form, key, caller, runtime, scope["state"]["akismet_usage"]))
        except Refusal as refusal:
            return _refused(refusal)

    return endpoint


def _plugins_key(request: Request) -> str:
    """Our plugin passes form plugins' requests on under its own key."""
    headers = request.headers
    key = headers.get("authorization", "").removeprefix("Bearer ") if "x-chaffwall-plugin" in headers else ""
    return key if key.startswith("cw_") else ""  # a short key must pass the gate


async def _admit_plugin(runtime: Runtime, key: str) -> Caller:
    caller = await runtime.key_cache.admit(key)
    if caller.role != "plugin":
        raise Unauthenticated(f"This needs a key with the role akismet; this key's is {caller.role}.")
    return caller


def _key_in_address(request: Request) -> str:
    if key := request.path_params.get("key"):
        return str(key)
    label, dot, _ = request.headers.get("host", "").partition(".")
    if dot and KEY_SHAPE.fullmatch(label):
        return label
    raise Unauthenticated("Send the key as api_key, in the path as /akismet/KEY/1.1/..., or first in the host name.")


def _refused(refusal: Refusal) -> Response:
    """Clients take any status but 200 for a failure of the network, so only a passing trouble gets one."""
    # Later versions of Akismet's plugin hold an unchecked comment only if the answer has an id.
    headers = {"x-akismet-debug-help": str(refusal), "x-akismet-guid": f"unchecked-{new_id()}"}
    if refusal.status in _RETRY_AFTER:
        headers["retry-after"] = _RETRY_AFTER[refusal.status]
        return PlainTextResponse("unavailable", refusal.status, headers)
    return text("invalid", headers)
