"""Rings, products, and the game that weighs the graph's detectors."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from chaffwall.console.desks import Admin, Cursor, Desk, Moderator, Note, Since
from chaffwall.console.pages import redirect
from chaffwall.console.routes.queue import View, listing
from chaffwall.domain import Id, Label
from chaffwall.services.decisions import groups, history
from chaffwall.services.graph import products, rings, status
from chaffwall.services.moderating import queue
from chaffwall.services.operations import jobs
from chaffwall.store.labels import last_number
from chaffwall.store.tables import Job

router = APIRouter()
_RINGS_SHOWN = 12
_REVIEWS_DRAWN = 600


@router.get("/rings")
def show_rings(desk: Moderator, cursor: Cursor = None) -> Response:
    found, after = rings.page(desk.db, desk.site, cursor=cursor, limit=_RINGS_SHOWN)
    titles = products.titles(desk.db, desk.site, {ring.products[0].target_id for ring in found if ring.products})
    graph = status.get(desk.db, desk.site)
    return desk.page("rings.html", rings=found, titles=titles, cursor=after, graph=graph, job=_last_scan(desk))


@router.post("/scan")
def scan(desk: Admin, replay_game: bool = False) -> Response:
    status.request_scan(desk.db, desk.site, desk.actor, replay_game=replay_game)
    return redirect(desk.request, desk.url("models/game" if replay_game else "rings"))


@router.get("/models/game")
def show_game(desk: Moderator) -> Response:
    return desk.page("game.html", graph=status.get(desk.db, desk.site), job=_last_scan(desk))


def _last_scan(desk: Desk) -> Job | None:
    return next(iter(jobs.latest(desk.db, desk.site, kind=status.SCAN_JOB, limit=1)), None)


@router.get("/rings/{id}")
def show_ring(desk: Moderator, id: Id, cursor: Cursor = None) -> Response:
    since, ring = desk.db.ask(last_number, desk.site.id), rings.get(desk.db, desk.site, id)
    drawn, _ = rings.reviews(desk.db, desk.site, id, limit=_REVIEWS_DRAWN)
    shown, after = rings.reviews(desk.db, desk.site, id, cursor=cursor, limit=queue.PAGE)
    return desk.page(
        "ring.html",
        ring=ring,
        since=since,
        singly=desk.db.ask(groups.decided_singly, desk.site, id, rings.members(desk.db, desk.site, id)),
        decisions=desk.db.ask(history.on_group, desk.site, "ring", id),
        cells={(row.account, row.target_id): row for row in drawn},
        titles=products.titles(desk.db, desk.site, [product.target_id for product in ring.products]),
        entries=queue.describe(desk.db, desk.site, desk.runtime.states, shown),
        cursor=after,
    )


@router.post("/rings/{id}")
def decide_ring(desk: Moderator, id: Id, label: Annotated[Label, Form()], since: Since, note: Note = "") -> Response:
    decided, left_out = rings.decide(desk.db, desk.site, id, label, desk.actor, note=note, since=since)
    return show_ring(desk.saying(history.report(label, decided, left_out)), id)


@router.get("/products")
def show_products(desk: Moderator, cursor: Cursor = None) -> Response:
    found, after = products.page(desk.db, desk.site, cursor=cursor, limit=queue.PAGE)
    titles = products.titles(desk.db, desk.site, [product.target_id for product in found])
    return desk.page("products.html", products=found, titles=titles, cursor=after)


@router.get("/product")
def show_product(desk: Moderator, id: Id) -> Response:
    return desk.page(
        "product.html",
        product=products.get(desk.db, desk.site, id),
        title=products.titles(desk.db, desk.site, [id])[id],
        history=products.history(desk.db, desk.site, id),
        rings=rings.page(desk.db, desk.site, target_id=id, limit=_RINGS_SHOWN)[0],
        **listing(desk, View(folder="all", target=id)),
    )
