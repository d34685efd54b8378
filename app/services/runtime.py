"""What one serving process keeps for all its requests."""

from dataclasses import dataclass
from typing import Self

from app.domain import Record
from app.services import sites
from app.services.akismet_gate import AkismetGate
from app.services.akismet_usage import AkismetUsage
from app.services.doorman import Doorman
from app.services.intake import Intake
from app.services.moderation import Moderation, Offer
from app.services.readiness import Readiness
from app.services.site_state import SiteStates
from app.services.startup import open_database
from app.settings import Settings
from app.store.database import Database


@dataclass(frozen=True, slots=True)
class Runtime:
    settings: Settings
    db: Database
    states: SiteStates
    intake: Intake
    doorman: Doorman
    readiness: Readiness
    akismet_gate: AkismetGate
    akismet_usage: AkismetUsage

    @classmethod
    async def start(cls, settings: Settings) -> Self:
        db = open_database(settings)
        moderation = Moderation(db, settings.trusted_proxies)
        intake = Intake(moderation, settings.queue_limit)
        doorman = Doorman(db, settings)
        akismet = AkismetGate(db, doorman), AkismetUsage(db)
        runtime = cls(settings, db, moderation.states, intake, doorman, Readiness(db, intake), *akismet)
        # Loads the models now, so that the first caller does not wait for them.
        rehearsal = [Record(content="Hello, see https://a.example"), Record(content="Hello", rating=3)]
        await runtime.intake.judge(Offer(sites.named(db, sites.DEFAULT_SITE), rehearsal, dry_run=True))
        return runtime

    async def stop(self) -> None:
        await self.intake.close()
        await self.akismet_usage.close()
        self.db.close()
