"""Nash-Detect (Dou, Ma, Yu and Xie, KDD 2020): attack a graph in simulation, and weigh the detectors to resist it.

Defenders: `none`; each detector alone; `equal` and `paper`, the paper's five detectors under equal and under trained
weights; `equal_all` and `nash`, every detector under equal and under minimax weights.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from zlib import crc32

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from chaffwall.classifiers.graph.detectors import DETECTORS, PAPER_DETECTORS, run_detectors
from chaffwall.classifiers.graph.game import minimax, reinforcement
from chaffwall.classifiers.graph.game.attack_plan import AttackPlan
from chaffwall.classifiers.graph.game.attacks import ATTACKS, PAPER_ATTACKS, mixed
from chaffwall.classifiers.graph.game.effect import Ledger
from chaffwall.classifiers.graph.game.result import AttackSize, GameResult, MixedTest, Table
from chaffwall.classifiers.graph.game.rules import Rules, Unplayable
from chaffwall.classifiers.graph.game.simulation import Simulation
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.spreading import spread

USUAL_RULES = Rules()
# For a graph that has had no game. Bursts come first, because honest reviewers of related products also meet.
DEFAULT_WEIGHTS = dict.fromkeys(DETECTORS, 0.01) | {"burst": 0.7, "meetings": 0.25}
MIXED_DRAWS = 10
RECALLS = np.linspace(0, 1, 21)
SECOND_START_QUANTILE = 0.6


def nash_score(scores: Mapping[str, Floats | None], weights: Mapping[str, float]) -> Floats | None:
    """The weighted mean of the detectors that ran, or `None` if none of them has any weight."""
    used = [(weight, score) for name, weight in weights.items() if weight and (score := scores.get(name)) is not None]
    if not used:
        return None
    return np.asarray(sum(weight * score for weight, score in used) / sum(weight for weight, _ in used))


def play(
    graph: ReviewGraph,
    rules: Rules = USUAL_RULES,
    *,
    is_spam: Flags | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> GameResult:
    """Train on one set of accounts and test on another. Accounts with a review in `is_spam` are not for sale."""
    if unknown := set(rules.without) - {*DETECTORS, *ATTACKS}:
        raise Unplayable(f"There is no detector or attack {min(unknown)!r}: {', '.join([*DETECTORS, *ATTACKS])}.")
    with threadpool_limits(1):
        training, testing = AttackPlan.pair(graph, rules, is_spam)
        invited = [name for name in DETECTORS if name not in rules.without]
        detectors = [name for name, score in run_detectors(graph, invited).items() if score is not None]
        attacks = [name for name in ATTACKS if name not in rules.without]
        paper_detectors = [name for name in detectors if name in PAPER_DETECTORS]
        paper_attacks = [name for name in attacks if name in PAPER_ATTACKS]
        if not paper_detectors or not paper_attacks:
            raise Unplayable("At least one of the paper's detectors and one of its attacks must stay in the game.")

        # A real attacker picks the camouflage and the date, so the weights must also hold against a second choice.
        other = replace(training, rules=replace(rules, camouflage="weak" if rules.camouflage == "strong" else "strong"))
        ledgers = Ledger.of(training), Ledger.of(other.starting_at(SECOND_START_QUANTILE))
        probes = minimax.probes(len(detectors), _dice(seed, "probes"))
        steps = [
            partial(_rehearse, ledger, name, detectors, probes, _dice(seed, f"training {name} {index}"))
            for name in attacks
            for index, ledger in enumerate(ledgers)
        ]
        runs = iter(spread(steps, "Simulating attacks", progress))
        rehearsals = {name: [replace(next(runs), ledger=ledger) for ledger in ledgers] for name in attacks}

        stored = {name: rehearsals[name][0].fakes for name in paper_attacks}
        history = reinforcement.train(ledgers[0], stored, paper_detectors, _dice(seed, "episodes"), progress)
        rounds = minimax.solve(rehearsals, detectors, probes, _dice(seed, "search"), progress)

        weightings: dict[str, Mapping[str, float]] = {
            "none": {},
            **{name: {name: 1} for name in detectors},
            "equal": dict.fromkeys(paper_detectors, 1),
            "paper": history[-1].weights,
            "equal_all": dict.fromkeys(detectors, 1),
            "nash": rounds[-1].weights,
        }
        defenders = {name: np.array([w.get(d, 0.0) for d in detectors]) for name, w in weightings.items()}
        effect, caught, mixed_tests = _test(Ledger.of(testing), attacks, detectors, defenders, seed, progress)

    def with_absentees(table: Table) -> Table:
        return {name: table.get(name, dict.fromkeys(attacks)) for name in ("none", *invited, *defenders)}

    fakes = len(testing.targets) * testing.per_target
    size = AttackSize(len(graph), len(testing.targets), fakes, len(testing.accounts), rules.budget(len(graph) + fakes))
    rules = replace(rules, elite_reviews=testing.elite_reviews)
    return GameResult(rules, seed, size, with_absentees(effect), with_absentees(caught), mixed_tests, rounds, history)


def _dice(seed: int, purpose: str) -> Generator:
    """Each step has its own stream, so that neither the order of the steps nor their process matters."""
    return np.random.default_rng([seed % 2**64, crc32(purpose.encode())])


def _rehearse(ledger: Ledger, attack: str, detectors: Sequence[str], probes: Floats, rng: Generator) -> Simulation:
    return Simulation.run(ledger, ATTACKS[attack](ledger.plan, rng), detectors).shortlisted(probes)


def _test(
    ledger: Ledger,
    attacks: Sequence[str],
    detectors: Sequence[str],
    defenders: Mapping[str, Floats],
    seed: int,
    progress: Progress,
) -> tuple[Table, Table, dict[str, MixedTest]]:
    """Every defender's effect and catch under each attack alone, and its results under random mixes of them."""
    plan = ledger.plan
    planning = [partial(ATTACKS[name], plan, _dice(seed, f"testing {name}")) for name in attacks]
    pure = spread(planning, "Planning attacks from fresh accounts", progress)
    # Dealt from an even deck: with one target, independent draws could miss the best attack altogether.
    deck = np.arange(MIXED_DRAWS * len(plan.targets)) % len(attacks)
    choices = _dice(seed, "mixes").permutation(deck).reshape(MIXED_DRAWS, -1)
    every = [*pure, *(mixed(plan, pure, choice) for choice in choices)]
    steps = [partial(_defend, ledger, fakes, detectors, defenders) for fakes in every]
    alone, in_mixes = np.split(np.array(spread(steps, "Testing the defenders", progress)), [len(pure)])

    def table(column: int) -> Table:
        return {name: dict(zip(attacks, alone[:, i, column].tolist(), strict=True)) for i, name in enumerate(defenders)}

    mean, deviation = in_mixes.mean(axis=0).tolist(), in_mixes[..., 0].std(axis=0).tolist()
    mixed_tests = {name: MixedTest(mean[i][0], deviation[i], mean[i][2:]) for i, name in enumerate(defenders)}
    return table(0), table(1), mixed_tests


def _defend(
    ledger: Ledger, fakes: ReviewGraph, detectors: Sequence[str], defenders: Mapping[str, Floats]
) -> list[list[float]]:
    """A row for each defender: the effect, the share of fakes caught, then the effect at each of `RECALLS`."""
    simulation = Simulation.run(ledger, fakes, detectors)
    rows = []
    for weights in defenders.values():
        survives, change = simulation.screen(weights)
        caught = np.count_nonzero(~survives) / max(1, len(fakes))
        rows.append([float(change.effect.sum()), caught, *simulation.effect_by_recall(weights, RECALLS)])
    return rows
