"""Kills a process with SIGKILL at random moments of each kind of write, and checks what is left.

Every victim is forked from this process, which has imported everything, so a kill costs a fraction of a second. Half
of the moments are drawn from an operation's whole length, and half from just after one of its transactions begins. A
run that ends before its kill is checked too, and not counted. The exit status is 1 at the first fault.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # a fork must find no other thread
os.environ.setdefault("OMP_NUM_THREADS", "1")

import argparse
import json
import random
import select
import signal
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.faults import operations
from benchmarks.faults.operations import Acknowledge, Operation, Upgrades
from benchmarks.faults.stores import checked_rows, empty_store, fill_as_released, require, wait_until_unused
from chaffwall.services.operations.startup import open_database
from chaffwall.settings import Settings
from chaffwall.store.engine.database import Database

# Of every hundred kills.
SHARES: dict[type[Operation] | type[Upgrades], int] = {
    operations.Submissions: 20,
    operations.Decisions: 20,
    operations.Imports: 10,
    operations.Purges: 10,
    operations.Erasures: 10,
    operations.Scans: 10,
    operations.Retrainings: 5,
    operations.Backups: 10,
    Upgrades: 5,
}
_KILLS_A_STORE = 20  # which keeps it at a few hundred rows, all of which are checked each time
_INTO_A_WRITE_SECONDS = 0.004
_Run = Callable[[Database, Acknowledge], None]


class _Length(NamedTuple):
    seconds: float
    writes: int


class Soak:
    def __init__(self, folder: Path, postgres: str | None, seed: int) -> None:
        self._folder, self._postgres, self._dice = folder, postgres, random.Random(seed)
        self._lengths: dict[type, _Length] = {}  # of the last run that was not killed
        self.kills: Counter[str] = Counter()
        self.kills_in_writes = self.whole_runs = 0

    def run(self, kills: int) -> None:
        hundred = [kind for kind, share in SHARES.items() for _ in range(share)]
        kinds = [kind for _ in range(0, kills, 100) for kind in self._dice.sample(hundred, 100)][:kills]
        for start in range(0, kills, _KILLS_A_STORE):
            with empty_store(self._folder / "data", self._postgres) as settings:
                self._at_ease(operations.Imports, settings)
                for kind in kinds[start : start + _KILLS_A_STORE]:
                    if kind not in self._lengths:
                        self._at_ease(kind, settings)  # here, so that no victim has anything left to import
                    if kind is operations.Purges:
                        self._at_ease(operations.Submissions, settings)
                    while not self._trial(kind, settings, self._in_a_victim):
                        self.whole_runs += 1
                    self.kills[kind.__name__.lower()] += 1
            print(f"{self.kills.total()} of {kills}", flush=True)

    def _at_ease(self, kind: type[Operation] | type[Upgrades], settings: Settings) -> None:
        def here(_: type, run: _Run, settings: Settings) -> tuple[list[Any], bool]:
            acknowledged: list[Any] = []
            with closing(Database(settings.url)) as db:
                run(db, acknowledged.append)
            return acknowledged, False

        self._trial(kind, settings, here)

    def _trial(
        self,
        kind: type[Operation] | type[Upgrades],
        settings: Settings,
        how: Callable[[type, _Run, Settings], tuple[list[Any], bool]],
    ) -> bool:
        """Whether it was killed."""
        if issubclass(kind, Upgrades):
            with empty_store(self._folder / "released", self._postgres) as released:
                fill_as_released(released)
                upgrade = Upgrades(released)
                acknowledged, was_killed = how(kind, upgrade.run, released)
                upgrade.check(acknowledged)
            return was_killed
        with closing(open_database(settings)) as db:
            operation = kind(settings, db, checked_rows(db), self._dice)
        acknowledged, was_killed = how(kind, operation.run, settings)
        with closing(open_database(settings)) as db:
            operation.check(db, checked_rows(db), acknowledged)
        return was_killed

    def _in_a_victim(self, kind: type, run: _Run, settings: Settings) -> tuple[list[Any], bool]:
        """What it acknowledged, and whether it died before the end."""
        length, dice = self._lengths.get(kind), self._dice
        write = dice.randint(1, length.writes) if length and length.writes and dice.random() < 0.5 else None
        reading, writing = os.pipe()
        if not (victim := os.fork()):
            _be_victim(run, settings, writing)
        os.close(writing)
        started, heard = time.monotonic(), b""
        kill_at = started + dice.uniform(0, length.seconds) if length and write is None else None
        while True:
            if select.select([reading], [], [], kill_at and max(0, kill_at - time.monotonic()))[0]:
                if not (more := os.read(reading, 65_536)):
                    break
                heard += more
                if write and heard.count(b'["begin"]') >= write:
                    kill_at, write = time.monotonic() + dice.expovariate(1 / _INTO_A_WRITE_SECONDS), None
            else:
                os.kill(victim, signal.SIGKILL)
                with suppress(ProcessLookupError):
                    os.killpg(victim, signal.SIGKILL)  # with any helper that it has started
                kill_at = None
        os.close(reading)
        status = os.waitstatus_to_exitcode(os.waitpid(victim, 0)[1])
        require(status in (0, -signal.SIGKILL), f"{kind.__name__} failed by itself.")
        wait_until_unused(settings)
        events = [json.loads(line) for line in heard.splitlines()]
        begun, ended = events.count(["begin"]), events.count(["end"])
        if was_killed := ["done"] not in events:
            self.kills_in_writes += begun > ended
        else:
            self._lengths[kind] = _Length(time.monotonic() - started, begun)
        return [event[1] for event in events if event[0] == "acknowledged"], was_killed


def _be_victim(run: _Run, settings: Settings, pipe: int) -> None:
    def tell(*event: object) -> None:
        os.write(pipe, json.dumps(event).encode() + b"\n")

    @contextmanager
    def told_write(db: Database, *sites: int, write: Any = Database.write, **options: Any) -> Iterator[Any]:
        with ExitStack() as stack:
            stack.callback(tell, "end")
            connection = stack.enter_context(write(db, *sites, **options))
            tell("begin")
            yield connection

    try:
        os.setpgid(0, 0)
        Database.write = told_write  # type: ignore[method-assign, assignment]
        run(Database(settings.url), lambda answer: tell("acknowledged", answer))
        tell("done")
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--postgres", metavar="URL", help="of a role that may create databases, for a fifth of the kills"
    )
    parser.add_argument("--kills", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    operations.in_small_steps()
    on_postgres = options.kills // 5 if options.postgres else 0
    with tempfile.TemporaryDirectory() as name:
        (temporary := Path(name, "temporary")).mkdir()
        tempfile.tempdir = os.environ["TMPDIR"] = str(temporary)
        for postgres, kills in ((options.postgres, on_postgres), (None, options.kills - on_postgres)):
            soak = Soak(Path(name), postgres, options.seed)
            soak.run(kills)
            counts = {**soak.kills, "inside a transaction": soak.kills_in_writes, "whole runs": soak.whole_runs}
            print("PostgreSQL" if postgres else "SQLite", json.dumps(counts), flush=True)
    print(f"No fault in {options.kills:,} kills, and {sum(os.times()[:4]):,.0f} CPU seconds.")


if __name__ == "__main__":
    main()
