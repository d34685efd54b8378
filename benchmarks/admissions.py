"""How many real texts are taken for reviews that give themselves away, and what the look costs.

python -m benchmarks.admissions DATA_FOLDER

Every honest text of every set is read as a five-star review, since most languages have no set of reviews.
"""

import time
from pathlib import Path

import typer

from chaffwall.classifiers.item import no_progress
from chaffwall.classifiers.reviews.admissions import admission
from chaffwall.classifiers.text.reading import read
from chaffwall.cli.file_options import stream_records
from chaffwall.cli.output import print_table
from chaffwall.files.options import FileOptions


def main(data: Path, show: bool = False) -> None:
    rows = []
    for path in sorted(data.glob("*.jsonl.gz")):
        records = [record for record in stream_records([path], FileOptions(), no_progress) if record.content]
        is_reviews = bool(records) and records[0].judged_as == "review"
        readings = read([record.to_item() for record in records if is_reviews or record.label != "spam"])
        started = time.process_time()
        found = [reason for reading in readings if (reason := admission(reading.prose, 5))]
        if readings:
            microseconds = 1e6 * (time.process_time() - started) / len(readings)
            rows.append((path.name.partition(".")[0], is_reviews, len(readings), len(found), microseconds))
        if show and found:
            print(path.name, *found, sep="\n  ")
    print_table(["set", "reviews", "texts", "held", "µs a text"], rows)


if __name__ == "__main__":
    typer.run(main)
