"""Puts the ways in together as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from app.api import accounts, admin, graph, judging, models, probes, problems, submissions, transfer
from app.api.callers import BEARER
from app.api.gateway import Gateway
from app.services.runtime import Runtime
from app.settings import Settings, load_settings

_KEYED_ROUTERS = (
    judging.router,
    submissions.router,
    accounts.router,
    graph.router,
    models.router,
    admin.router,
    transfer.router,
)


def create_app(settings: Settings | None = None) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Runtime]]:
        runtime = await Runtime.start(settings or load_settings())
        yield {"runtime": runtime}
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
    problems.install(app)
    for router in _KEYED_ROUTERS:
        app.include_router(router, dependencies=[BEARER], responses=problems.DOCUMENTED)
    app.include_router(probes.router)
    return Gateway(app, direct_posts={**judging.DIRECT_POSTS}, body_limits={**judging.BODY_LIMITS, **transfer.BODY_LIMITS})
