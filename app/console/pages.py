"""Renders templates. Every value passes through `formats.as_text` and is then escaped."""

from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response

from chaffwall.classifiers.durations import DAY
from chaffwall.classifiers.graph import wording
from chaffwall.classifiers.probability import likely_range
from chaffwall.classifiers.ratings import is_praise, is_scorn, star_of
from chaffwall.console import charts, formats, marking
from chaffwall.domain import SAID, storable
from chaffwall.services.access import passwords
from chaffwall.services.decisions import making
from chaffwall.services.moderating import shown

HOME = "/console"
STATIC = f"{HOME}/static"


def site_url(site_name: str, path: str = "", **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{HOME}/sites/{site_name}/{path}" + (f"?{given}" if given else "")


templates = Environment(
    loader=PackageLoader("chaffwall.console"),
    autoescape=True,
    finalize=formats.as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(formats.FILTERS)
templates.globals.update(
    ADMINS_KINDS=making.ADMINS_KINDS,
    DAY=DAY,
    HOME=HOME,
    SAID=SAID,
    STATIC=STATIC,
    SHORTEST_PASSWORD=passwords.SHORTEST,
    charts=charts,
    wording=wording,
    is_praise=is_praise,
    is_scorn=is_scorn,
    star_of=star_of,
    likely_range=likely_range,
    marked=marking.marked,
    site_url=site_url,
    state_of=shown.state_of,
)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> Response:
    visitor = getattr(request.state, "visitor", None)
    named = request.path_params.get("site") or request.query_params.get("site")
    sites = sorted(visitor.roles if visitor else (), key=lambda site: site.name != named)
    common = {"visitor": visitor, "home": next(iter(sites), None), "desk": None, "notice": None, "secret": None}
    return HTMLResponse(templates.get_template(template).render(common | values), status)


def is_scripted(request: Request) -> bool:
    return "hx-request" in request.headers


def redirect(request: Request, url: str) -> Response:
    return Response(headers={"HX-Redirect": url}) if is_scripted(request) else RedirectResponse(url, 303)


def refusal_page(request: Request, status: int, message: str) -> Response:
    """A script shows the message itself, beside the form that it sent."""
    message = "There is no such page." if message == HTTPStatus.NOT_FOUND.phrase else message
    message = formats.sentence(message)
    if is_scripted(request):
        return PlainTextResponse(storable(message), status)
    return render(request, "refusal.html", status, title=HTTPStatus(status).phrase, message=message)
