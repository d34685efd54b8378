"""What graph scans leave behind. No table names an account: a ring's members are read from its reviews."""

from sqlalchemy import JSON, Column, Double, Index, Integer, Table, Text

from chaffwall.store.tables import metadata, site_column

graph_scans = Table(
    "graph_scans",
    metadata,
    site_column(primary_key=True),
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
    site_column(primary_key=True),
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
    site_column(primary_key=True),
    Column("ring_id", Text, primary_key=True),
    Column("submission_id", Text, primary_key=True),
    Index("ring_reviews_by_submission", "site_id", "submission_id"),
)

suspect_reviews = Table(
    "suspect_reviews",
    metadata,
    site_column(primary_key=True),
    Column("submission_id", Text, primary_key=True),
)

# The order in which products are listed: those whose rating suspect reviews moved most come first.
product_order = Table(
    "product_order",
    metadata,
    site_column(primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("target_id", Text, nullable=False),
)
