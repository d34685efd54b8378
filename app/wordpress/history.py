"""Takes a blog's existing comments, a batch at a time, as one import that an admin can undo."""

import asyncio
from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import Connection

from chaffwall.domain import FileRecord, Id, Input, Label
from chaffwall.services.access.keys import Caller
from chaffwall.services.runtime import Runtime
from chaffwall.services.verdicts.identity import MADE_UP_IDS, bare, identity_of
from chaffwall.services.verdicts.pipeline import Offer
from chaffwall.store import akismet, decisions, submissions
from chaffwall.store.submissions import history
from chaffwall.store.tables import Decision
from chaffwall.wordpress import connecting
from chaffwall.wordpress.reports import RecordIfValid


class Past(Input):
    id: Id | None = Field(None, description="The submission's, if the blog has had it checked.")
    record: RecordIfValid
    label: Label


async def add(runtime: Runtime, caller: Caller, comments: Sequence[Past]) -> int:
    """How many were new. One that is stored is left as it is: where a verdict put it is no label."""
    forgotten_through = await asyncio.to_thread(connecting.forgotten_through, runtime.db, caller)
    records = await asyncio.to_thread(runtime.db.ask, _unknown, caller.site.id, comments, forgotten_through)
    if not records:
        return 0
    decision = await asyncio.to_thread(runtime.db.ask, _import_of, caller, records[0].site_url or "WordPress")
    outcomes = await runtime.intake.judge(Offer(caller.site, records, decision=decision))
    return sum(outcome.status == "new" for outcome in outcomes)


def _unknown(
    connection: Connection, site_id: int, comments: Sequence[Past], forgotten_through: int
) -> list[FileRecord]:
    checked = submissions.by_id(connection, site_id, [past.id for past in comments if past.id])
    records = {
        identity_of(record.judged_as, record.target_id, record.external_id): FileRecord.model_construct(
            **dict(record), label=past.label
        )
        for past in comments
        if (record := past.record) and record.external_id and past.id not in checked
    }
    named = history.versions(connection, site_id, records)
    # A plugin that was deleted and installed again has forgotten which comments it had sent.
    pages = {record.target_id for record in records.values() if record.target_id}
    unnumbered = akismet.texts_by_id_prefix(connection, site_id, pages, MADE_UP_IDS, through=forgotten_through)
    seen = {(page, bare(name), bare(text)) for page, name, text in unnumbered}
    return [
        record
        for identity, record in records.items()
        if not named.get(identity) and (record.target_id, bare(record.author_name), bare(record.content)) not in seen
    ]


def _import_of(connection: Connection, caller: Caller, blog: str) -> Decision:
    site_id, actor = caller.site.id, decisions.IMPORT_BY + caller.actor
    begun, _ = decisions.page(connection, site_id, cursor=None, limit=1, actor=actor, state="made")
    fresh = decisions.new_decision(site_id, "import", "import", actor, files=[blog])
    return begun[0] if begun else fresh._replace(state="made")
