"""A site's front page."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from chaffwall.console.desks import Moderator
from chaffwall.services.access import sites
from chaffwall.services.reports import overview, stalls

router = APIRouter()


@router.get("")
@router.get("/")
def show_overview(desk: Moderator, days: Annotated[int, Query(ge=1, le=364)] = 30) -> Response:
    found = overview.of_site(desk.db, desk.site, days)
    return desk.page(
        "welcome.html" if found.is_empty else "overview.html",
        overview=found,
        stalls=desk.db.ask(stalls.warnings, desk.site.id),
        days=days,
        settings=sites.settings_of(desk.db, desk.site),
    )
