"""An account's profile and risk."""

import math
from collections.abc import Mapping
from typing import Any

import orjson
from sqlalchemy import Connection

from chaffwall.classifiers.graph import wording
from chaffwall.classifiers.graph.arrival.opinion import AccountNote
from chaffwall.classifiers.item import Profile, Reason
from chaffwall.errors import NotFound
from chaffwall.services.moderating import ties
from chaffwall.services.verdicts.site_state import SiteStates
from chaffwall.store import accounts, submissions
from chaffwall.store.access.sites import Site
from chaffwall.store.engine.database import Database
from chaffwall.store.graph import activity
from chaffwall.store.row import Submission

_LABELLED_RISK = {"spam": 0.99, "ham": 0.01}
_TIED_TO_FAKE_RISK = 0.5  # as likely the same person as a relative


def set_profiles(db: Database, site: Site, profiles: Mapping[str, Profile]) -> None:
    with db.write(site.id) as connection:
        accounts.set_profiles(connection, site.id, profiles)


def with_profile(db: Database, site: Site, account: accounts.Account) -> accounts.Account:
    """Where a site sends profiles only with submissions, the latest stands for the account."""
    if account.profile:
        return account
    return account._replace(profile=_profile_sent(db.ask(_latest, site, account.account, with_purged=True)))


def describe(db: Database, site: Site, name: str, states: SiteStates) -> dict[str, Any]:
    """The risk is a moderator's label or else the highest of the signals."""
    with db.read() as connection:
        account = accounts.named(connection, site.id, [name]).get(name)
        latest = _latest(connection, site, name)
        if account is None and not latest:
            raise NotFound("This site has no such account.")
        note = activity.load(connection, site.id, [name], []).account_notes.get(name, AccountNote())
        tied = ties.of_account(connection, site.id, name)
        model = states.current(connection, site.id).live.model.account
    account = account or accounts.Account(name)
    profile = account.profile or _profile_sent(latest)

    signals: dict[str, float | None] = {"account": None, "record": None, "graph": note.risk, "ddf": note.ddf}
    reasons = [Reason(*note.hold)] if note.hold else []
    if fakes := [other for other in tied if other.is_rare and other.is_fake]:
        signals["graph"] = max(note.risk or 0.0, _TIED_TO_FAKE_RISK)
        reasons.append(Reason("ties", f"It shares {wording.shared_in_words(fakes[0].shares)} with {wording.FAKE}."))
    if model and profile:
        [risk], [why] = model.assess([profile])
        signals["account"] = None if math.isnan(risk) else float(risk)
        reasons += why
    if account.spam or account.ham:
        signals["record"] = account.standing.risk
        text = f"Moderators marked {account.spam} of its submissions as spam and {account.ham} as not spam."
        reasons.append(Reason("record", text))
    risk = max((signal for signal in signals.values() if signal is not None), default=None)
    if account.label:
        risk = _LABELLED_RISK[account.label]
        reasons.insert(
            0, Reason("label", f"A moderator marked this account as {'fake' if account.label == 'spam' else 'real'}.")
        )
    elif risk is None:
        risk = account.standing.risk
        reasons.append(Reason("account", "No detector has evidence on this account yet, so its risk is the default."))
    return {
        "author_id": name,
        "risk": risk,
        "signals": signals,
        "reasons": [reason._asdict() for reason in reasons],
        "profile": profile,
        "label": account.label,
        "ties": tied,
    }


def _latest(connection: Connection, site: Site, name: str, *, with_purged: bool = False) -> list[Submission]:
    wanted = submissions.Filter(account=name, with_purged=with_purged)
    return submissions.page(connection, site.id, wanted, cursor=None, limit=20)[0]


def _profile_sent(latest: list[Submission]) -> Profile | None:
    return next((orjson.loads(row.profile) for row in latest if row.profile), None)
