"""Rings, bursts, products, and the game that weighs the graph's detectors."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import AfterValidator

from chaffwall.console import charts
from chaffwall.console.desks import Admin, Cursor, Desk, Moderator, Note, Since
from chaffwall.console.pages import redirect
from chaffwall.console.routes.queue import View, listing
from chaffwall.domain import Id, Label, storable
from chaffwall.services.access import sites
from chaffwall.services.decisions import groups, history
from chaffwall.services.graph import products, rings, status
from chaffwall.services.moderating import queue
from chaffwall.services.operations import jobs
from chaffwall.store.graph.rings import Wanted
from chaffwall.store.labels import last_number
from chaffwall.store.tables import Job

router = APIRouter()
_RINGS_SHOWN = 12
_REVIEWS_DRAWN = 600


@router.get("/rings")
def show_rings(desk: Moderator, cursor: Cursor = None) -> Response:
    return _groups(desk, cursor, bursts=False)


@router.get("/bursts")
def show_bursts(desk: Moderator, cursor: Cursor = None) -> Response:
    return _groups(desk, cursor, bursts=True)


def _groups(desk: Desk, cursor: int | None, *, bursts: bool) -> Response:
    found, after = rings.page(desk.db, desk.site, Wanted(bursts), cursor=cursor, limit=_RINGS_SHOWN)
    graph = status.get(desk.db, desk.site)
    return desk.page("rings.html", rings=found, bursts=bursts, cursor=after, graph=graph, job=_last_scan(desk))


@router.post("/scan")
def scan(desk: Admin, replay_game: bool = False, back: Literal["rings", "bursts"] = "rings") -> Response:
    status.request_scan(desk.db, desk.site, desk.actor, replay_game=replay_game)
    return redirect(desk.request, desk.url("models/game" if replay_game else back))


@router.get("/models/game")
def show_game(desk: Moderator) -> Response:
    offers_looks = sites.settings_of(desk.db, desk.site).offers_looks
    return desk.page("game.html", offers_looks=offers_looks, graph=status.get(desk.db, desk.site), job=_last_scan(desk))


def _last_scan(desk: Desk) -> Job | None:
    return next(iter(jobs.latest(desk.db, desk.site, kind=status.SCAN_JOB, limit=1)), None)


@router.get("/bursts/{id}")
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
        decisions=desk.db.ask(history.on_group, desk.site, ring.kind, id),
        cells={(row.account, row.target_id): row for row in drawn},
        entries=queue.describe(desk.db, desk.site, desk.runtime.states, shown),
        cursor=after,
    )


@router.post("/rings/{id}")
def decide_ring(
    desk: Moderator, id: Id, label: Annotated[Label, Form()], since: Since, note: Note = "", product: Id = ""
) -> Response:
    decided, left_out = rings.decide(desk.db, desk.site, id, label, desk.actor, note=note, since=since)
    desk = desk.saying(history.report(label, decided, left_out))
    return show_product(desk, product) if product else show_ring(desk, id)


@router.get("/products")
def show_products(desk: Moderator, q: Annotated[Id, AfterValidator(storable)] = "", cursor: Cursor = None) -> Response:
    found, after = products.page(desk.db, desk.site, q, cursor=cursor, limit=queue.PAGE)
    return desk.page("products.html", products=found, q=q, cursor=after)


@router.get("/product")
def show_product(desk: Moderator, id: Id, show: Literal["suspects", "all"] | None = None) -> Response:
    """It opens on what is held, if anything is, so that selecting all takes no honest review."""
    since, product = desk.db.ask(last_number, desk.site.id), products.get(desk.db, desk.site, id)
    found = rings.page(desk.db, desk.site, Wanted(target_id=id), limit=_RINGS_SHOWN).items
    days = products.history(desk.db, desk.site, id)
    periods, step = charts.by_period({day: each.reviews for day, each in days.items()})
    waiting, everything = [View(target=id, verdict="hold"), View(target=id)], [View(target=id, folder="all")]
    usual = waiting + everything if product.suspect_reviews else everything
    for view in {"suspects": waiting, "all": everything, None: usual}[show]:
        if (listed := listing(desk, view))["entries"]:
            break
    return desk.page(
        "product.html",
        product=product,
        since=since,
        history=days,
        periods=periods,
        step=step,
        rings=found,
        bursts=[ring for ring in found if ring.kind == "burst"],
        **listed,
    )
