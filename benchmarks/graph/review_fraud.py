"""Simulated shops sent through the API, with a scan after each stretch of traffic: what is held, and what offered.

python -m benchmarks.graph.review_fraud DATA_FOLDER [--shops 20] [--seed 2000]
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer
from starlette.testclient import TestClient

from benchmarks.graph.simulated_shop import FRAUD, SLOW_FRAUD, Posted, simulate
from benchmarks.moderated import Site
from chaffwall.classifiers.item import no_progress
from chaffwall.cli.file_options import stream_records
from chaffwall.cli.graph.source import load_reviews
from chaffwall.cli.output import print_table
from chaffwall.files.options import FileOptions

SCANS, DAYS_BETWEEN_SCANS = 4, 7
LEAST_HELD, MOST_HONEST_HELD, MOST_LAUNCH_HELD = 0.9, 0.01, 0.02
_GRAPH_SIGNALS = {"graph", "ddf", "admission"}


def outcomes(records: Sequence[dict[str, Any]]) -> Iterator[Counter[str]]:
    """For each record, in order of time, what became of it. Nobody moderates."""
    end, step = datetime.fromisoformat(records[-1]["created_at"]), timedelta(DAYS_BETWEEN_SCANS)
    weeks = groupby(records, lambda row: min((end - datetime.fromisoformat(row["created_at"])) // step, SCANS - 1))
    ever_held, stored = set(), {}
    with Site.new() as site:
        for _, week in weeks:
            ever_held |= {row["external_id"] for row in site.submit(list(week)) if row["verdict"] != "ham"}
            site.scan()
            stored = {row["external_id"]: row for folder in ("queue", "spam") for row in _listed(site.client, folder)}
            ever_held |= {name for name, row in stored.items() if row["verdict"] != "ham"}
    for record in records:
        row = stored.get(record["external_id"], {"verdict": "ham", "reasons": [], "worth_a_look": False})
        is_held = row["verdict"] != "ham"
        by_graph = is_held and not _GRAPH_SIGNALS.isdisjoint(reason["signal"] for reason in row["reasons"])
        is_offered = row["worth_a_look"] and not is_held
        yield Counter(
            all=1, held=is_held, by_graph=by_graph, ever=record["external_id"] in ever_held, offered=is_offered
        )


def _listed(client: TestClient, folder: str) -> Iterator[dict[str, Any]]:
    page: dict[str, Any] = {"next_cursor": ""}
    while (cursor := page["next_cursor"]) is not None:
        query = {"folder": folder, "limit": 1_000} | ({"cursor": cursor} if cursor else {})
        page = client.get("/v1/submissions", params=query).json()
        yield from page["items"]


def _rows_for(posted: Posted) -> list[str]:
    if posted.pace is not None:
        pace = "under one a week" if posted.pace < 1 / 7 else "up to 3 a day" if posted.pace < 3 else "3 to 50 a day"
        return [posted.role, f"{posted.role}, {pace}"]
    return [posted.role] if posted.role in (*FRAUD, SLOW_FRAUD, "camouflage") else ["honest", f"honest: {posted.role}"]


def main(
    data: Path,
    shops: int = 20,
    seed: Annotated[int, typer.Option(help="The first shop's. Those under 2,000 chose the settings.")] = 2_000,
) -> None:
    amazon = data / "amazon-instruments.jsonl.gz"
    real, totals = load_reviews([amazon]).items, defaultdict[str, Counter[str]](Counter)
    for shop in (simulate(real, number) for number in range(seed, seed + shops)):
        for posted, outcome in zip(shop, outcomes([each.record for each in shop]), strict=True):
            for name in _rows_for(posted):
                totals[name] += outcome
    untouched = [
        row.model_dump(mode="json", exclude_defaults=True)
        for row in stream_records([amazon], FileOptions(), no_progress)
    ]
    totals["real reviews, untouched"] = sum(outcomes(sorted(untouched, key=lambda row: row["created_at"])), Counter())

    columns = {"held": "% held", "by_graph": "by the graph", "ever": "at any time", "offered": "% offered"}
    shares = {name: {column: counts[column] / counts["all"] for column in columns} for name, counts in totals.items()}
    rows = [(name, totals[name]["all"], *(100 * share for share in shares[name].values())) for name in sorted(totals)]
    print_table(["simulated", "reviews", *columns.values()], rows)
    met = all(shares[role]["held"] >= LEAST_HELD for role in FRAUD)
    sys.exit(
        not met or shares["honest"]["held"] > MOST_HONEST_HELD or shares["honest: launch"]["held"] > MOST_LAUNCH_HELD
    )


if __name__ == "__main__":
    typer.run(main)
