"""Sites that train on many labels, through the API.

    python -m benchmarks.trained DATA STARTERS [--only rates imports rings] [--seeds N]

rates:   1,000 labelled reviews, then new honest ones at three false-alarm rates, also with one label in twenty wrong.
imports: all but 700 of a site's comments are labelled, with a starter that has not seen its language.
rings:   simulated rings and bombs among real reviews are rejected, then new honest reviews arrive.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.learning import RATES, records_of
from benchmarks.left_out import LeftOut, arguments_for
from benchmarks.moderated import OPPOSITE, Records, Site
from chaffwall.classifiers.graph.simulated import texts


def label_all(site: Site, verdicts: Records, labels: list[str]) -> None:
    for label in OPPOSITE:
        ids = [verdict["id"] for verdict, given in zip(verdicts, labels, strict=True) if given == label]
        for start in range(0, len(ids), 1_000):
            site.client.post(
                "/v1/decisions", json={"ids": ids[start : start + 1_000], "label": label}
            ).raise_for_status()


def rates(data: Path, chance: Random, slips: float) -> str:
    records = records_of(data, "generated-reviews")
    chance.shuffle(records)
    labels = [OPPOSITE[record["label"]] if chance.random() < slips else record["label"] for record in records[:1_000]]
    honest, spam = ([record for record in records[1_000:] if record["label"] == label] for label in ("ham", "spam"))
    with Site.new() as site:
        label_all(site, site.submit(records[:1_000]), labels)
        site.retrain()
        preview, said = site.client.get("/v1/admin/thresholds").json(), []
        for choice in (choice for choice in preview["choices"] if choice["rate"] in RATES):
            site.client.patch("/v1/admin/settings", json={"false_alarm_rate": choice["rate"]})
            said.append(
                f"at {choice['rate']}: flagged {site.flagged(honest):.2%} "
                f"(previewed {choice['ham_flagged'] / preview['ham']:.2%}), caught {site.flagged(spam[:1_000]):.0%}"
            )
    return "; ".join(said)


def imports(data: Path, chance: Random) -> str:
    records = records_of(data, "youtube-id")
    chance.shuffle(records)
    labelled, tested = records[700:], records[:700]
    with Site.new() as site:
        label_all(site, site.submit(labelled), [record["label"] for record in labelled])
        site.retrain()
        verdicts = site.submit(tested, dry_run=True)
    wrong = [
        each["label"]
        for each, got in zip(tested, verdicts, strict=True)
        if (got["verdict"] == "ham") != (each["label"] == "ham")
    ]
    return f"{len(wrong) / len(tested):.2%} wrong: {wrong.count('spam')} missed, {wrong.count('ham')} honest flagged"


def fraud(real: Records, borrowed: Records, chance: Random, *, borrows: bool) -> Iterator[dict[str, Any]]:
    """Three rings of 10 accounts on 5 products, and two bombs of 35 reviews."""
    products, last = sorted({record["target_id"] for record in real}), datetime(2014, 7, 1, tzinfo=UTC)
    for group, (accounts, targets, stars) in enumerate([(10, 5, 5)] * 3 + [(35, 1, 1)] * 2):
        alike = [record.get("content", "") for record in borrowed if (record["rating"] > 3) == (stars > 3)]
        for account, target in product(range(accounts), chance.sample(products, targets)):
            yield {
                "content": chance.choice(alike) if borrows else texts.considered_review(chance, "cable", stars),
                "rating": stars,
                "target_id": target,
                "author_id": f"fraud-{group}-{account}",
                "created_at": (last + timedelta(days=chance.uniform(0, 2))).isoformat(),
            }


def rings(data: Path, chance: Random, *, borrows: bool, by_group: bool, approvals: int) -> str:
    records = [record | {"label": "ham"} for record in records_of(data, "amazon-instruments")]
    chance.shuffle(records)
    fresh, borrowed, real = (
        records[:1_000],
        records[1_000:2_500],
        sorted(records[2_500:], key=lambda r: r["created_at"]),
    )
    with Site.new() as site:
        honest, fake = site.submit(real), site.submit(list(fraud(real, borrowed, chance, borrows=borrows)))
        before = site.flagged(fresh)
        if by_group:
            site.scan()
            for kind in ("rings", "bursts"):
                for group in site.client.get(f"/v1/{kind}").json()["items"]:
                    site.client.put(f"/v1/{kind}/{group['id']}/label", json={"label": "spam"}).raise_for_status()
        else:
            label_all(site, fake, ["spam"] * len(fake))
        approved = sorted(honest, key=lambda verdict: -verdict["score"])[:approvals]
        label_all(site, approved, ["ham"] * len(approved))
        labels, after = site.retrain()["labels"], site.flagged(fresh)
    return f"{labels['spam']} spam and {labels['ham']} ham labels: flagged {before:.1%}, then {after:.1%}"


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("--only", nargs="+", default=["rates", "imports", "rings"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    data, seeds = arguments.data, range(arguments.seeds)
    for slips, seed in product((0.0, 0.05) if "rates" in arguments.only else (), seeds):
        print(f"rates, {slips:.0%} wrong:", rates(data, Random(seed), slips), flush=True)
    for seed in seeds if "imports" in arguments.only else ():
        with LeftOut(data, arguments.starters).serving("youtube-id"):
            print("imports:", imports(data, Random(seed)), flush=True)
    for borrows, by_group, approvals in product((False, True), (True, False), (0, 30) * ("rings" in arguments.only)):
        with LeftOut(data, arguments.starters).serving("amazon-instruments"):
            found = rings(data, Random(approvals), borrows=borrows, by_group=by_group, approvals=approvals)
        print(f"rings, {'real' if borrows else 'stock'} texts, by {'group' if by_group else 'id'}:", found, flush=True)


if __name__ == "__main__":
    main()
