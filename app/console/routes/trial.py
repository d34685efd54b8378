"""Judges a text without storing it."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from starlette.concurrency import run_in_threadpool

from chaffwall.console.desks import Moderator
from chaffwall.domain import Record
from chaffwall.services.moderating import queue
from chaffwall.services.verdicts.pipeline import Offer

router = APIRouter()


@router.get("/try")
def show_form(desk: Moderator) -> Response:
    return desk.page("try.html")


@router.post("/try")
async def judge(desk: Moderator, record: Annotated[Record, Form()]) -> Response:
    [outcome] = await desk.runtime.intake.judge(Offer(desk.site, [record], dry_run=True))
    [entry] = await run_in_threadpool(queue.describe, desk.db, desk.site, desk.runtime.states, [outcome.submission])
    return desk.page("parts/trial.html", entry=entry)
