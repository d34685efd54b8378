"""CPU time of the detectors and the game on simulated-reviews, against Nash-Detect's authors' program.

    python -m benchmarks.graph.speed DATA_FOLDER

That program's times are recorded in runs of a calibration loop, which is timed here again.
"""

import argparse
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.graph.data import calibration_loop, cpu_seconds, read_graph
from chaffwall.classifiers.graph.detectors import PAPER_DETECTORS, run_detectors
from chaffwall.classifiers.graph.game import reinforcement
from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.game.attacks import ATTACKS, PAPER_ATTACKS
from chaffwall.classifiers.graph.game.effect import Ledger
from chaffwall.classifiers.graph.game.rules import Rules
from chaffwall.classifiers.graph.review_graph import ReviewGraph

DETECTOR_LOOPS, GAME_LOOPS = 57, 2_670


def train_as_the_paper_does(graph: ReviewGraph) -> None:
    rng = np.random.default_rng(0)
    plan, _ = AttackPlan.pair(graph, Rules())
    attacks = {name: ATTACKS[name](plan, rng) for name in PAPER_ATTACKS}
    reinforcement.train(Ledger.of(plan), attacks, PAPER_DETECTORS, rng)


def command_seconds(file: Path) -> float:
    chaffwall = Path(sys.executable).with_name("chaffwall")
    subprocess.run([chaffwall, "graph", "game", file, "--json"], check=True, capture_output=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    graph, _ = read_graph(data, "simulated-reviews")
    loop = calibration_loop()
    with threadpool_limits(1):
        # `replace` gives each run a graph with nothing cached.
        five = median(cpu_seconds(lambda: run_detectors(replace(graph), PAPER_DETECTORS)) for _ in range(5))
        episodes = cpu_seconds(lambda: train_as_the_paper_does(graph))
    print(f"Calibration loop: {loop:.2f} s")
    met = True
    for task, seconds, theirs, target in (
        ("Five detectors", five, DETECTOR_LOOPS, 100),
        ("Fifty episodes, with planning the attacks", episodes, GAME_LOOPS, 100),
        ("chaffwall graph game", command_seconds(data / "simulated-reviews.jsonl.gz"), GAME_LOOPS, 50),
    ):
        speedup = theirs * loop / seconds
        print(f"{task:42} {seconds:6.2f} s  {seconds / loop:6.2f} loops  {speedup:4.0f} times faster, target {target}")
        met &= speedup >= target
    sys.exit(not met)


if __name__ == "__main__":
    main()
