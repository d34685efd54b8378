"""Whether the process lives, and whether it can serve."""

from fastapi import APIRouter

from app.api.callers import Db
from app.services import sites

router = APIRouter(tags=["Probes"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def readiness(db: Db) -> dict[str, str]:
    """503 while verdicts cannot be stored."""
    sites.named(db, sites.DEFAULT_SITE)
    return {"status": "ready"}
