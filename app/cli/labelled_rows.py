"""What `evaluate` and `poison` share: a file's labelled rows, and the processes that train on them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
import typer
from joblib import cpu_count
from numpy.typing import NDArray

from chaffwall.classifiers.evaluation.splits import CannotEvaluate
from chaffwall.classifiers.item import Item, Profile
from chaffwall.classifiers.reviews.earlier import replay_activity
from chaffwall.domain import FileRecord
from chaffwall.errors import Refusal
from chaffwall.services.operations.cluster import spreading
from chaffwall.settings import load_settings

_DEFAULT_JOBS = 4  # each holds a copy of the data
SeedOption: TypeAlias = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
JobsOption: TypeAlias = Annotated[
    int | None, typer.Option(min=1, max=256, help=f"Processes to use; by default one a core, up to {_DEFAULT_JOBS}.")
]


class Labelled(NamedTuple):
    items: list[Item]
    is_spam: NDArray[np.bool_]


def labelled_rows(records: Iterable[FileRecord]) -> tuple[Labelled, Labelled]:
    """The labelled submissions, then the labelled accounts.

    Unlabelled reviews still count as history, and an account's row lends its profile to that author's submissions.
    Where an account has several rows, its last profile and its last label hold.
    """
    submissions: list[tuple[Item, str | None]] = []
    accounts: dict[str | None, tuple[Item, str | None]] = {}
    for record in records:
        item = record.to_item()
        if record.describes_account:
            earlier, label = accounts.get(item.account, (item, None))
            item.profile = item.profile or earlier.profile
            accounts[item.account] = item, record.label or label
        else:
            submissions.append((item, record.label))
    profiles: dict[str | None, Profile | None] = {account: item.profile for account, (item, _) in accounts.items()}
    for item, _ in submissions:
        item.profile = item.profile or profiles.get(item.account)
    replay_activity([item for item, _ in submissions])
    return _with_labels(submissions), _with_labels(accounts.values())


def _with_labels(rows: Iterable[tuple[Item, str | None]]) -> Labelled:
    labelled = [(item, label) for item, label in rows if label]
    return Labelled([item for item, _ in labelled], np.array([label == "spam" for _, label in labelled], bool))


@contextmanager
def measuring(jobs: int | None) -> Iterator[None]:
    """Spread the folds over `jobs` processes or a cluster, and refuse rows that cannot be measured."""
    try:
        with spreading(load_settings(), jobs or min(_DEFAULT_JOBS, cpu_count())):
            yield
    except CannotEvaluate as error:
        raise Refusal(str(error)) from error
