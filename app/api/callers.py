"""Permissions as types. The gateway has already checked the key; these check its role."""

from collections.abc import AsyncIterator
from typing import Annotated, Any, TypeAlias

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from chaffwall.domain import Role
from chaffwall.errors import Forbidden, Refusal, Unauthenticated
from chaffwall.services.access.keys import Caller
from chaffwall.services.runtime import Runtime
from chaffwall.store.engine.database import Database

SUBMITTERS: tuple[Role, ...] = ("submit", "plugin", "moderator", "admin")
BEARER = Depends(HTTPBearer(auto_error=False, description="Name another site with `X-Chaffwall-Site` or `?site=`."))


def permitted(request: Request, roles: tuple[Role, ...]) -> Caller:
    caller: Caller | None = request.scope["state"].get("caller")
    if caller is None:
        raise Unauthenticated("This route needs a key.")
    if caller.role not in roles:
        raise Forbidden(f"This needs a key with the role {' or '.join(roles)}; this key's is {caller.role}.")
    return caller


def _with_role(*roles: Role) -> Any:
    async def caller(request: Request) -> Caller:
        return permitted(request, roles)

    return Depends(caller)


async def _owner(request: Request) -> Caller:
    caller = permitted(request, ("admin",))
    if not caller.every_site:
        raise Forbidden("This needs an admin key for every site, such as the first one.")
    return caller


async def _only_known_parameters(request: Request) -> None:
    """A filter that is silently ignored answers with everything."""
    known = ["site", *(parameter.alias for parameter in request.scope["route"].dependant.query_params)]
    for name in request.query_params:
        if name not in known:
            raise Refusal(f"{name[:60]}: unknown parameter. This route takes {', '.join(known)}.")


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.state.runtime
    return runtime


async def _db(request: Request) -> Database:
    return (await _runtime(request)).db


async def _in_turn(request: Request) -> AsyncIterator[None]:
    async with request.state.runtime.turns[request.state.caller.site.id]:
        yield


IN_TURN = Depends(_in_turn, scope="function")
STRICT_QUERY = Depends(_only_known_parameters)
Submitter: TypeAlias = Annotated[Caller, _with_role(*SUBMITTERS)]
Plugin: TypeAlias = Annotated[Caller, _with_role("plugin")]
Moderator: TypeAlias = Annotated[Caller, _with_role("moderator", "admin")]
Admin: TypeAlias = Annotated[Caller, _with_role("admin")]
Owner: TypeAlias = Annotated[Caller, Depends(_owner)]
CurrentRuntime: TypeAlias = Annotated[Runtime, Depends(_runtime)]
Db: TypeAlias = Annotated[Database, Depends(_db)]
Limit: TypeAlias = Annotated[int, Query(ge=1, le=1000)]
ALL_THAT_FIT = 1000
"""The default `limit` of a list that is nearly always short."""
Cursor: TypeAlias = Annotated[int | None, Query(ge=0, lt=2**63, description="The last page's `next_cursor`.")]
