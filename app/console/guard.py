"""What every console request passes before its body is read: its origin, then its session."""

from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chaffwall.console.pages import HOME, STATIC, is_scripted, redirect, refusal_page
from chaffwall.errors import Forbidden, Refusal, Unauthenticated
from chaffwall.services.access import sessions

OPEN_PATHS = (HOME, f"{HOME}/", f"{HOME}/sign-in", f"{HOME}/set-up")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under no-referrer, browsers send forms with `Origin: null`
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_static = scope["path"].startswith(f"{STATIC}/")

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        request = Request(scope)
        try:
            refused = None if is_static else await _admit(request)
        except Refusal as refusal:
            refused = refusal_page(request, refusal.status, str(refusal))
        await (refused or self._app)(scope, receive, send_protected)


async def _admit(request: Request) -> Response | None:
    if request.method not in ("GET", "HEAD") and not _is_same_origin(request):
        raise Forbidden(
            "This request came from another site, so it was refused. If a proxy stands in front of Chaffwall, "
            "it must pass the Host header on."
        )
    token = request.cookies.get(_cookie_name(request))
    visitor = await run_in_threadpool(sessions.visitor_of, request.state.runtime.db, token) if token else None
    request.state.visitor = visitor
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if visitor or path in OPEN_PATHS:
        return None
    if is_scripted(request):
        raise Unauthenticated("Your session has ended. Reload the page to sign in again.")
    wanted = urlencode({"then": f"{path}?{query}" if query else path})
    return redirect(request, f"{HOME}?{wanted}" if request.method == "GET" else HOME)


def _is_same_origin(request: Request) -> bool:
    """Browsers send `Sec-Fetch-Site` to secure origins and `Origin` to all. Other clients hold nobody's cookie."""
    if site := request.headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is None or origin.partition("://")[2] == request.headers.get("host")


def _cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, so a demo beside a real server needs a name of its own."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"chaffwall_session_{port}" if port.isascii() and port.isdigit() else "chaffwall_session"


def keep_session(request: Request, response: Response, token: str | None) -> Response:
    """Set the cookie or, without a token, clear it."""
    is_secure = request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https:")
    lifetime = sessions.SESSION_SECONDS if token else 0
    response.set_cookie(_cookie_name(request), token or "", lifetime, path=HOME, secure=is_secure, httponly=True)
    return response
