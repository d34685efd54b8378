"""Who is signed in and which site they are working on, as types. The guard has already found the session."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self, TypeAlias

from fastapi import Depends, Form, Query, Request, Response
from pydantic import AfterValidator

from chaffwall.console.pages import render, site_url
from chaffwall.domain import MAX_ID, MAX_LINE, storable
from chaffwall.errors import Forbidden, NotFound, Unauthenticated
from chaffwall.services.access.keys import Caller
from chaffwall.services.access.sessions import Client, Visitor
from chaffwall.services.runtime import Runtime
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database


@dataclass(frozen=True)
class Desk:
    request: Request
    runtime: Runtime
    db: Database
    caller: Caller
    site: Site
    actor: str
    news: dict[str, str | None] = field(default_factory=dict)

    @property
    def is_admin(self) -> bool:
        return self.caller.role == "admin"

    @property
    def origin(self) -> str:
        """This server as the browser knows it. A form names it rightly even behind a proxy that we do not trust."""
        named = self.request.headers.get("origin", "")
        return named if "://" in named else str(self.request.base_url).rstrip("/")

    def url(self, path: str, /, **query: object) -> str:
        return site_url(self.site.name, path, **query)

    def saying(self, notice: str | None, *, secret: str | None = None) -> Self:
        """For showing a page again after a change, with what became of it."""
        return replace(self, news={"notice": notice, "secret": secret})

    def page(self, template: str, /, **values: Any) -> Response:
        return render(self.request, template, desk=self, **self.news, **values)


async def _visitor(request: Request) -> Visitor:
    visitor: Visitor | None = request.state.visitor
    if visitor is None:
        raise Unauthenticated("Sign in first.")
    return visitor


async def _moderator(request: Request, site: str) -> Desk:
    visitor = await _visitor(request)
    for known, role in visitor.roles.items():
        if known.name == site:
            caller = Caller(known, role, visitor.user.actor, visitor.user.every_site)
            return Desk(request, request.state.runtime, request.state.runtime.db, caller, known, caller.actor)
    raise NotFound("You have no site of that name.")


async def _admin(request: Request, site: str) -> Desk:
    desk = await _moderator(request, site)
    if not desk.is_admin:
        raise Forbidden("Only an admin of this site can do that.")
    return desk


async def _client(request: Request) -> Client:
    return Client(request.client.host if request.client else "", request.headers.get("user-agent", ""))


SignedIn: TypeAlias = Annotated[Visitor, Depends(_visitor)]
Moderator: TypeAlias = Annotated[Desk, Depends(_moderator)]
Admin: TypeAlias = Annotated[Desk, Depends(_admin)]
CurrentClient: TypeAlias = Annotated[Client, Depends(_client)]
Field: TypeAlias = Annotated[str, Form(max_length=MAX_ID), AfterValidator(storable)]
Secret: TypeAlias = Annotated[str, Form()]
Cursor: TypeAlias = Annotated[int | None, Query(ge=0, lt=2**62)]
Note: TypeAlias = Annotated[str, Form(max_length=MAX_LINE), AfterValidator(storable)]
Since: TypeAlias = Annotated[int, Form(ge=0, lt=2**62)]
"""The number of the site's last label when a page was made."""
