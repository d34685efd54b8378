"""What a filled honeypot says. Robots fill it, but so do browsers and password managers, with a reader's details."""

import re

from chaffwall.domain import Record
from chaffwall.services.verdicts.evidence.findings import Finding
from chaffwall.services.verdicts.evidence.form_evidence import FORGED, REUSED, WEAK

_LONGEST_DETAIL = 200  # characters of a whole postal address
_NUMBER_OR_MAILBOX = re.compile(r"[\d@]")
_FILLED = "A form field that people cannot see was filled in"


def of_honeypot(record: Record, of_token: Finding | None) -> Finding | None:
    if not (filled := (record.honeypot or "").strip()):
        return None
    if filled.casefold() in _own_details(record):
        return Finding("honeypot", "A hidden field repeats its author's details, as autofill would.", shift=WEAK)
    used_the_form = record.form_token and of_token != REUSED
    if of_token != FORGED and "://" not in filled and (used_the_form or _is_personal_detail(filled)):
        return Finding("honeypot", f"{_FILLED}, perhaps by a browser's autofill.", shift=WEAK, holds=True)
    return Finding("honeypot", f"{_FILLED}.", settles="spam")


def _own_details(record: Record) -> set[str]:
    name, address = record.author_name or "", record.author_email or ""
    details = (name, *name.split(), address, address.partition("@")[0], record.author_url, record.author_id)
    return {detail.strip().casefold() for detail in details if detail}


def _is_personal_detail(filled: str) -> bool:
    """A phone number, postcode, street, date or e-mail address, or the name of a person, place or firm."""
    if len(filled) > _LONGEST_DETAIL:
        return False
    is_lower = [word.islower() for word in filled.split()]  # a script without capitals never is
    is_name = not is_lower[-1] or 2 * sum(is_lower) <= len(is_lower)  # "van der Berg", "Baker street"
    return is_name or bool(_NUMBER_OR_MAILBOX.search(filled))
