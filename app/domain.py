"""The record that sites send, validated once, at the edge."""

import hashlib
import ipaddress
import socket
from contextlib import suppress
from datetime import UTC, datetime, time
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from chaffwall.classifiers.item import Item, Kind
from chaffwall.errors import Refusal, describe_faults

M = TypeVar("M", bound=BaseModel)
Label: TypeAlias = Literal["spam", "ham"]
Verdict: TypeAlias = Literal["ham", "hold", "spam"]
Role: TypeAlias = Literal["submit", "moderator", "akismet", "plugin", "admin"]

SAID = {"spam": "spam", "ham": "not spam"}  # a label, as people read it

MAX_TEXT = 100_000
MAX_LINE = 2_000
MAX_ID = 500  # PostgreSQL indexes at most 2,704 bytes
MAX_PROFILE_FIELDS = 100
MAX_BATCH = 1_000
_SHORTEST_STEM = 4

Text: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_TEXT)]
Line: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_LINE)]
Id: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_ID)]
_Number: TypeAlias = (
    Annotated[int, Field(strict=True, ge=-(10**18), le=10**18)]
    | Annotated[float, Field(strict=True, ge=-1e18, le=1e18)]
)
Profile: TypeAlias = Annotated[
    dict[Id, Annotated[bool, Field(strict=True)] | _Number | Annotated[Line, Field(strict=True)] | None],
    Field(max_length=MAX_PROFILE_FIELDS),
]
_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


def _read_iso(given: object) -> object:
    """Pydantic reads only some of ISO 8601, and would take 20240105 for seconds since 1970."""
    if isinstance(given, str) and not (len(given) > 8 and given[:9].isdigit()):
        with suppress(ValueError):
            return datetime.fromisoformat(given)
        if given.isdigit():
            raise ValueError("give a whole date, such as 2024-01-05")
    return given


def _place_in_time(moment: datetime) -> datetime:
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not _EARLIEST <= moment < _LATEST:
        raise ValueError(f"the year must be from {_EARLIEST.year} to {_LATEST.year - 1}")
    return moment


Moment: TypeAlias = Annotated[datetime, BeforeValidator(_read_iso), AfterValidator(_place_in_time)]


def storable(text: str) -> str:
    """Text that every database takes: no NUL, and a question mark for half a surrogate pair."""
    text = text.replace("\0", "")
    return text if text.isascii() else text.encode(errors="replace").decode()


class Input(BaseModel):
    """Anything that comes from outside. Its strings are made storable, and an empty one or a blank id is absent."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _clean_strings(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        cleaned = {}
        for name, value in fields.items():
            if isinstance(value, str):
                if "\0" in value or not value.isascii():  # most are clean, and a call costs more than this look
                    value = storable(value)
                if not value or (value.isspace() and name.endswith("_id")):
                    continue
            elif isinstance(value, dict):
                value = {storable(str(k)): storable(v) if isinstance(v, str) else v for k, v in value.items()}
            elif isinstance(value, list):
                value = [storable(part) if isinstance(part, str) else part for part in value]
            cleaned[name] = value
        return cleaned


def validated(shape: type[M], fields: object) -> M:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise Refusal(describe_faults(error.errors(include_input=False))) from None


class Record(Input):
    """A comment, a review, a contact form's message or a sign-up."""

    content: Text | None = Field(None, description="Plain text, HTML, Markdown or BBCode.")
    kind: Kind | None = Field(None, description="In a batch or a file; by default `review` where there is a rating.")
    title: Line | None = None
    rating: float | None = Field(None, ge=1, le=5)
    verified: bool | None = Field(None, description="Whether the site knows that the reviewer bought the product.")
    external_id: Id | None = Field(None, description="The site's own id, which makes retries and edits safe.")
    target_id: Id | None = Field(None, description="The post or product.")
    context: Text | None = Field(None, description="The post's or product's title or text.")
    author_id: Id | None = Field(None, description="The id of a signed-in author.")
    author_name: Line | None = None
    author_email: Id | None = None
    author_url: Line | None = None
    user_role: Id | None = Field(None, description="The author's roles on the site, with commas between them.")
    ip: Id | None = None
    user_agent: Line | None = None
    device_id: Id | None = None
    honeypot: Text | None = Field(None, description="The value of a form field that people cannot see.")
    form_token: Text | Literal[False] | None = Field(
        None, exclude=True, description="From /form.js; `missing` if the form gave none; false if there is no form."
    )
    profile: Profile | None = Field(None, description="The account's numbers, flags and short strings.")
    site_url: Line | None = Field(
        None, exclude=True, description="The site's addresses, links to which are no evidence."
    )
    created_at: Moment | None = Field(None, description="ISO 8601 date or time, UTC unless it says; default now.")

    @field_validator("rating", mode="before")
    @classmethod
    def _refuse_flags(cls, rating: Any) -> Any:
        if isinstance(rating, bool):
            raise ValueError("a rating is a number from 1 to 5")
        return rating

    @property
    def judged_as(self) -> Kind:
        return self.kind or ("comment" if self.rating is None else "review")

    @property
    def has_only_a_date(self) -> bool:
        """A date comes as midnight, in the site's zone or in UTC."""
        moment = self.created_at
        return moment is not None and time.min in (moment.time(), moment.astimezone(UTC).time())

    def to_item(self, secret: bytes = b"") -> Item:
        """What detectors may see. `secret` keys the hashes that stand for e-mail and network addresses."""
        network = network_of(self.ip) if self.ip else None
        return Item(
            self.judged_as,
            self.content or "",
            self.title or "",
            self.rating,
            self.verified,
            self.target_id,
            self.context or "",
            self.author_id or (email_account(self.author_email, secret) if self.author_email else None),
            self.author_name or "",
            self.author_url or "",
            network and keyed_hash(network, secret),
            self.device_id,
            self.profile,
            self.created_at.timestamp() if self.created_at else None,
            mailbox_of(self.author_email, secret) if self.author_email and self.judged_as == "review" else None,
            (self.kind == "signup" and self.author_email) or "",
        )


class FileRecord(Record):
    """A row of a file: a record, what moderators made of it and, in our own exports, which submission it was."""

    label: Label | None = None
    removed: bool = False
    id: Annotated[str, StringConstraints(pattern="^[0-9a-f]{24}$")] | None = None
    version: int | None = Field(None, ge=1, le=1_000_000)

    @property
    def describes_account(self) -> bool:
        submission = (self.content, self.kind, self.title, self.rating, self.target_id, self.external_id)
        return self.author_id is not None and all(part is None for part in submission)


def keyed_hash(text: str, secret: bytes) -> str:
    return hashlib.blake2b(text.encode(), key=secret, digest_size=12).hexdigest()


def email_account(address: str, secret: bytes) -> str | None:
    """The account of an author known only by e-mail address. A placeholder such as "n/a" is nobody."""
    return f"email:{keyed_hash(address.strip().lower(), secret)}" if "@" in address else None


def mailbox_of(address: str, secret: bytes) -> str | None:
    """Keyed hashes of an address's stem, which has no closing number, and of its mailbox, which has no tag or dots."""
    name, _, domain = address.strip().lower().rpartition("@")
    name, domain = name.partition("+")[0].replace(".", ""), domain.replace("googlemail.com", "gmail.com")
    if not name:
        return None
    stem = name.rstrip("0123456789_-")
    names = (stem if len(stem) >= _SHORTEST_STEM else name, name)
    return " ".join(keyed_hash(f"mailbox {each}@{domain}", secret)[:16] for each in names)


_SHARED_NETWORKS = [
    (network.version, int(network.netmask), int(network.network_address))
    for network in map(
        ipaddress.ip_network,
        (
            *("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"),
            *("192.168.0.0/16", "::/127", "fc00::/7", "fe80::/10"),
        ),
    )
]


def parse_address(ip: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:  # inet_pton parses several times faster than the ipaddress module
        if ":" not in ip:
            return ipaddress.IPv4Address(socket.inet_pton(socket.AF_INET, ip.strip()))
        address = ipaddress.IPv6Address(socket.inet_pton(socket.AF_INET6, ip.strip()))
    except (OSError, ValueError):
        return None
    return address.ipv4_mapped or address


def network_of(ip: str) -> str | None:
    """One visitor's address, or its /64 for IPv6. Loopback and private addresses are a proxy's, and say nothing.

    Nor does one whose end has been zeroed for privacy, which all its neighbours share.
    """
    address = parse_address(ip)
    if address is None:
        return None
    number, version = int(address), address.version
    if not number & (0xFF if version == 4 else 0xFFFF_FFFF_FFFF_FFFF):
        return None
    for shared_version, mask, start in _SHARED_NETWORKS:
        if number & mask == start and version == shared_version:
            return None
    return address.packed[:8].hex()
