"""Fuzzes each reader with Atheris, guided by coverage. It needs the extra `fuzz`.

FOLDER keeps each reader's corpus, its inputs that raised, and its slow ones. Watching coverage slows the code, so the
slow ones are timed afresh without it, which `--minutes 0` does alone. Each step has a quarter of a CPU second, at its
best of three. The exit status is 1 if anything was found.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import traceback
import zlib
from pathlib import Path
from typing import Any

from benchmarks.fuzz.samples import PIECES, SAMPLES

MOST_SECONDS = 0.25
_SLOW_WHEN_WATCHED = 0.15
_LONGEST_MUTANT = 2_048
_STRETCHED_ONE_IN = 24
_STRETCHED_SIZES = (5_000, 20_000, 100_000)  # the last is the longest text that is accepted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=SAMPLES, default=list(SAMPLES))
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time, for each reader")
    parser.add_argument("--watched", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if options.watched:
        _fuzz(options.only[0], options.folder, options.minutes)
    is_clean = True
    for reader in options.only:
        folder = options.folder / reader
        if options.minutes:
            own = [str(folder), "--only", reader, "--minutes", str(options.minutes), "--watched"]
            subprocess.run([sys.executable, "-m", "benchmarks.fuzz", *own], check=True)
        is_clean &= _replay(reader, folder)
    sys.exit(not is_clean)


def _trial(folder: str) -> Any:
    from benchmarks.fuzz.trial import Trial
    from chaffwall.services.operations.startup import open_database
    from chaffwall.settings import Settings

    return Trial(open_database(Settings(data_dir=Path(folder, "data"), database_url=None)), Path(folder))


def _fuzz(reader: str, folder: Path, minutes: float) -> None:
    """Never returns: libFuzzer owns the process."""
    import atheris

    with atheris.instrument_imports(include=["chaffwall"], exclude=["chaffwall.store", "chaffwall.migrations"]):
        from benchmarks.fuzz.trial import cpu_seconds, stretched

    for name in ("corpus", "raised", "slow"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(SAMPLES[reader]):
        (folder / "corpus" / f"sample-{number}").write_bytes(sample)
    escaped = ("".join(f"\\x{byte:02x}" for byte in piece.encode()) for piece in PIECES)
    (folder / "pieces").write_text("".join(f'"{piece}"\n' for piece in escaped))
    scratch = tempfile.TemporaryDirectory()
    trial, started, counts = _trial(scratch.name), cpu_seconds(), {"inputs": 0, "records": 0, "raised": 0}

    def try_one(data: bytes) -> None:
        if not (dice := zlib.crc32(data)) % _STRETCHED_ONE_IN:
            data = stretched(data, dice >> 8, 1 + (dice >> 5) % 8, _STRETCHED_SIZES[(dice >> 20) % 3])
        counts["inputs"] += 1
        try:
            counts["records"] += trial.run(reader, data)
        except Exception as error:
            counts["raised"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            (folder / "raised" / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}").write_bytes(data)
        if max(trial.seconds.values(), default=0) > _SLOW_WHEN_WATCHED:
            (folder / "slow" / hashlib.sha1(data).hexdigest()).write_bytes(data)
        if (spent := cpu_seconds() - started) > 60 * minutes:
            print(reader, json.dumps({"cpu_seconds": round(spent), **counts}), flush=True)
            scratch.cleanup()
            os._exit(0)

    flags = [f"-dict={folder / 'pieces'}", f"-max_len={_LONGEST_MUTANT}", f"-artifact_prefix={folder}/raised/"]
    quiet = ["-verbosity=0", "-timeout=600", "-report_slow_units=600"]  # its clock runs while other programs do
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *flags, *quiet], try_one)
    atheris.Fuzz()


def _replay(reader: str, folder: Path) -> bool:
    raising, slowest = 0, (0.0, "")
    with tempfile.TemporaryDirectory() as scratch:
        trial = _trial(scratch)
        for path in sorted([*folder.glob("raised/*"), *folder.glob("slow/*")]):
            data, best = path.read_bytes(), dict[str, float]()
            try:
                for _ in range(3):
                    trial.run(reader, data)
                    best = {step: min(seconds, best.get(step, seconds)) for step, seconds in trial.seconds.items()}
                    if max(best.values()) <= max(slowest[0], _SLOW_WHEN_WATCHED):
                        break
            except Exception:
                raising += 1
                print(path, traceback.format_exc(limit=-4))
            size = f"{len(data):,} bytes in {len(data.splitlines()):,} lines"
            slowest = max([slowest, *((seconds, f"{step} {size}, {path.name}") for step, seconds in best.items())])
    seconds, what = slowest
    worst = f"{seconds:.2f} CPU seconds, {what}" if seconds > _SLOW_WHEN_WATCHED else f"under {_SLOW_WHEN_WATCHED}"
    print(f"{reader}: {raising} inputs raise; the slowest step: {worst}", flush=True)
    return not raising and seconds <= MOST_SECONDS


if __name__ == "__main__":
    main()
