"""The console as an ASGI application of its own, so that all its answers, refusals too, pass the guard."""

from fastapi import FastAPI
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
from chaffwall.error_handling import handle_errors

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
    handle_errors(console, refusal_page)
    return console


def install(app: FastAPI) -> None:
    guarded = Guard(create_console())
    for path in (HOME, f"{HOME}/{{page:path}}"):
        app.router.add_route(path, guarded, name="console", include_in_schema=False)  # type: ignore[arg-type]
