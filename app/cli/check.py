"""`chaffwall check`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.file_options import FORMATS, DateOrderOption, EncodingOption, MapOption, SpamValueOption, stream_records
from app.cli.output import JsonOption, printable, progress_bar
from app.cli.site_option import SiteOption, open_site
from app.errors import Refusal, describe_faults

if TYPE_CHECKING:
    from app.domain import Record
    from app.store.submission import Submission

commands = typer.Typer()

_BATCH, _BATCH_CHARACTERS = 1_000, 8_000_000


@commands.command()
def check(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=FORMATS, show_default=False)] = None,
    text: Annotated[str | None, typer.Option("--text", help="Judge this text instead of a file.")] = None,
    rating: Annotated[float | None, typer.Option(help="Stars, which make the --text a review.")] = None,
    mapping: MapOption = None,
    date_order: DateOrderOption = None,
    spam_values: SpamValueOption = None,
    encoding: EncodingOption = None,
    site: SiteOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Give verdicts from the site's current model. Nothing is stored, and the records do not see each other."""
    import orjson

    from app.services.shapes import verdict_shape

    if bool(files) == (text is not None) or (files and rating is not None):
        raise Refusal('Give either a FILE or --text "…". --rating goes with --text.')

    def show(records: Iterable["Record"]) -> None:
        rows = _judged(site, records)
        if as_json:
            sys.stdout.buffer.writelines(orjson.dumps(verdict_shape(row)) + b"\n" for row in rows)
        else:
            _print_table(rows) if files else _print_verdict(next(rows))

    if not files:
        show([_typed(text, rating)])
    elif sys.stdout.isatty():  # the verdicts show the progress, and a bar would draw over them
        show(stream_records(files, mapping, date_order, spam_values, encoding))
    else:
        with progress_bar() as progress:
            show(stream_records(files, mapping, date_order, spam_values, encoding, progress=progress))


def _typed(text: str | None, rating: float | None) -> "Record":
    from pydantic import ValidationError

    from app.domain import Record

    try:
        return Record.model_validate({"content": text, "rating": rating})
    except ValidationError as error:
        raise Refusal(describe_faults(error.errors(include_input=False))) from None


def _judged(site: str, records: Iterable["Record"]) -> Iterator["Submission"]:
    from app.services.moderation import Moderation, Offer
    from app.settings import load_settings

    db, found = open_site(site)
    moderation = Moderation(db, load_settings().trusted_proxies)
    for batch in _batches(records):
        yield from (outcome.submission for outcome in moderation.judge([Offer(found, batch, dry_run=True)])[0])


def _batches(records: Iterable["Record"]) -> Iterator[list["Record"]]:
    batch: list[Record] = []
    characters = 0
    for record in records:
        batch.append(record)
        characters += len(record.content or "") + len(record.context or "")
        if len(batch) == _BATCH or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _reasons(row: "Submission") -> list[dict[str, Any]]:
    import orjson

    return list(orjson.loads(row.reasons))


def _print_verdict(row: "Submission") -> None:
    print(f"{row.verdict} (score {row.score:.3f}, model {row.model})")
    for reason in _reasons(row):
        print(printable(f"  {reason['signal']}: {reason['text']}"))


def _print_table(rows: Iterable["Submission"]) -> None:
    """Line by line, since a file may be too long to lay out at once."""
    verdicts: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        if number == 1:
            print(f"{'Id or row':<14}  Verdict  Score  {'Text':<44}  Reason")
        verdicts[row.verdict] += 1
        name = _shortened(row.external_id or str(number), 14)
        text = _shortened(row.content or row.title or row.author_id or "", 44)
        reason = next((reason["text"] for reason in _reasons(row)), "")
        print(f"{name}  {row.verdict:<7}  {row.score:.3f}  {text}  {printable(reason)}")
    print(f"{verdicts.total()} checked: {verdicts['ham']} ham, {verdicts['hold']} hold, {verdicts['spam']} spam.")


def _shortened(text: str, width: int) -> str:
    return printable(text if len(text) <= width else text[: width - 1] + "…").ljust(width)
