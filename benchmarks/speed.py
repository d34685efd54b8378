"""Times each feature through each interface, and prints ratios to a peer or a baseline from the same run.

    python -m benchmarks.speed DATA_FOLDER [--only routes,texts] [--backends sqlite]

It needs root, since it moves into a loopback-only network namespace, and Debian's rspamd, redis-server, wrk, iproute2
and postgresql. Rspamd keeps no durable record of a check here, and its network reputation checks are off.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks import speed_commands, speed_console, speed_features, speed_http, speed_operations
from benchmarks.rig.bench import Bench
from benchmarks.rig.processes import enter_loopback_namespace

PARTS = {
    part.__name__: part
    for part in (
        *(speed_http.routes, speed_http.kinds, speed_http.texts, speed_http.sustained, speed_http.retraining),
        *(speed_http.sites, speed_features.features, speed_console.console),
        *(speed_commands.start_up, speed_commands.growth, speed_commands.files),
        *(speed_operations.workers, speed_operations.upkeep, speed_operations.soak),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    quick = (name for name in PARTS if name != "soak")
    parser.add_argument("--only", default=",".join(quick), help="default: %(default)s; soak takes ten minutes")
    parser.add_argument("--backends", default="sqlite,postgresql", help="default: %(default)s")
    parser.add_argument("--seconds", type=int, default=4, help="of load in each round")
    parser.add_argument("--rounds", type=int, default=3, help="whose median is reported")
    parser.add_argument("--largest", type=int, default=1_000_000, help="the most rows to store and train on")
    options = parser.parse_args()
    enter_loopback_namespace()

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scratch.chmod(0o755)  # Rspamd and PostgreSQL run as users of their own
        bench = Bench(options.data.resolve(), scratch, stack, options.seconds, options.rounds, options.largest)
        for backend in options.backends.split(","):
            for part in (PARTS[name] for name in options.only.split(",")):
                print(f"\n{backend}: {part.__doc__}\n")
                print("| What | Chaffwall | Baseline | Unit | Ratio | Target |\n|---|--:|--:|---|--:|---|", flush=True)
                part(bench, backend)
    if bench.missed:
        sys.exit(f"Missed: {'; '.join(bench.missed)}")


if __name__ == "__main__":
    main()
