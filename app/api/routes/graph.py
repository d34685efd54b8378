"""Graph scans, rings, bursts and products."""

from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Query
from pydantic import AfterValidator

from chaffwall.api.callers import STRICT_QUERY, Admin, Cursor, Db, Limit, Moderator
from chaffwall.api.schemas import DecisionOut, GroupLabelIn, JobOut, PageOut, SubmissionOut, WithdrawnOut
from chaffwall.domain import Id, storable
from chaffwall.services.graph import products, rings, status
from chaffwall.services.graph.products import Product
from chaffwall.services.graph.rings import Ring
from chaffwall.services.graph.status import GraphStatus
from chaffwall.services.shapes import stored_shape
from chaffwall.store.graph.rings import Wanted

router = APIRouter(prefix="/v1", tags=["Review graph"])

_Of: TypeAlias = Annotated[Id | None, Query(description="Only those of this account.")]
_On: TypeAlias = Annotated[Id | None, Query(description="Only those on this product.")]


@router.post("/admin/graph-scan", status_code=202, response_model=JobOut)
def scan_graph(
    caller: Admin,
    db: Db,
    replay_game: Annotated[bool, Query(description="Even if the graph has changed little.")] = False,
) -> Any:
    """Queue a scan of all reviews. It finds rings and bursts, holds their reviews, and offers others for a look."""
    return status.request_scan(db, caller.site, caller.actor, replay_game=replay_game)


@router.get("/graph")
def get_graph(caller: Moderator, db: Db) -> GraphStatus:
    """The last scan's counts, and the last game's table and weights."""
    return status.get(db, caller.site)


@router.get("/rings", dependencies=[STRICT_QUERY])
def list_rings(
    caller: Moderator, db: Db, author_id: _Of = None, target_id: _On = None, limit: Limit = 50, cursor: Cursor = None
) -> PageOut[Ring]:
    """Accounts that act together, or are one person's; the strongest first."""
    wanted = Wanted(False, author_id, target_id)
    return PageOut[Ring].of(*rings.page(db, caller.site, wanted, cursor=cursor, limit=limit))


@router.get("/bursts", dependencies=[STRICT_QUERY])
def list_bursts(
    caller: Moderator, db: Db, author_id: _Of = None, target_id: _On = None, limit: Limit = 50, cursor: Cursor = None
) -> PageOut[Ring]:
    """Bombs and boosts on one product, the surest first."""
    wanted = Wanted(True, author_id, target_id)
    return PageOut[Ring].of(*rings.page(db, caller.site, wanted, cursor=cursor, limit=limit))


@router.get("/bursts/{id}")
@router.get("/rings/{id}")
def get_group(id: Id, caller: Moderator, db: Db) -> Ring:
    return rings.get(db, caller.site, id)


@router.get("/bursts/{id}/reviews", response_model=PageOut[SubmissionOut])
@router.get("/rings/{id}/reviews", response_model=PageOut[SubmissionOut])
def list_group_reviews(id: Id, caller: Moderator, db: Db, limit: Limit = 50, cursor: Cursor = None) -> Any:
    """In order of arrival. A ring's are all its members' reviews of its products."""
    rows, following = rings.reviews(db, caller.site, id, cursor=cursor, limit=limit)
    return PageOut.of([stored_shape(row) for row in rows], following)


@router.put("/bursts/{id}/label")
@router.put("/rings/{id}/label")
def label_group(id: Id, body: GroupLabelIn, caller: Moderator, db: Db) -> DecisionOut:
    """Label all its reviews in one decision. `ham` also stops a ring's members' new reviews from being held."""
    return DecisionOut.of(
        *rings.decide(db, caller.site, id, body.label, caller.actor, note=body.note, include=body.include)
    )


@router.delete("/bursts/{id}/label")
@router.delete("/rings/{id}/label")
def undo_group_label(id: Id, caller: Moderator, db: Db) -> WithdrawnOut:
    """Take its last decision back, and what scans concluded from that."""
    undone = rings.undo(db, caller.site, id, caller.actor)
    return WithdrawnOut(withdrawn=undone.withdrawn if undone else 0)


@router.get("/products")
def list_products(
    caller: Moderator,
    db: Db,
    q: Annotated[Id, AfterValidator(storable), Query(description="Words of its title or id.")] = "",
    limit: Limit = 50,
    cursor: Cursor = None,
) -> PageOut[Product]:
    """The products that the last scan saw, those whose rating suspect reviews move most first."""
    return PageOut[Product].of(*products.page(db, caller.site, q, cursor=cursor, limit=limit))


@router.get("/products/{target_id:path}")
def get_product(target_id: Id, caller: Moderator, db: Db) -> Product:
    """The rating that shoppers see, and what it would be with and without the undecided suspects."""
    return products.get(db, caller.site, target_id)
