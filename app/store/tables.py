"""Every table and its row type. Times are seconds since the epoch. A test keeps these and the migrations in step."""

from types import NoneType
from typing import Any, Literal, NamedTuple, Self, TypeAlias, get_args, get_origin

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    Text,
    UniqueConstraint,
    false,
    insert,
)
from sqlalchemy.schema import SchemaItem

from chaffwall.classifiers.graph.wording import GroupKind, TieKind
from chaffwall.domain import Role
from chaffwall.store.row import Int64, Submission
from chaffwall.store.site_id import SiteId

metadata = MetaData()
_TABLE_OF: dict[type, Table] = {}
_RowNumber = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself


def _site_column(*, primary_key: bool = False) -> Column[int]:
    return Column("site_id", SiteId, ForeignKey("sites.id"), nullable=False, primary_key=primary_key)


def _user_column(*, primary_key: bool = False) -> Column[str]:
    return Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False, primary_key=primary_key)


def _partial_index(name: str, *columns: ColumnElement[object], where: ColumnElement[bool]) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


def _column_for(name: str, hint: Any) -> Column[Any]:
    if name == "site_id":
        return Column(name, SiteId, nullable=False)
    types = {str: Text, int: Integer, Int64: BigInteger, float: Double, bool: Boolean, bytes: LargeBinary}
    options = get_args(hint) if NoneType in get_args(hint) else (hint,)
    type_ = {Literal: Text, dict: JSON, list: JSON}.get(get_origin(options[0])) or types[options[0]]
    return Column(name, type_, nullable=len(options) > 1)


def _table(name: str, row: type, key: str, *more: SchemaItem) -> Table:
    """A table with a column for each field of its row type. `key` names those of the primary key."""
    usual: dict[str, Column[Any]] = {
        "seq": Column("seq", _RowNumber),
        "site_id": _site_column(),
        "user_id": _user_column(),
    }
    columns = (
        usual[field] if field in usual else _column_for(field, hint) for field, hint in row.__annotations__.items()
    )
    return _TABLE_OF.setdefault(row, Table(name, metadata, *columns, PrimaryKeyConstraint(*key.split()), *more))


def add_row(connection: Connection, row: NamedTuple, **other_columns: object) -> None:
    values = {name: value for name, value in row._asdict().items() if name != "seq"}  # the database gives that
    connection.execute(insert(_TABLE_OF[type(row)]).values(**values, **other_columns))


sites = Table(
    "sites",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("secret", LargeBinary, nullable=False),  # keys the hashes of e-mail and network addresses
    Column("settings", JSON, nullable=False),
    Column("model_id", Text),
    Column("trained_through", BigInteger, nullable=False),  # the last label that a retraining has considered
    Column("revision", Integer, nullable=False),  # rises with every change to what workers keep in memory
    Column("created_at", Double, nullable=False),
    Column("feature_version", Integer, nullable=False, server_default="1"),  # of the reading of its labelled texts
    Column("renewed_through", BigInteger),  # the last row that has been read afresh; NULL once all have
    Column("is_rolled_back", Boolean, nullable=False, server_default=false()),  # so the schedule does not retrain
)


class Key(NamedTuple):
    id: str
    site_id: int
    role: Role
    name: str
    every_site: bool
    options: dict[str, Any]
    created_at: float
    revoked_at: float | None


keys = _table("keys", Key, "id", Column("digest", Text, nullable=False, unique=True))


submissions = Table(
    "submissions",
    metadata,
    # On PostgreSQL it has no index of its own, by which a quiet site's last row would be sought among all the others'.
    # So a query by `seq` must name the site too.
    Column("seq", _RowNumber, primary_key=True),
    *(_column_for(name, hint) for name, hint in Submission.__annotations__.items()),
    Index("submissions_by_id", "site_id", "id", unique=True),
    Index("submissions_by_identity", "site_id", "identity", "version", unique=True),
    Index("submissions_in_order", "site_id", "seq"),
    Index("submissions_by_verdict", "site_id", "verdict", "seq"),
    Index("submissions_by_folder", "site_id", "folder", "seq"),
    sqlite_autoincrement=True,  # readers follow `seq`, so a deleted row's number must not come again
)
for _name in ("account", "target_id", "campaign", "label", "import_id"):
    _column = submissions.c[_name]
    _partial_index(
        f"submissions_by_{_name}", submissions.c.site_id, _column, submissions.c.seq, where=_column.is_not(None)
    )
_partial_index(
    "submissions_by_labelled_text",
    submissions.c.site_id,
    submissions.c.fingerprint,
    submissions.c.label_number,
    where=submissions.c.label_number.is_not(None),
)


Subject: TypeAlias = Literal["submission", "account", "removal", "import"]
"""The label of a submission or an account; whether a submission is removed; that an undone import's rows are gone."""
MarkValue: TypeAlias = Literal["spam", "ham", "removed", "restored"]


class LabelEvent(NamedTuple):
    """What a decision said of one subject or, with `undoes`, the withdrawal of an earlier entry."""

    site_id: int
    number: Int64
    subject: Subject
    subject_id: str
    label: MarkValue | None
    undoes: Int64 | None
    decision: str
    actor: str
    at: float


# Append-only. A withdrawal can itself be withdrawn.
labels = _table("labels", LabelEvent, "site_id number")
Index("labels_by_subject", *labels.c["site_id", "subject_id"])
Index("labels_by_decision", *labels.c["site_id", "decision", "number"])


DecisionKind: TypeAlias = Literal[
    "submission", "selection", "campaign", "ring", "burst", "ties", "account", "import", "report", "labels"
]
"""`ties` are accounts of one person, `report` is a site's feedback through Akismet, `labels` are all of one giver's."""
Action: TypeAlias = Literal["spam", "ham", "trust", "remove", "restore", "withdraw", "revoke", "import"]
Task: TypeAlias = Literal["mark", "withdraw", "undo", "discard", "profiles"]


class Decision(NamedTuple):
    id: str
    site_id: int
    kind: DecisionKind
    action: Action
    actor: str
    at: float
    group_id: str | None  # of the campaign, ring or other group; for an import, a digest of its files
    note: str | None
    detail: dict[str, Any]
    state: Literal["making", "made", "undoing", "undone"] = "making"
    covered: int = 0  # submissions and accounts; for a withdrawal, labels
    changed: int = 0  # submissions and accounts that stood otherwise before
    undone_by: str | None = None
    undone_at: float | None = None
    withdrawn: int = 0  # this and the next two count what its undo did
    reverted: int = 0
    deleted: int = 0
    seq: int = 0

    def plus(self, **counts: int) -> Self:
        return self._replace(**{name: getattr(self, name) + count for name, count in counts.items()})


decisions = _table("decisions", Decision, "seq", Index("decisions_by_id", "site_id", "id", unique=True))
Index("decisions_in_order", *decisions.c["site_id", "seq"])
Index("decisions_by_actor", *decisions.c["site_id", "actor", "seq"])
Index("decisions_by_group", *decisions.c["site_id", "group_id"])


class Step(NamedTuple):
    """One write's worth of a large decision, or of its undo, that is still to be done."""

    site_id: int
    decision: str
    task: Task
    subjects: list[Any]
    seq: int = 0


steps = _table("decision_steps", Step, "seq", Index("decision_steps_in_order", "site_id", "decision", "seq"))


class ReplacedProfile(NamedTuple):
    """The profile that an account had before an import gave it another."""

    site_id: int
    account: str
    decision: str
    profile: str | None
    seq: int = 0


replaced_profiles = _table("replaced_profiles", ReplacedProfile, "seq")
Index("replaced_profiles_by_account", *replaced_profiles.c["site_id", "account"])

spam_bands = Table(
    "spam_bands",
    metadata,
    Column("site_id", Integer, primary_key=True, autoincrement=False),
    Column("band", BigInteger, primary_key=True, autoincrement=False),
    Column("submission_id", Text, primary_key=True),
    sqlite_with_rowid=False,
)

suspect_labels = Table(
    "suspect_labels",
    metadata,
    _site_column(primary_key=True),
    Column("label_number", BigInteger, primary_key=True, autoincrement=False),
    Column("reason", Text, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    _site_column(primary_key=True),
    Column("account", Text, primary_key=True),
    Column("spam", Integer, nullable=False, server_default="0"),  # how many of its submissions have each label
    Column("ham", Integer, nullable=False, server_default="0"),
    Column("profile", Text),
    Column("label", Text),
    Column("label_number", BigInteger),
)

activity = Table(
    "trails",
    metadata,
    _site_column(primary_key=True),
    Column("subject", Text, primary_key=True),  # see `chaffwall.store.graph.activity`
    Column("trail", Text, key="activity"),
    Column("belief", Text, key="note"),
)

# Counts of submissions, so that no page has to count rows.
tallies = Table(
    "tallies",
    metadata,
    _site_column(primary_key=True),
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("kind", Text, primary_key=True),
    Column("star", Integer, primary_key=True, autoincrement=False),  # 0 without a rating
    Column("judged", Text, primary_key=True),
    Column("label", Text, primary_key=True),  # empty without a label
    Column("folder", Text, primary_key=True),
    Column("sampled", Boolean, primary_key=True),
    Column("total", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)


ListAction: TypeAlias = Literal["allow", "block"]


EntryKind: TypeAlias = Literal["author", "domain", "network", "word"]


class ListEntry(NamedTuple):
    id: str
    action: ListAction
    kind: EntryKind
    value: str
    created_at: float


list_entries = _table("list_entries", ListEntry, "id", _site_column())
Index("list_entries_by_value", *list_entries.c["site_id", "kind", "value"], unique=True)


# One row for each retraining. Only one that promoted something has a bundle.
models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    _site_column(),
    Column("replaces", Text),
    Column("promoted", Boolean, nullable=False),
    Column("feature_version", Integer, nullable=False),
    Column("trained_through", BigInteger, nullable=False),
    Column("summary", Text, nullable=False),
    Column("report", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("bundle", LargeBinary),
    Index("models_by_site", "site_id", "created_at"),
)


JobState: TypeAlias = Literal["queued", "running", "done", "failed"]


class Job(NamedTuple):
    id: str
    site_id: int
    kind: str
    state: JobState
    payload: dict[str, Any]
    progress: dict[str, Any] | None
    result: dict[str, Any] | None
    actor: str
    attempt: int
    lease_until: float | None
    created_at: float
    finished_at: float | None


jobs = _table("jobs", Job, "id", Index("jobs_by_state", "state", "created_at"))
Index("jobs_by_site", *jobs.c["site_id", "kind", "created_at"])


class AuditEntry(NamedTuple):
    seq: int
    actor: str
    action: str
    detail: dict[str, Any]
    at: float


audit = _table("audit", AuditEntry, "seq", _site_column(), Index("audit_by_site", "site_id", "seq"))


class User(NamedTuple):
    id: str
    name: str
    password_hash: str
    every_site: bool  # an owner: an admin of every site
    created_at: float

    @property
    def actor(self) -> str:
        return f"user:{self.name}"


users = _table("users", User, "id", UniqueConstraint("name"))


user_roles = Table(
    "user_roles",
    metadata,
    _user_column(primary_key=True),
    _site_column(primary_key=True),
    Column("role", Text, nullable=False),
)


class Session(NamedTuple):
    digest: str
    user_id: str
    address: str
    browser: str
    created_at: float


sessions = _table("sessions", Session, "digest", Index("sessions_by_user", "user_id"))


class Attempt(NamedTuple):
    id: str
    name: str  # hashed: people type their password there by mistake
    network: str
    at: float


sign_in_attempts = _table("sign_in_attempts", Attempt, "id", Index("sign_in_attempts_by_name", "name"))
Index("sign_in_attempts_by_network", sign_in_attempts.c.network)


search_postings = Table(
    "search_postings",
    metadata,
    Column("site_id", BigInteger, primary_key=True, autoincrement=False),
    Column("block", BigInteger, primary_key=True, autoincrement=False),
    Column("term", BigInteger, primary_key=True, autoincrement=False),
    Column("places", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

# A site's rows commit in the order of `seq`, so one number says which of them are indexed.
search_marks = Table(
    "search_marks", metadata, _site_column(primary_key=True), Column("through", BigInteger, nullable=False)
)

# What graph scans leave behind. A ring's members are read from its reviews, so that none of these names an account.
graph_scans = Table(
    "graph_scans",
    metadata,
    _site_column(primary_key=True),
    Column("scanned_at", Double, nullable=False),
    Column("scanned_state", Text, nullable=False),  # differs from the present one once there is something new
    Column("summary", JSON, nullable=False),
    Column("played_at", Double),
    Column("played_reviews", Integer),
    Column("game", JSON),
    Column("game_refusal", Text),  # why the graph could not hold a game
)


class RingRow(NamedTuple):
    """A ring, one person's accounts or a burst. All else about it is read from its reviews."""

    site_id: int
    id: str
    position: int  # the strongest is 1
    found_at: float
    seen_at: float
    kind: GroupKind
    strength: float
    cause: str  # a sentence on why it is no accident
    reason: str  # for holding its reviews


rings = _table("rings", RingRow, "site_id id", Index("rings_in_order", "site_id", "position"))

ring_reviews = Table(
    "ring_reviews",
    metadata,
    _site_column(primary_key=True),
    Column("ring_id", Text, primary_key=True),
    Column("submission_id", Text, primary_key=True),
    Index("ring_reviews_by_submission", "site_id", "submission_id"),
)

suspect_reviews = Table(
    "suspect_reviews",
    metadata,
    _site_column(primary_key=True),
    Column("submission_id", Text, primary_key=True),
    Column("rests_on", Text),  # the account whose labels are the only cause
    Index("suspect_reviews_by_cause", "site_id", "rests_on"),
)

# What a review's verdict said before a scan reopened it.
reopened_reviews = Table(
    "reopened_reviews",
    metadata,
    _site_column(primary_key=True),
    Column("submission_id", Text, primary_key=True),
    Column("score", Double, nullable=False),
    Column("signals", Text, nullable=False),
)


class TieRow(NamedTuple):
    """An account's share in a device, a network or an address that others have too."""

    site_id: int
    account: str
    kind: TieKind
    mark: str  # a keyed hash
    people: int  # who have it, guests included


ties = _table("ties", TieRow, "site_id account kind mark", Index("ties_by_mark", "site_id", "mark"))

# The order in which products are listed: those whose rating suspect reviews moved most come first.
product_order = Table(
    "product_order",
    metadata,
    _site_column(primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("target_id", Text, nullable=False),
    Column("name", Text, nullable=False, server_default=""),  # its title and its id, folded for a search
)


EventType: TypeAlias = Literal["verdict.changed", "submission.held"]


MessageForm: TypeAlias = Literal["standard", "akismet"]


class Webhook(NamedTuple):
    id: str
    site_id: int
    url: str
    form: MessageForm
    events: list[EventType]
    secret: str
    akismet_key: str | None  # the callback form proves itself by the key
    created_at: float
    busy_until: float = 0  # a worker's lease, or the rest after a failure


webhooks = _table("webhooks", Webhook, "id", Index("webhooks_by_site", "site_id"))


DeliveryState: TypeAlias = Literal["pending", "delivered", "failed", "replaced"]


class Delivery(NamedTuple):
    """A message and how its last attempt ended."""

    id: str
    site_id: int
    webhook_id: str
    event: str
    submission_id: str | None
    body: str
    created_at: float
    due_at: float | None  # only while pending
    state: DeliveryState = "pending"
    attempts: int = 0
    attempted_at: float | None = None
    status: int | None = None
    error: str | None = None
    seq: int = 0  # the database gives it


deliveries = _table("webhook_deliveries", Delivery, "seq", Index("webhook_deliveries_by_site", "site_id", "seq"))
Index("webhook_deliveries_by_webhook", *deliveries.c["webhook_id", "seq"])
Index("webhook_deliveries_by_age", *deliveries.c["site_id", "created_at"])
Index("webhook_deliveries_by_submission", *deliveries.c["site_id", "submission_id"])

_D = deliveries.c
_partial_index("webhook_deliveries_due", _D.webhook_id, _D.due_at, _D.seq, where=_D.due_at.is_not(None))


# Sites that poll follow `number`, which rises with each change of a submission's standing.
latest_changes = Table(
    "latest_changes",
    metadata,
    _site_column(primary_key=True),
    Column("submission_id", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Index("latest_changes_in_order", "site_id", "number"),
)


class Digest(NamedTuple):
    id: str
    site_id: int
    address: str  # with its passwords
    masked: str  # without them
    queue_url: str
    hours: int
    quotes: bool
    due_at: float  # none is sent before; also a worker's lease
    sent_at: float | None = None
    told: int = 0  # how many waited then, or the fewest since
    error: str | None = None


digests = _table("digests", Digest, "id")


class UsedToken(NamedTuple):
    site_id: int
    serial: str
    used_by: str  # a keyed hash of the submission's identity, since its edits may bring the token again
    opened_at: float


used_tokens = _table("used_tokens", UsedToken, "site_id serial", Index("used_tokens_by_age", "site_id", "opened_at"))
Index("used_tokens_by_user", *used_tokens.c["site_id", "used_by"])


Measure: TypeAlias = Literal["spam", "ham", "missed_spam", "false_positives"]


class Counted(NamedTuple):
    site_id: int
    actor: str  # the key, as labels name it
    day: int
    blog: str
    measure: Measure


usage = _table("akismet_usage", Counted, " ".join(Counted._fields), Column("total", BigInteger, nullable=False))


callers = Table(
    "akismet_callers",
    metadata,
    Column("mark", Text, primary_key=True),  # a hash of a key and a network from which it has worked
    _site_column(),
)

uploads = Table(
    "uploads",
    metadata,
    _site_column(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("part", Integer, primary_key=True, autoincrement=False),
    Column("created_at", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

write_probe = Table(
    "write_probe",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("ballast", LargeBinary, nullable=False),
)

# A site's rows commit in the order of `seq`, so one number says which have lost their addresses.
blanking_marks = Table(
    "blanking_marks", metadata, _site_column(primary_key=True), Column("through", BigInteger, nullable=False)
)
