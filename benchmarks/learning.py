"""What weeks of light moderation do to a site that the starter has not seen.

    python -m benchmarks.learning DATA STARTERS [--seeds N] [--slips 0.05] [--sites NAME ...]

Each seed shuffles a site's comments into a stream. Errors are counted in its second half, beside those of the same site
if it never moderates. Then the site's model meets other sites' spam, and honest comments of its own that it has not
seen, at three false-alarm rates.
"""

import gzip
import json
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from benchmarks.left_out import LeftOut, arguments_for
from benchmarks.moderated import Moderator, Records, Site, replay
from chaffwall.classifiers.starter.sources import SOURCES
from chaffwall.domain import Record, validated
from chaffwall.errors import Refusal

SITES = "blog-a", "blog-joehx", "blog-risner", "blog-travel-en", "chat-zh", "instagram-id", "youtube", "youtube-id"
OTHER_SPAM = "blog-a", "blog-b", "blog-bloggerbust", "blog-circuits", "blog-risner", "blog-travel-en", "form-popcorn"
RATES = 0.05, 0.02, 0.005
LONGEST_STREAM, KEPT_BACK = 1_200, 0.2


def records_of(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data / f"{name}.jsonl.gz") as lines:
        return [{"label": "ham"} | record for record in map(json.loads, lines) if _is_within_limits(record)]


def _is_within_limits(record: dict[str, Any]) -> bool:
    try:
        return bool(validated(Record, record))
    except Refusal:
        return False


def measure(records: Records, others: Records, seed: int, slips: float) -> Counter[object]:
    chance = Random(seed)
    records = chance.sample(records, len(records))
    length = min(LONGEST_STREAM, int(len(records) * (1 - KEPT_BACK)))
    stream, honest = records[:length], [record for record in records[length:] if record["label"] == "ham"][:1_000]
    counts: Counter[Any] = Counter(honest=len(honest))
    with Site.new() as site:
        counts["lost"] = round(site.flagged(others) * len(others))
        counts["unmoderated"] = sum(replay(site, stream, None)[length // 2 :])
    with Site.new() as site:
        counts["moderated"] = sum(replay(site, stream, Moderator(chance, slips))[length // 2 :])
        counts["lost"] -= round(site.flagged(others) * len(others))
        preview = site.client.get("/v1/admin/thresholds").json()
        counts["published"] = preview["ham"]
        for rate in RATES:
            site.client.patch("/v1/admin/settings", json={"false_alarm_rate": rate})
            counts["flagged", rate] = round(site.flagged(honest) * len(honest))
            counts["previewed", rate] = next(row["ham_flagged"] for row in preview["choices"] if row["rate"] == rate)
    return counts


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--slips", type=float, default=0.0, help="the share of labels that are wrong")
    parser.add_argument("--sites", nargs="+", default=SITES, choices=SOURCES, metavar="NAME")
    arguments = parser.parse_args()
    data, left_out, ratios = arguments.data, LeftOut(arguments.data, arguments.starters), []
    spam = {name: [each for each in records_of(data, name) if each["label"] == "spam"][:120] for name in OTHER_SPAM}
    for name in arguments.sites:
        others = [record for other in OTHER_SPAM if other != name for record in spam[other]]
        records, total = records_of(data, name), Counter[object]()
        with left_out.serving(name):
            for seed in range(arguments.seeds):
                total.update(measure(records, others, seed, arguments.slips))
        ratios.append(total["moderated"] / total["unmoderated"])
        rates = ", ".join(
            f"{total['flagged', rate] / total['honest']:.1%} ({total['previewed', rate] / total['published']:.1%})"
            for rate in RATES
        )
        print(
            f"{name:15} errors {total['moderated']} of {total['unmoderated']} = {ratios[-1]:.2f}; points lost on other "
            f"spam {100 * total['lost'] / len(others) / arguments.seeds:.1f}; of {total['honest']} honest flagged "
            f"(and previewed) at {RATES}: {rates}",
            flush=True,
        )
    print(f"Mean of the errors' ratios: {fmean(ratios):.2f}")


if __name__ == "__main__":
    main()
