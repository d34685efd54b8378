"""Permissions as types. The gateway has already checked the key; these check its role."""

from typing import Annotated, TypeAlias

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from chaffwall.domain import Role
from chaffwall.errors import Forbidden, Unauthenticated
from chaffwall.services.access.keys import Caller
from chaffwall.services.runtime import Runtime
from chaffwall.store.engine.database import Database

SUBMITTERS: tuple[Role, ...] = ("submit", "moderator", "admin")
BEARER = Depends(HTTPBearer(auto_error=False, description="Name another site with `X-Chaffwall-Site` or `?site=`."))


def permitted(request: Request, roles: tuple[Role, ...]) -> Caller:
    caller: Caller | None = request.scope["state"].get("caller")
    if caller is None:
        raise Unauthenticated("This route needs a key.")
    if caller.role not in roles:
        raise Forbidden(f"This needs a key with the role {' or '.join(roles)}; this key's is {caller.role}.")
    return caller


async def _submitter(request: Request) -> Caller:
    return permitted(request, SUBMITTERS)


async def _moderator(request: Request) -> Caller:
    return permitted(request, ("moderator", "admin"))


async def _admin(request: Request) -> Caller:
    return permitted(request, ("admin",))


async def _owner(request: Request) -> Caller:
    caller = permitted(request, ("admin",))
    if not caller.every_site:
        raise Forbidden("This needs an admin key for every site, such as the first one.")
    return caller


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.state.runtime
    return runtime


async def _db(request: Request) -> Database:
    return (await _runtime(request)).db


Submitter: TypeAlias = Annotated[Caller, Depends(_submitter)]
Moderator: TypeAlias = Annotated[Caller, Depends(_moderator)]
Admin: TypeAlias = Annotated[Caller, Depends(_admin)]
Owner: TypeAlias = Annotated[Caller, Depends(_owner)]
CurrentRuntime: TypeAlias = Annotated[Runtime, Depends(_runtime)]
Db: TypeAlias = Annotated[Database, Depends(_db)]
Limit: TypeAlias = Annotated[int, Query(ge=1, le=1000)]
Cursor: TypeAlias = Annotated[int | None, Query(ge=0, lt=2**63, description="The last page's `next_cursor`.")]
