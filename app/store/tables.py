"""Every table. Times are seconds since the epoch. A test keeps these and the migrations in step."""

from types import NoneType
from typing import Any, Literal, get_args, get_origin

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from chaffwall.store.row import Int64, Submission

metadata = MetaData()
_RowNumber = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself


def _site_column(*, primary_key: bool = False) -> Column[int]:
    return Column("site_id", Integer, ForeignKey("sites.id"), nullable=False, primary_key=primary_key)


def _partial_index(name: str, *columns: ColumnElement[object], where: ColumnElement[bool]) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


def _column_for(name: str, hint: Any) -> Column[Any]:
    types = {str: Text, int: Integer, Int64: BigInteger, float: Double, bool: Boolean, bytes: LargeBinary}
    options = get_args(hint) if NoneType in get_args(hint) else (hint,)
    return Column(name, Text if get_origin(options[0]) is Literal else types[options[0]], nullable=len(options) > 1)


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
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    _site_column(),
    Column("digest", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("every_site", Boolean, nullable=False),
    Column("options", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

submissions = Table(
    "submissions",
    metadata,
    Column("seq", _RowNumber, primary_key=True),
    *(_column_for(name, hint) for name, hint in Submission.__annotations__.items()),
    Index("submissions_by_id", "site_id", "id", unique=True),
    Index("submissions_by_identity", "site_id", "identity", "version", unique=True),
    Index("submissions_in_order", "site_id", "seq"),
    Index("submissions_by_verdict", "site_id", "verdict", "seq"),
    Index("submissions_by_folder", "site_id", "folder", "seq"),
    sqlite_autoincrement=True,  # readers follow `seq`, so a deleted row's number must not come again
)
for _name in ("account", "target_id", "campaign", "label"):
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

# Append-only. A row gives a label to a submission or an account, or withdraws the row numbered `undoes`.
labels = Table(
    "labels",
    metadata,
    _site_column(primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("subject", Text, nullable=False),  # "submission" or "account"
    Column("subject_id", Text, nullable=False),
    Column("label", Text),
    Column("undoes", BigInteger),
    Column("decision", Text, nullable=False),  # shared by the labels given in one step
    Column("actor", Text, nullable=False),
    Column("at", Double, nullable=False),
    Index("labels_by_subject", "site_id", "subject_id"),
    Index("labels_by_decision", "site_id", "decision"),
)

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

list_entries = Table(
    "list_entries",
    metadata,
    Column("id", Text, primary_key=True),
    _site_column(),
    Column("action", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("list_entries_by_value", "site_id", "kind", "value", unique=True),
)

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

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    _site_column(),
    Column("kind", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("progress", JSON),
    Column("result", JSON),
    Column("actor", Text, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("lease_until", Double),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
    Index("jobs_by_state", "state", "created_at"),
    Index("jobs_by_site", "site_id", "kind", "created_at"),
)

audit = Table(
    "audit",
    metadata,
    Column("seq", _RowNumber, primary_key=True),
    _site_column(),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("at", Double, nullable=False),
    Index("audit_by_site", "site_id", "seq"),
)

users = Table(
    "users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("password_hash", Text, nullable=False),
    Column("every_site", Boolean, nullable=False),  # an owner: an admin of every site
    Column("created_at", Double, nullable=False),
)

user_roles = Table(
    "user_roles",
    metadata,
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    _site_column(primary_key=True),
    Column("role", Text, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
    Column("address", Text, nullable=False),
    Column("browser", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index("sessions_by_user", "user_id"),
)

sign_in_attempts = Table(
    "sign_in_attempts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),  # hashed: people type their password there by mistake
    Column("network", Text, nullable=False),
    Column("at", Double, nullable=False),
    Index("sign_in_attempts_by_name", "name"),
    Index("sign_in_attempts_by_network", "network"),
)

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

rings = Table(
    "rings",
    metadata,
    _site_column(primary_key=True),
    Column("id", Text, primary_key=True),
    Column("position", Integer, nullable=False),  # the strongest is 1
    Column("found_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False),
    Column("decisions", JSON, nullable=False),  # moderators', oldest first
    Column("story", JSON, nullable=False),
    Index("rings_in_order", "site_id", "position"),
)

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
)

# The order in which products are listed: those whose rating suspect reviews moved most come first.
product_order = Table(
    "product_order",
    metadata,
    _site_column(primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("target_id", Text, nullable=False),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    _site_column(),
    Column("url", Text, nullable=False),
    Column("form", Text, nullable=False),
    Column("events", JSON, nullable=False),
    Column("secret", Text, nullable=False),
    Column("akismet_key", Text),
    Column("created_at", Double, nullable=False),
    Column("busy_until", Double, nullable=False),  # a worker's lease, or the rest after a failure
    Index("webhooks_by_site", "site_id"),
)

deliveries = Table(
    "webhook_deliveries",
    metadata,
    Column("seq", _RowNumber, primary_key=True),
    Column("id", Text, nullable=False),
    _site_column(),
    Column("webhook_id", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("submission_id", Text),
    Column("body", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double),  # only while pending
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("attempted_at", Double),
    Column("status", Integer),
    Column("error", Text),
    Index("webhook_deliveries_by_site", "site_id", "seq"),
    Index("webhook_deliveries_by_webhook", "webhook_id", "seq"),
    Index("webhook_deliveries_by_age", "site_id", "created_at"),
)
_D = deliveries.c
_partial_index("webhook_deliveries_due", _D.webhook_id, _D.due_at, _D.seq, where=_D.due_at.is_not(None))
_partial_index("webhook_deliveries_by_submission", _D.webhook_id, _D.submission_id, where=_D.due_at.is_not(None))

usage = Table(
    "akismet_usage",
    metadata,
    _site_column(primary_key=True),
    Column("actor", Text, primary_key=True),  # the key, as labels name it
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("blog", Text, primary_key=True),
    Column("measure", Text, primary_key=True),
    Column("total", BigInteger, nullable=False),
)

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
