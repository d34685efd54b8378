"""What one serving process keeps for all its requests."""

from dataclasses import dataclass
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

    @classmethod
    async def start(cls, settings: Settings) -> Self:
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
