"""The console as an ASGI application of its own, so that all its answers, refusals too, pass the guard."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from chaffwall.console.guard import Guard
from chaffwall.console.pages import HOME, STATIC, refusal_page
from chaffwall.console.routes import (
    accounts,
    graph,
    imports,
    models,
    overview,
    queue,
    settings,
    signing_in,
    trial,
    users,
    webhooks,
)
from chaffwall.errors import Refusal, describe_faults

BODY_LIMITS = imports.BODY_LIMITS
SITE_ROUTERS = (
    queue.router,
    overview.router,
    accounts.router,
    graph.router,
    models.router,
    webhooks.router,
    trial.router,
    settings.router,
    users.router,
    imports.router,
)


def create_console() -> FastAPI:
    console = FastAPI(openapi_url=None, redirect_slashes=False)
    console.include_router(signing_in.router, prefix=HOME)
    console.include_router(imports.upload_router, prefix=HOME)
    for router in SITE_ROUTERS:
        console.include_router(router, prefix=f"{HOME}/sites/{{site}}")
    console.mount(STATIC, StaticFiles(packages=[("chaffwall.console", "static"), ("chaffwall.akismet", "wordpress")]))

    @console.exception_handler(Refusal)
    async def refused(request: Request, error: Refusal) -> Response:
        return refusal_page(request, error.status, str(error))

    @console.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return refusal_page(request, 422, describe_faults(error.errors()))

    @console.exception_handler(HTTPException)
    async def not_routed(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__cause__, Refusal):  # FastAPI wraps whatever is raised while it reads a body
            return await refused(request, error.__cause__)
        message = "There is no such page." if error.status_code == 404 else error.detail
        return refusal_page(request, error.status_code, message)

    @console.exception_handler(Exception)
    async def failed(request: Request, error: Exception) -> Response:
        return refusal_page(request, 500, "The server failed. Its log has the cause.")

    return console


def install(app: FastAPI) -> None:
    guarded = Guard(create_console())
    for path in (HOME, f"{HOME}/{{page:path}}"):
        app.router.add_route(path, guarded, name="console", include_in_schema=False)  # type: ignore[arg-type]
