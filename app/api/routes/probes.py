"""Whether the process lives, and whether it can serve."""

from fastapi import APIRouter

from chaffwall.api import problems
from chaffwall.api.callers import CurrentRuntime

router = APIRouter(tags=["Probes"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    """200 while the process answers at all. An outage of the database is no reason to restart it."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: problems.DOCUMENTED[503]})
async def readiness(runtime: CurrentRuntime) -> dict[str, str]:
    """503 while verdicts cannot be stored, which is tested by a real write."""
    await runtime.readiness.require()
    return {"status": "ready"}
