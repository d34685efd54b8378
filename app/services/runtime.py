"""What one serving process keeps for all its requests."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

from chaffwall.domain import Record
from chaffwall.services.access import sites
from chaffwall.services.access.akismet_gate import AkismetGate
from chaffwall.services.access.key_cache import KeyCache
from chaffwall.services.forms import tokens
from chaffwall.services.operations.readiness import Readiness
from chaffwall.services.operations.startup import open_database
from chaffwall.services.verdicts.intake import Intake
from chaffwall.services.verdicts.pipeline import Offer, Pipeline
from chaffwall.services.verdicts.site_state import SiteStates
from chaffwall.settings import Settings
from chaffwall.store.engine.database import Database

_THREADS = 40  # as many as Starlette has for routes
_THREADS_A_SITE = 12


@dataclass(frozen=True, slots=True)
class Runtime:
    settings: Settings
    db: Database
    states: SiteStates
    intake: Intake
    key_cache: KeyCache
    readiness: Readiness
    akismet_gate: AkismetGate
    form_key: bytes
    # So that a site that is locked, or floods the slow routes, leaves threads for the others.
    turns: defaultdict[int, asyncio.Semaphore] = field(
        default_factory=lambda: defaultdict(lambda: asyncio.Semaphore(_THREADS_A_SITE))
    )

    @classmethod
    async def start(cls, settings: Settings) -> Self:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        db = open_database(settings)
        pipeline = Pipeline(db, settings.trusted_proxies)
        intake = Intake(pipeline, settings.queue_limit)
        key_cache = KeyCache(db, settings)
        readiness, gate = Readiness(db, intake), AkismetGate(db, key_cache)
        runtime = cls(settings, db, pipeline.states, intake, key_cache, readiness, gate, db.ask(tokens.signing_key))
        # Loads the models now, so that the first caller does not wait for them.
        rehearsal = [Record(content="Hello, see https://a.example"), Record(content="Hello", rating=3)]
        await runtime.intake.judge(Offer(sites.named(db, sites.DEFAULT_SITE), rehearsal, dry_run=True))
        return runtime

    async def stop(self) -> None:
        await self.intake.close()
        self.db.close()
