"""One run of the speed benchmark: its inputs, its peer, and its table of ratios."""

import gzip
import json
import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.rig.load import Rate, Target, alternate, measure
from benchmarks.rig.rspamd import rspamd
from benchmarks.rig.service import Installation, installation
from chaffwall.domain import MAX_TEXT


@dataclass
class Bench:
    data: Path
    scratch: Path
    stack: ExitStack
    seconds: int
    rounds: int
    largest: int
    missed: list[str] = field(default_factory=list)

    def path(self, name: str) -> Path:
        return self.data / f"{name}.jsonl.gz"

    def records(self, name: str) -> list[dict[str, Any]]:
        with gzip.open(self.path(name), "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def records_in(self, path: Path) -> list[dict[str, Any]]:
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]

    def texts(self, name: str) -> list[str]:
        texts = (record.get("content", "") for record in self.records(name))
        return [text for text in texts if 0 < len(text) <= MAX_TEXT]

    @cached_property
    def peer(self) -> Target:
        labelled = [(record["content"], record["label"]) for record in self.records("youtube")]
        return self.stack.enter_context(rspamd(self.scratch / "rspamd", labelled))

    @contextmanager
    def trained(self, backend: str, *sets: str) -> Iterator[Installation]:
        with installation(self.scratch / "trained", backend) as site:
            site.run("import", *map(self.path, sets))
            site.run("train")
            yield site

    def compare(self, targets: list[Target], texts: list[str], connections: int = 64) -> list[Rate]:
        def measurement(target: Target) -> Any:
            waiting = max(1, connections // 8) if target.items > 1 else connections
            return lambda: measure(target, texts, connections=waiting, seconds=self.seconds)

        return alternate([measurement(target) for target in targets], self.rounds)

    def simulated_history(self, rows: int) -> Path:
        """Labelled comments spliced from halves of real ones with the same label."""
        path = self.scratch / f"history-{rows}.jsonl"
        if not path.exists():
            rng, records = random.Random(rows), self.records("youtube") + self.records("sms")
            by_label = {label: [r["content"] for r in records if r["label"] == label] for label in ("spam", "ham")}
            with path.open("w", encoding="utf-8") as file:
                for number in range(rows):
                    label = "spam" if rng.random() < 0.3 else "ham"
                    first, second = rng.choices(by_label[label], k=2)
                    record = {
                        "external_id": f"h{number}",
                        "content": f"{first[: len(first) // 2]} {second[len(second) // 2 :]}",
                        "author_email": f"reader{rng.randrange(1_000_000)}@example.org",
                        "target_id": f"post-{rng.randrange(5000)}",
                        "created_at": 1_600_000_000 + 60 * number,
                        "label": label,
                    }
                    file.write(json.dumps(record) + "\n")
        return path

    def report(
        self, what: str, ours: float, base: float, unit: str, *, least: float | None = None, most: float | None = None
    ) -> None:
        ratio = ours / base
        goal = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
        if (least and ratio < least) or (most and ratio > most):
            self.missed.append(what)
            goal += ", MISSED"
        print(f"| {what} | {_figure(ours)} | {_figure(base)} | {unit} | {ratio:.2f} | {goal} |", flush=True)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
