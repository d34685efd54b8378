"""The untrained filter at default settings, on each site that its starter has not seen.

    python -m benchmarks.starter DATA STARTERS

A campaign counts once, and on one site only. The means are over blogs with 50 spams, or with 150 honest comments.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.left_out import LeftOut, arguments_for
from chaffwall.classifiers.examples import written_examples
from chaffwall.classifiers.item import Item
from chaffwall.classifiers.model import Model
from chaffwall.classifiers.probability import Flags
from chaffwall.classifiers.starter.mixing import mix, without_links
from chaffwall.classifiers.starter.sources import SOURCES, load_rows, load_source
from chaffwall.classifiers.text.reading import read
from chaffwall.classifiers.thresholds import DEFAULT_RATE

REVIEWS = "generated-reviews", "hotel-reviews", "restaurant-reviews"
PADDINGS = "{before}\n{spam}\n{after}", "{spam} {after}", "{before} {spam}", "{spam}\n\n{before} {after}"
ENOUGH_SPAM, ENOUGH_HAM = 50, 150


def verdicts(items: Sequence[Item]) -> tuple[Flags, Flags]:
    """Which are held or rejected, and which rejected."""
    scores, (hold, reject) = Model().scores(items), Model().thresholds(items[0].kind, DEFAULT_RATE)
    return scores >= hold, scores >= reject


def shares(items: Sequence[Item], names: tuple[str, str]) -> dict[str, float]:
    return {name: float(flags.mean()) for name, flags in zip(names, verdicts(items), strict=True)} if items else {}


def of_spam(spam: Sequence[Item]) -> dict[str, float]:
    return shares(spam, ("caught", "rejected"))


def of_ham(ham: Sequence[Item]) -> dict[str, float]:
    return shares(ham, ("honest flagged", "honest rejected"))


def of_disguised(spam: Sequence[Item], padding: Sequence[str]) -> dict[str, float]:
    chance, caught = Random(0), list(compress(spam, verdicts(spam)[0]))
    padded = [
        replace(
            item, content=layout.format(before=chance.choice(padding), spam=item.content, after=chance.choice(padding))
        )
        for item, layout in zip(caught, chance.choices(PADDINGS, k=len(caught)), strict=True)
    ]
    stripped = [
        replace(item, content=without_links(reading), author_url="")
        for item, reading in zip(spam, read(spam), strict=True)
        if reading.words > 5
    ]
    return {"kept when padded": verdicts(padded)[0].mean(), "caught without links": verdicts(stripped)[0].mean()}


def show(name: str, figures: dict[str, float], counts: str = "") -> None:
    print(f"{name:20}{counts:26}", ", ".join(f"{what} {share:.2%}" for what, share in figures.items()), flush=True)


def real_sites(data: Path, left_out: LeftOut) -> None:
    mixed, items, padding = mix(load_rows(data), 0), defaultdict(list), []
    for row, reading, is_altered in zip(mixed.rows, mixed.readings, mixed.is_altered, strict=True):
        if not is_altered and row.site in SOURCES:
            items[row.site, row.is_spam].append(row.item)
            is_prose = row.genre == "blog" and 30 < reading.words < 110 and not reading.links
            padding += [reading.plain] if is_prose and not row.is_spam and SOURCES[row.site].language == "en" else []
    means = defaultdict(list)
    for site, source in sorted(SOURCES.items(), key=lambda pair: (pair[1].genre, pair[0])):
        spam, ham, is_blog = items[site, True], items[site, False], source.genre == "blog"
        with left_out.serving(site):
            on_spam, on_ham = of_spam(spam), of_ham(ham)
            on_spam |= of_disguised(spam, padding) if is_blog and len(spam) >= ENOUGH_SPAM else {}
        show(site, on_spam | on_ham, f"{len(spam):,} spam, {len(ham):,} honest")
        for figures, counts in ((on_spam, len(spam) >= ENOUGH_SPAM), (on_ham, len(ham) >= ENOUGH_HAM)):
            for what in figures if is_blog and counts else ():
                means[what].append(figures[what])
    show("Mean over blogs", {what: fmean(each) for what, each in means.items()})


def main() -> None:
    arguments = arguments_for(__doc__).parse_args()
    real_sites(arguments.data, LeftOut(arguments.data, arguments.starters))
    print("With the packaged starter, which was trained on none of these:")
    for name in REVIEWS:
        ham = [row.item for row in load_source(arguments.data, name) if not row.is_spam]
        show(name, of_ham(ham), f"{len(ham):,} honest")
    written = defaultdict(list)
    for item, is_spam, file in written_examples("unseen"):
        written[file, is_spam].append(item)
    for file in sorted({file for file, _ in written}):
        show(file, of_spam(written[file, True]) | of_ham(written[file, False]), "model-written")


if __name__ == "__main__":
    main()
