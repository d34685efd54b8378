"""`chaffwall evaluate`: how well the filter would do on a labelled file."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, Literal

import numpy as np
import typer

from chaffwall.classifiers.evaluation.cross_validation import cross_validate, score_accounts, score_submissions
from chaffwall.classifiers.evaluation.metrics import Metrics
from chaffwall.classifiers.evaluation.splits import CannotEvaluate, Split, make_folds, require_both_classes
from chaffwall.classifiers.item import Progress
from chaffwall.classifiers.papers.ensemble_comparison import compare_ensemble
from chaffwall.classifiers.papers.slides import compare_configurations
from chaffwall.cli.file_options import FilesArgument, reads_files, stream_records
from chaffwall.cli.labelled_rows import JobsOption, Labelled, SeedOption, labelled_rows, measuring
from chaffwall.cli.output import JsonOption, print_json, print_table, progress_bar
from chaffwall.errors import Refusal
from chaffwall.files.options import FileOptions

_METRICS = ("accuracy", "precision", "recall", "f1", "auc", "false_alarms", "missed", "judged")


@reads_files
def evaluate(
    options: FileOptions,
    files: FilesArgument,
    split: Annotated[
        Split,
        typer.Option(help="Stratified 10-fold, up to ten folds of whole targets or authors, or the latest fifth."),
    ] = "folds",
    seed: SeedOption = 0,
    compare: Annotated[
        Literal["ensemble", "slides"] | None,
        typer.Option(help="Instead, compare the review models and selectors, or Naive Bayes's switches at 70/30."),
    ] = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    if compare == "slides" and split != "folds":
        raise Refusal("--compare slides always splits 70/30 at random: leave out --split.")
    with progress_bar() as progress, measuring(jobs):
        records = stream_records(files, options, progress)
        submissions, accounts = labelled_rows(records)
        if compare and accounts.items and not submissions.items:
            raise Refusal("--compare needs labelled comments or reviews, and the labelled rows are all accounts.")
        if compare == "ensemble":
            report = _compare_ensemble(_reviews_among(submissions), split, seed, progress)
        elif compare == "slides":
            progress("Comparing configurations", 0, 0)
            report = _compare_slides(submissions, seed)
        else:
            report = _cross_validate(submissions, accounts, split, seed, progress)
    if as_json:
        print_json(report)
    else:
        {"ensemble": _show_ensemble, "slides": _show_slides, None: _show_evaluation}[compare](report)


def _cross_validate(
    submissions: Labelled, accounts: Labelled, split: Split, seed: int, progress: Progress
) -> dict[str, Any]:
    """Labelled accounts beside labelled submissions get a report of their own. One part may be too small to measure."""
    reports: list[dict[str, Any]] = []
    failures = []
    for name, learner, rows in (
        ("submissions", score_submissions, submissions),
        ("accounts", score_accounts, accounts),
    ):
        if not rows.items:
            continue
        try:
            evaluation = cross_validate(learner, *rows, make_folds(*rows, split, seed), seed=seed, progress=progress)
            reports.append({"of": name, "split": split, "seed": seed, **asdict(evaluation)})
        except CannotEvaluate as error:
            failures.append((name, error))
    if not reports:
        require_both_classes(submissions.is_spam if submissions.items else accounts.is_spam)
        raise failures[0][1]
    report = reports[0]
    if len(reports) > 1:
        report["accounts"] = reports[1]
    report["warnings"] += [f"The {name} were not evaluated. {error}" for name, error in failures]
    return report


def _reviews_among(rows: Labelled) -> Labelled:
    chosen = [row for row, item in enumerate(rows.items) if item.kind == "review"]
    if rows.items and not chosen:
        raise Refusal("No labelled row is a review. A row is a review when it has a rating or its kind says so.")
    return Labelled([rows.items[row] for row in chosen], rows.is_spam[chosen])


def _compare_ensemble(reviews: Labelled, split: Split, seed: int, progress: Progress) -> dict[str, Any]:
    folds = make_folds(*reviews, split, seed)
    results = compare_ensemble(*reviews, folds, seed=seed, progress=progress)
    return {
        "split": split,
        "seed": seed,
        "selectors": {name: {model: asdict(m) for model, m in models.items()} for name, models in results.items()},
        "baseline": asdict(Metrics.of_majority(reviews.is_spam[np.concatenate([fold.test for fold in folds])])),
    }


def _compare_slides(rows: Labelled, seed: int) -> dict[str, Any]:
    require_both_classes(rows.is_spam)
    configurations = compare_configurations(*rows, seed=seed)
    return {"seed": seed, "configurations": configurations, "baseline": asdict(Metrics.of_majority(rows.is_spam))}


def _show_metrics(title: str, results: Mapping[str, Mapping[str, object]], baseline: Mapping[str, object]) -> None:
    rows = {**results, "majority class": baseline}
    headers = ["detector", *(name.replace("_", " ") for name in _METRICS)]
    print_table(headers, ([name, *(row[metric] for metric in _METRICS)] for name, row in rows.items()), title=title)


def _show_evaluation(report: dict[str, Any]) -> None:
    manner = {"folds": "{} stratified folds", "time": "the latest fifth"}.get(report["split"], "{} folds by {}")
    title = f"{report['spam']:,} spam and {report['ham']:,} ham {report['of']}, "
    by_kind = {f"verdict on {kind}s": metrics for kind, metrics in report["by_kind"].items()}
    _show_metrics(
        title + manner.format(report["folds"], report["split"]), report["detectors"] | by_kind, report["baseline"]
    )
    if report["by_rating"]:
        rates = [star.values() for star in report["by_rating"]]
        headers = [name.replace("_", " ") for name in report["by_rating"][0]]
        print_table(headers, map(list, rates), title="The verdict by rating")
    for warning in report["warnings"]:
        print(warning)
    if "accounts" in report:
        _show_evaluation(report["accounts"])


def _show_ensemble(report: dict[str, Any]) -> None:
    for selector, models in report["selectors"].items():
        _show_metrics(
            "All features" if selector == "all" else f"The best ten by {selector}", models, report["baseline"]
        )


def _show_slides(report: dict[str, Any]) -> None:
    rows = [[row["name"], row["accuracy"], row["false_alarms"], row["missed"]] for row in report["configurations"]]
    rows.append(["majority class", report["baseline"]["accuracy"], None, None])
    print_table(["configuration", "accuracy", "false alarms", "missed"], rows, title="Naive Bayes at 70/30")
