"""A site's traffic through the API, with a simulated moderator who labels little."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, Self

from starlette.testclient import TestClient

from chaffwall.jobs.child import perform
from chaffwall.main import create_app
from chaffwall.services.operations import jobs
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings

Records = Sequence[dict[str, Any]]

OPPOSITE = {"spam": "ham", "ham": "spam"}
_KEY = "the-key-of-a-replayed-site-0123456789"
_NOTICES_SPAM, _NOTICES_REJECTED = 0.9, 0.5
_START, _APART = datetime(2025, 1, 1, tzinfo=UTC), timedelta(hours=1)


@dataclass(frozen=True)
class Site:
    client: TestClient
    run_jobs: Callable[[], object]

    @classmethod
    @contextmanager
    def new(cls) -> Iterator[Self]:
        with TemporaryDirectory() as folder:
            settings = Settings(data_dir=Path(folder), admin_key=_KEY, database_url=None, log_level="error")
            with TestClient(create_app(settings), headers={"Authorization": f"Bearer {_KEY}"}) as client:
                db = open_database(settings)

                def run_jobs() -> None:
                    while job := jobs.claim(db, 3_600):
                        perform(db, settings, job)

                yield cls(client, run_jobs)
                db.close()

    def submit(self, records: Records, *, dry_run: bool = False) -> list[dict[str, Any]]:
        sent = [{name: value for name, value in record.items() if name != "label"} for record in records]
        answers = (
            self.client.post("/v1/submissions/batch", json={"items": sent[at : at + 500]}, params={"dry_run": dry_run})
            for at in range(0, len(sent), 500)
        )
        return [verdict for answer in answers for verdict in answer.raise_for_status().json()["results"]]

    def flagged(self, records: Records) -> float:
        """The share that would be held or rejected now."""
        return sum(verdict["verdict"] != "ham" for verdict in self.submit(records, dry_run=True)) / len(records)

    def label(self, verdict: dict[str, Any], label: str) -> None:
        self.client.put(f"/v1/submissions/{verdict['id']}/label", json={"label": label}).raise_for_status()

    def retrain(self) -> dict[str, Any]:
        return self._result_of("retrain")

    def scan(self) -> dict[str, Any]:
        return self._result_of("graph-scan")

    def _result_of(self, kind: str) -> dict[str, Any]:
        job = self.client.post(f"/v1/admin/{kind}").raise_for_status().json()
        self.run_jobs()
        job = self.client.get(f"/v1/admin/jobs/{job['id']}").json()
        assert job["state"] == "done", job
        return dict(job["result"])


@dataclass(frozen=True)
class Moderator:
    """Decides all that is held, notices most published spam and half of the wrongly rejected, and leaves the rest."""

    chance: Random
    slips: float = 0.0  # the share of labels that are wrong

    def label_for(self, verdict: str, truth: str) -> str | None:
        noticed = 1.0 if verdict == "hold" else _NOTICES_SPAM if verdict == "ham" else _NOTICES_REJECTED
        if verdict == truth or self.chance.random() >= noticed:
            return None
        return OPPOSITE[truth] if self.chance.random() < self.slips else truth


def replay(site: Site, records: Records, moderator: Moderator | None, *, every: int = 150) -> list[bool]:
    """Whether each verdict was wrong. The site retrains after every so many records."""
    wrong = []
    for start in range(0, len(records), every):
        dated = [
            record | {"created_at": (_START + place * _APART).isoformat()}
            for place, record in enumerate(records[start : start + every], start)
        ]
        for record, verdict in zip(dated, site.submit(dated), strict=True):
            wrong.append((verdict["verdict"] == "ham") != (record["label"] == "ham"))
            if moderator and (label := moderator.label_for(verdict["verdict"], record["label"])):
                site.label(verdict, label)
        if moderator:
            site.retrain()
    return wrong
