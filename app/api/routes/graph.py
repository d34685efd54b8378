"""Graph scans, rings and products."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from chaffwall.api.callers import STRICT_QUERY, Admin, Cursor, Db, Limit, Moderator
from chaffwall.api.schemas import DecisionOut, GroupLabelIn, JobOut, PageOut, SubmissionOut, WithdrawnOut
from chaffwall.domain import Id
from chaffwall.services.graph import products, rings, status
from chaffwall.services.graph.products import Product
from chaffwall.services.graph.rings import Ring
from chaffwall.services.graph.status import GraphStatus
from chaffwall.services.shapes import stored_shape

router = APIRouter(prefix="/v1", tags=["Review graph"])


@router.post("/admin/graph-scan", status_code=202, response_model=JobOut)
def scan_graph(
    caller: Admin,
    db: Db,
    replay_game: Annotated[bool, Query(description="Even if the graph has changed little.")] = False,
) -> Any:
    """Queue a scan of all reviews. It finds rings, and reopens suspect reviews that no moderator has decided."""
    return status.request_scan(db, caller.site, caller.actor, replay_game=replay_game)


@router.get("/graph")
def get_graph(caller: Moderator, db: Db) -> GraphStatus:
    """The last scan's counts, and the last game's table and weights."""
    return status.get(db, caller.site)


@router.get("/rings", dependencies=[STRICT_QUERY])
def list_rings(
    caller: Moderator,
    db: Db,
    author_id: Annotated[Id | None, Query(description="Only the rings of this account.")] = None,
    target_id: Annotated[Id | None, Query(description="Only the rings on this product.")] = None,
    limit: Limit = 50,
    cursor: Cursor = None,
) -> PageOut[Ring]:
    """Groups of accounts that act together, the strongest first."""
    return PageOut[Ring].of(
        *rings.page(db, caller.site, account=author_id, target_id=target_id, cursor=cursor, limit=limit)
    )


@router.get("/rings/{id}")
def get_ring(id: Id, caller: Moderator, db: Db) -> Ring:
    return rings.get(db, caller.site, id)


@router.get("/rings/{id}/reviews", response_model=PageOut[SubmissionOut])
def list_ring_reviews(id: Id, caller: Moderator, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """The members' reviews of the ring's products, oldest first."""
    rows, following = rings.reviews(db, caller.site, id, cursor=cursor, limit=limit)
    return PageOut.of([stored_shape(row) for row in rows], following)


@router.put("/rings/{id}/label")
def label_ring(id: Id, body: GroupLabelIn, caller: Moderator, db: Db) -> DecisionOut:
    """Label all the ring's reviews in one decision. `ham` also stops its members' new reviews from being held."""
    return DecisionOut.of(
        *rings.decide(db, caller.site, id, body.label, caller.actor, note=body.note, include=body.include)
    )


@router.delete("/rings/{id}/label")
def undo_ring_label(id: Id, caller: Moderator, db: Db) -> WithdrawnOut:
    undone = rings.undo(db, caller.site, id, caller.actor)
    return WithdrawnOut(withdrawn=undone.withdrawn if undone else 0)


@router.get("/products")
def list_products(caller: Moderator, db: Db, limit: Limit = 50, cursor: Cursor = None) -> PageOut[Product]:
    """The products that the last scan saw, those whose rating suspect reviews moved most first."""
    return PageOut[Product].of(*products.page(db, caller.site, cursor=cursor, limit=limit))


@router.get("/products/{target_id:path}")
def get_product(target_id: Id, caller: Moderator, db: Db) -> Product:
    """A product's rating with and without suspect reviews."""
    return products.get(db, caller.site, target_id)
