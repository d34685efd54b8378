"""The core tables. Times are seconds since the epoch. A test keeps these and the migrations in step."""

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

metadata = MetaData()
RowNumber = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only INTEGER keys by itself


def site_column(*, primary_key: bool = False) -> Column[int]:
    return Column("site_id", Integer, ForeignKey("sites.id"), nullable=False, primary_key=primary_key)


def partial_index(name: str, *columns: ColumnElement[object], where: ColumnElement[bool]) -> Index:
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)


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
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    site_column(),
    Column("digest", Text, nullable=False, unique=True),
    Column("role", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("every_site", Boolean, nullable=False),
    Column("options", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

# In the order of `chaffwall.store.submissions.queries.Submission`, which says what the columns mean.
submissions = Table(
    "submissions",
    metadata,
    Column("seq", RowNumber, primary_key=True),
    Column("id", Text, nullable=False),
    Column("site_id", Integer, nullable=False),
    Column("identity", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("origin", Integer, nullable=False),
    Column("received_at", Double, nullable=False),
    Column("created_at", Double),
    Column("kind", Text, nullable=False),
    Column("account", Text),
    Column("network", Text),
    Column("fingerprint", BigInteger, nullable=False),
    Column("linked", Boolean, nullable=False),
    Column("campaign", Text),
    Column("judged", Text, nullable=False),
    Column("verdict", Text, nullable=False),
    Column("score", Double, nullable=False),
    Column("watch_only", Boolean, nullable=False),
    Column("sampled", Boolean, nullable=False),
    Column("label", Text),
    Column("label_number", BigInteger),
    Column("removed", Boolean, nullable=False),
    Column("superseded", Boolean, nullable=False),
    Column("folder", Text, nullable=False),
    Column("signature", LargeBinary, nullable=False),
    Column("bands", LargeBinary, nullable=False),
    Column("model", Text, nullable=False),
    Column("signals", Text, nullable=False),
    Column("reasons", Text, nullable=False),
    Column("profile", Text),
    Column("rating", Double),
    Column("verified", Boolean),
    Column("external_id", Text),
    Column("target_id", Text),
    Column("author_id", Text),
    Column("author_name", Text),
    Column("author_email", Text),
    Column("author_url", Text),
    Column("user_role", Text),
    Column("ip", Text),
    Column("user_agent", Text),
    Column("device_id", Text),
    Column("honeypot", Text),
    Column("title", Text),
    Column("content", Text),
    Column("context", Text),
    Column("hold_score", Double, nullable=False),
    Column("spam_score", Double, nullable=False),
    Index("submissions_by_id", "site_id", "id", unique=True),
    Index("submissions_by_identity", "site_id", "identity", "version", unique=True),
    Index("submissions_in_order", "site_id", "seq"),
    Index("submissions_by_verdict", "site_id", "verdict", "seq"),
    Index("submissions_by_folder", "site_id", "folder", "seq"),
    sqlite_autoincrement=True,  # readers follow `seq`, so a deleted row's number must not come again
)
for _name in ("account", "target_id", "campaign", "label"):
    _column = submissions.c[_name]
    partial_index(
        f"submissions_by_{_name}", submissions.c.site_id, _column, submissions.c.seq, where=_column.is_not(None)
    )
partial_index(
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
    site_column(primary_key=True),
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
    site_column(primary_key=True),
    Column("label_number", BigInteger, primary_key=True, autoincrement=False),
    Column("reason", Text, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    site_column(primary_key=True),
    Column("account", Text, primary_key=True),
    Column("spam", Integer, nullable=False, server_default="0"),  # how many of its submissions have each label
    Column("ham", Integer, nullable=False, server_default="0"),
    Column("profile", Text),
    Column("label", Text),
    Column("label_number", BigInteger),
)

trails = Table(
    "trails",
    metadata,
    site_column(primary_key=True),
    Column("subject", Text, primary_key=True),  # see `chaffwall.store.graph.activity`
    Column("trail", Text),
    Column("belief", Text),
)

# Counts of submissions, so that no page has to count rows.
tallies = Table(
    "tallies",
    metadata,
    site_column(primary_key=True),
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
    site_column(),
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
    site_column(),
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
    site_column(),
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
    Column("seq", RowNumber, primary_key=True),
    site_column(),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", JSON, nullable=False),
    Column("at", Double, nullable=False),
    Index("audit_by_site", "site_id", "seq"),
)
