"""The console as an ASGI application of its own, so that all its answers, refusals too, pass the guard."""

from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from starlette.staticfiles import StaticFiles

from chaffwall.console.guard import Guard
from chaffwall.console.pages import HOME, STATIC, refusal_page
from chaffwall.console.routes import (
    accounts,
    deciding,
    digests,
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
    wordpress,
)
from chaffwall.error_handling import handle_errors

BODY_LIMITS = imports.BODY_LIMITS
SITE_ROUTES = (
    queue,
    deciding,
    overview,
    accounts,
    graph,
    models,
    webhooks,
    trial,
    settings,
    users,
    imports,
    digests,
    wordpress,
)


def create_console() -> FastAPI:
    console = FastAPI(openapi_url=None, redirect_slashes=False)
    console.include_router(signing_in.router, prefix=HOME)
    console.include_router(imports.upload_router, prefix=HOME)
    for routes in SITE_ROUTES:
        console.include_router(routes.router, prefix=f"{HOME}/sites/{{site}}")
    console.mount(STATIC, StaticFiles(packages=[("chaffwall.console", "static")]))
    handle_errors(console, refusal_page)
    return console


def install(app: FastAPI) -> None:
    app.get("/", include_in_schema=False)(lambda: RedirectResponse(HOME))
    guarded = Guard(create_console())
    for path in (HOME, f"{HOME}/{{page:path}}"):
        app.router.add_route(path, guarded, name="console", include_in_schema=False)  # type: ignore[arg-type]
