"""The worst-case effect under `nash`, against the best of the paper's defenders, on fresh accounts.

    python -m benchmarks.graph.effect DATA_FOLDER [--seeds 0 1 2] [--sets amazon-instruments] [--budget 0.01]

The worst case is over the paper's five attacks. Each of the others must keep at most half of its undefended effect.
"""

import argparse
import sys
from itertools import product
from pathlib import Path
from typing import get_args

from benchmarks.graph.data import DATA_SETS, read_graph
from chaffwall.classifiers.graph.detectors import PAPER_DETECTORS
from chaffwall.classifiers.graph.game.attacks import ATTACKS, PAPER_ATTACKS
from chaffwall.classifiers.graph.game.playing import play
from chaffwall.classifiers.graph.game.rules import Camouflage, Rules

TARGET = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--sets", nargs="+", default=DATA_SETS)
    parser.add_argument("--budget", type=float, default=Rules().screened_share, help="the share that is screened")
    arguments = parser.parse_args()
    met = True
    for name in arguments.sets:
        graph, _ = read_graph(arguments.data, name)
        for camouflage, seed in product(get_args(Camouflage), arguments.seeds):
            result = play(graph, Rules(camouflage, screened_share=arguments.budget), seed=seed)
            worst = {defender: result.worst_case(defender, PAPER_ATTACKS) or 0.0 for defender in result.effect}
            rival = min((*PAPER_DETECTORS, "equal", "paper"), key=worst.__getitem__)
            met &= worst["nash"] <= TARGET * worst[rival]
            print(f"{name}, {camouflage}, seed {seed}")
            print(
                "  worst case:",
                ", ".join(f"{d} {worst[d]:z.3f}" for d in ("none", rival, "holds", "equal_all", "nash")),
            )
            for attack in (attack for attack in ATTACKS if attack not in PAPER_ATTACKS):
                met &= (result.effect["nash"][attack] or 0.0) <= TARGET * (result.effect["none"][attack] or 0.0)
                print(
                    f"  {attack}: none {result.effect['none'][attack]:z.3f}, nash {result.effect['nash'][attack]:z.3f}"
                )
            print("  weights:", ", ".join(f"{d} {weight:.3f}" for d, weight in result.weights.items()), flush=True)
    sys.exit(not met)


if __name__ == "__main__":
    main()
