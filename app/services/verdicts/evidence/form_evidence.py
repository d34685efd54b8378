"""What a form's token says of whoever sent it. It holds, and never rejects: browsers go wrong in many ways."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection

from chaffwall.domain import FileRecord, Record, keyed_hash
from chaffwall.services.forms import tokens
from chaffwall.services.verdicts.evidence.findings import Finding
from chaffwall.store.access.sites import Site
from chaffwall.store.submissions import used_tokens
from chaffwall.store.tables import UsedToken

INSTANT_SECONDS = 2  # nobody finds a form, fills it in and sends it sooner
# Not fitted, and they change only the score: honest readers often lack a token, and seldom have a bad one.
WEAK, _STRONG = 1.0, 4.0
# Forms are known to carry the script once nearly all that is published has had a token. What moderators release counts,
# so a site that drops the script, or adds an app, is unknown again after three approvals.
_LATEST_PUBLISHED, _FEWEST_PUBLISHED, _SHARE_WITH_TOKENS = 20, 10, 0.9


def _holding(text: str, shift: float) -> Finding:
    return Finding("form", text, shift=shift, holds=True)


MISSING = _holding("It came without the form's token, as from a robot or a browser without JavaScript.", WEAK)
_EXPIRED = _holding("Its form was opened more than a month ago.", WEAK)
_UNTYPED = _holding("Nobody typed or pasted anything in its form.", WEAK)
FORGED = _holding("Its form token was not issued by this server.", _STRONG)
REUSED = _holding("Its form token had already been used for something else.", _STRONG)
_INSTANT = _holding(f"It was sent within {INSTANT_SECONDS} seconds of its form being opened.", _STRONG)


class Sent(NamedTuple):
    record: Record
    identity: str
    is_edit: bool
    dry_run: bool

    @property
    def lacks_token(self) -> bool:
        """History, an edit and a trial come through no form, or through another one."""
        return self.record.form_token is None and not (
            self.is_edit or self.dry_run or isinstance(self.record, FileRecord)
        )


def weigh(
    connection: Connection, site: Site, key: bytes, sent: Mapping[str, Sent], now: float
) -> tuple[dict[str, Finding | None], list[UsedToken]]:
    """By submission id, what is wrong with its token, if anything; and the tokens that are now used."""
    read = {id_: tokens.read(key, given.strip()) for id_, each in sent.items() if (given := each.record.form_token)}
    users = used_tokens.users_of(connection, site.id, {token.serial for token in read.values() if token})
    lacking = {id_: each.record.judged_as for id_, each in sent.items() if each.lacks_token}
    expected = {kind for kind in set(lacking.values()) if _forms_carry_tokens(connection, site, kind, now)}
    findings: dict[str, Finding | None] = {id_: MISSING for id_, kind in lacking.items() if kind in expected}
    used = []
    for id_, token in read.items():
        record, identity, _, dry_run = sent[id_]
        user = keyed_hash(identity, site.secret)
        if token is None:
            findings[id_] = MISSING if record.form_token == tokens.MISSING else FORGED
        elif now - token.opened_at > tokens.LIFETIME_SECONDS:
            findings[id_] = _EXPIRED
        else:
            findings[id_] = REUSED if users.get(token.serial, user) != user else _of_filling(record, token, now)
            if token.serial not in users and not dry_run:
                users[token.serial] = user
                used.append(UsedToken(site.id, token.serial, user, token.opened_at))
    return findings, used


def _forms_carry_tokens(connection: Connection, site: Site, kind: str, now: float) -> bool:
    latest = used_tokens.lately_published(connection, site.id, kind, now - tokens.LIFETIME_SECONDS)[:_LATEST_PUBLISHED]
    if len(latest) < _FEWEST_PUBLISHED:
        return False
    users = [keyed_hash(identity, site.secret) for identity in latest]
    return used_tokens.count_users(connection, site.id, users) >= _SHARE_WITH_TOKENS * len(latest)


def _of_filling(record: Record, token: tokens.Token, now: float) -> Finding | None:
    if now - token.opened_at < INSTANT_SECONDS:
        return _INSTANT
    # Autofill can complete a sign-up, and a rating needs only a click.
    return _UNTYPED if record.content and not token.has_typed else None
