"""Prometheus metrics. Requests are counted by each node, over all its workers; the rest is read from the database."""

import asyncio
import hmac
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import SimpleNamespace

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from chaffwall.api.callers import CurrentRuntime, permitted
from chaffwall.api.gateway import admit
from chaffwall.errors import Unavailable
from chaffwall.services.access import sites
from chaffwall.services.reports import gauges
from chaffwall.services.runtime import Runtime

router = APIRouter(tags=["Probes"])

_REQUEST_SECONDS = Histogram(
    "chaffwall_request_seconds",
    "The time from a request's headers to the end of its answer.",
    ("route", "status"),
    buckets=(0.005, 0.02, 0.05, 0.1, 0.25, 1, 5),
    registry=None,
)


@cache
def request_timer(route: str, status: int) -> Histogram:
    return _REQUEST_SECONDS.labels(route, status)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def read_metrics(request: Request, runtime: CurrentRuntime) -> Response:
    """For `CHAFFWALL_METRICS_KEY` or an admin key. One site's admin sees that site's figures and no others."""
    if _has_metrics_key(request, runtime):
        site = None
    else:
        await admit(request.scope, dict(request.scope["headers"]))
        caller = permitted(request, ("admin",))
        site = None if caller.every_site else caller.site
    families = await asyncio.to_thread(lambda: list(gauges.read(runtime.db, [site]) if site else _of_node(runtime)))
    return Response(generate_latest(SimpleNamespace(collect=lambda: families)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _has_metrics_key(request: Request, runtime: Runtime) -> bool:
    key, sent = runtime.settings.metrics_key, request.headers.get("authorization", "")
    return key is not None and hmac.compare_digest(sent.encode(), f"Bearer {key.get_secret_value()}".encode())


def _of_node(runtime: Runtime) -> Iterator[Metric]:
    shared = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    yield from MultiProcessCollector(None).collect() if shared else _REQUEST_SECONDS.collect()  # type: ignore[no-untyped-call]
    is_up = False
    with suppress(Unavailable):  # an outage is when the other figures matter most
        yield from gauges.read(runtime.db, sites.every(runtime.db))
        is_up = True
    yield GaugeMetricFamily("chaffwall_database_up", "Whether this node can read the database.", is_up)
