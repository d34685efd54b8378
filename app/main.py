"""Puts the ways in together as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from chaffwall.akismet import routes as akismet
from chaffwall.akismet.usage import AkismetUsage
from chaffwall.api import problems
from chaffwall.api.callers import BEARER, IN_TURN
from chaffwall.api.gateway import Gateway
from chaffwall.api.observing import Observed
from chaffwall.api.routes import (
    accounts,
    admin,
    authors,
    decisions,
    digests,
    forms,
    graph,
    metrics,
    models,
    probes,
    submissions,
    transfer,
    verdicts,
    webhooks,
)
from chaffwall.console import application as console
from chaffwall.error_handling import handle_errors
from chaffwall.services.runtime import Runtime
from chaffwall.settings import Settings, load_settings
from chaffwall.wordpress import routes as wordpress

_KEYED_ROUTES = (
    *(verdicts, submissions, decisions, accounts, graph, models, metrics, admin, authors, transfer, webhooks),
    *(digests, wordpress),
)


def create_app(settings: Settings | None = None) -> ASGIApp:
    settings = settings or load_settings()
    direct_posts = {**verdicts.DIRECT_POSTS, **akismet.DIRECT_POSTS}
    body_limits = {**verdicts.BODY_LIMITS, **transfer.BODY_LIMITS, **console.BODY_LIMITS}
    app: ASGIApp = Gateway(create_routes(settings), direct_posts=direct_posts, body_limits=body_limits)
    if settings.trusted_proxies:
        app = ProxyHeadersMiddleware(app, list(map(str, settings.trusted_proxies)))  # type: ignore[arg-type, assignment]
    return Observed(app, fixed_paths=direct_posts, access_log=settings.access_log)


def create_routes(settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, object]]:
        runtime = await Runtime.start(settings)
        usage = AkismetUsage(runtime.db)
        yield {"runtime": runtime, "akismet_usage": usage}
        await usage.close()
        await runtime.stop()

    app = FastAPIOffline(
        title="Chaffwall",
        summary="Verdicts on comments and reviews.",
        version=version("chaffwall"),
        lifespan=lifespan,
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None},
    )
    handle_errors(app, lambda _, status, detail: problems.problem(status, detail))
    for routes in _KEYED_ROUTES:
        needs = [BEARER] if routes in (metrics, transfer) else [BEARER, IN_TURN]  # no site; a slow upload
        app.include_router(routes.router, dependencies=needs, responses=problems.DOCUMENTED)
    app.include_router(probes.router)
    app.include_router(forms.router, responses=problems.DOCUMENTED)
    app.include_router(akismet.router)
    console.install(app)
    problems.describe_once(app)
    return app
