"""Sites and their settings."""

import re
from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict, Field, field_validator

from chaffwall.classifiers.text.link_cues import site_of
from chaffwall.classifiers.text.links import parse_link
from chaffwall.classifiers.thresholds import DEFAULT_RATE
from chaffwall.domain import validated
from chaffwall.errors import Conflict, NotFound, Refusal
from chaffwall.store import audit
from chaffwall.store.access import sites
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import EVERY_SITE, Database

DEFAULT_SITE = "default"
MAX_ADDRESSES = 100
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,62}")


class SiteSettings(BaseModel):
    """What a site's admin may change. Only changed values are stored."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    false_alarm_rate: float = Field(
        DEFAULT_RATE, ge=0.0005, le=0.25, description="The share of honest items that may be held."
    )
    watch_only: bool = Field(False, description="Answer ham to everything, and record what would have happened.")
    sample_rate: float = Field(0.0, ge=0, le=1, description="The share of published items also sent to the queue.")
    look_rate: float = Field(
        0.005, ge=0, le=0.2, description="The share of reviews that a scan offers as worth a look; 0 offers none."
    )
    addresses: tuple[str, ...] = Field(
        (), max_length=MAX_ADDRESSES, description="The site's own domains. Those that it names in requests are added."
    )
    hold_first_links: bool = Field(False, description="Hold any link from an author with nothing published yet.")
    spam_days: float | None = Field(
        None, ge=1, le=36_500, description="Purge the spam folder of what is older than this."
    )

    @field_validator("addresses", mode="before")
    @classmethod
    def _as_domains(cls, given: object) -> object:
        addresses = given.replace(",", " ").split() if isinstance(given, str) else given
        if not isinstance(addresses, list | tuple):
            return given
        links = [parse_link(address) if isinstance(address, str) else None for address in addresses]
        if None in links:
            raise ValueError("give domains or web addresses, such as blog.example")
        return tuple(dict.fromkeys(site_of(link) for link in links if link))

    @field_validator("spam_days", mode="before")
    @classmethod
    def _blank_is_off(cls, given: object) -> object:
        return None if given in ("", "none") else given

    @property
    def offers_looks(self) -> bool:
        return self.look_rate > 0 and not self.watch_only


def create(db: Database, name: str, actor: str) -> Site:
    if not _NAME.fullmatch(name):
        raise Refusal("name: use up to 63 lower-case letters, digits, dots, hyphens and underscores.")
    with db.write(EVERY_SITE) as connection:
        if sites.named(connection, name):
            raise Conflict(f"The site {name} exists already.")
        site = sites.create(connection, name)
        audit.note(connection, site.id, actor, "site.create", name=name)
    return site


def named(db: Database, name: str) -> Site:
    site = db.ask(sites.named, name) if _NAME.fullmatch(name) else None
    if site is None:
        raise NotFound(f"There is no site {name[:80]!r}. `chaffwall sites list` names them.")
    return site


def every(db: Database) -> list[Site]:
    return db.ask(sites.every)


def settings_of(db: Database, site: Site) -> SiteSettings:
    return SiteSettings(**db.ask(sites.setup, site.id).settings)


def change_settings(db: Database, site: Site, changes: Mapping[str, object], actor: str) -> SiteSettings:
    with db.write(site.id) as connection:
        settings = validated(SiteSettings, {**sites.setup(connection, site.id).settings, **changes})
        sites.revise(connection, site.id, settings=settings.model_dump(exclude_unset=True))
        audit.note(connection, site.id, actor, "settings.change", changes=settings.model_dump(include=set(changes)))
    return settings
