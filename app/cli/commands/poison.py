"""`chaffwall poison`: what an attacker who can label would achieve on a labelled file."""

from dataclasses import asdict, astuple
from typing import Annotated

import typer

from chaffwall.classifiers.papers.poisoning import Experiment
from chaffwall.cli.file_options import FileArgument, reads_files, stream_records
from chaffwall.cli.labelled_rows import JobsOption, SeedOption, labelled_rows, measuring
from chaffwall.cli.output import JsonOption, print_json, print_table, progress_bar
from chaffwall.files.options import FileOptions

_COLUMNS = ("share poisoned", "clean", "undefended", "k-NN defence", "our defence")
_ATTACKS = {"relabel": "Spam relabelled as ham", "craft": "Crafted entries"}


@reads_files
def poison(
    options: FileOptions,
    file: FileArgument,
    percent: Annotated[float, typer.Option(min=0, max=50, help="How many of all labels a static attack poisons.")] = 7,
    folds: Annotated[int, typer.Option(min=2, max=20, help="Folds for the static attacks.")] = 5,
    frames: Annotated[bool, typer.Option(help="Also attack as the labels arrive, in 12 frames.")] = True,
    forget: Annotated[bool, typer.Option("--forget", help="Train on each frame alone, as the paper does.")] = False,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    if not percent >= 0:
        raise typer.BadParameter("it must be a number", param_hint="--percent")
    with progress_bar() as progress, measuring(jobs):
        records = stream_records([file], options, progress)
        submissions, accounts = labelled_rows(records)
        of_accounts = len(accounts.items) > len(submissions.items)
        experiment = Experiment(*(accounts if of_accounts else submissions), of_accounts, seed)
        static = experiment.static(percent / 100, folds, progress)
        dynamic = experiment.over_frames(forget=forget, progress=progress) if frames else {}
    subject = "accounts" if of_accounts else "submissions"
    if as_json:
        print_json(
            {
                "of": subject,
                "static": {attack: asdict(outcome) for attack, outcome in static.items()},
                "frames": {attack: [asdict(outcome) for outcome in outcomes] for attack, outcomes in dynamic.items()},
            }
        )
        return
    rows = [(_ATTACKS[attack], *astuple(outcome)) for attack, outcome in static.items()]
    print_table(
        ["attack", *_COLUMNS], rows, title=f"Accuracy on the true labels of {len(experiment.items):,} {subject}"
    )
    for attack, outcomes in dynamic.items():
        rows = [(frame, *astuple(outcome)) for frame, outcome in enumerate(outcomes, 1)]
        print_table(["frame", *_COLUMNS], rows, title=f"{_ATTACKS[attack]}, frame by frame")
