"""Nash-Detect (Dou, Ma, Yu and Xie, KDD 2020): attack a graph in simulation, and weigh the detectors to resist it.

Defenders: `none`; each detector alone; `equal` and `paper`, the paper's five detectors under equal and under trained
weights. The rest first hold bursts and rings, as a scan does: `holds` does no more, and `equal_all` and `nash` then
screen by every detector, under equal and under minimax weights.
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
from chaffwall.classifiers.graph.game.holding import held
from chaffwall.classifiers.graph.game.result import AttackSize, GameResult, MixedTest, Table
from chaffwall.classifiers.graph.game.rules import Rules, Unplayable
from chaffwall.classifiers.graph.game.simulation import Simulation
from chaffwall.classifiers.graph.review_graph import ReviewGraph
from chaffwall.classifiers.item import Progress, no_progress
from chaffwall.classifiers.probability import Flags, Floats
from chaffwall.classifiers.spreading import spread

USUAL_RULES = Rules()
# For a graph that has had no game. Meetings weigh least, because honest reviewers of related products also meet.
DEFAULT_WEIGHTS = dict.fromkeys(DETECTORS, 0.01) | {"drift": 0.5, "burst": 0.35, "meetings": 0.1}
HOLDING = ("holds", "equal_all", "nash")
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
        probes = minimax.probes(len(detectors), _generator(seed, "probes"))
        held_before = held(graph)
        steps = [
            partial(
                _rehearse, ledger, name, detectors, probes, held_before, _generator(seed, f"training {name} {index}")
            )
            for name in attacks
            for index, ledger in enumerate(ledgers)
        ]
        posted, simulations = zip(*spread(steps, "Simulating attacks", progress), strict=True)
        runs = iter(simulations)
        rehearsals = {name: [replace(next(runs), ledger=ledger) for ledger in ledgers] for name in attacks}

        stored = {name: fakes for name, fakes in zip(attacks, posted[::2], strict=True) if name in paper_attacks}
        history = reinforcement.train(ledgers[0], stored, paper_detectors, _generator(seed, "episodes"), progress)
        rounds = minimax.solve(rehearsals, detectors, probes, _generator(seed, "search"), progress)

        weightings: dict[str, Mapping[str, float]] = {
            "none": {},
            **{name: {name: 1} for name in detectors},
            "equal": dict.fromkeys(paper_detectors, 1),
            "paper": history[-1].weights,
            "holds": {},
            "equal_all": dict.fromkeys(detectors, 1),
            "nash": rounds[-1].weights,
        }
        defenders = {name: np.array([w.get(d, 0.0) for d in detectors]) for name, w in weightings.items()}
        tables, mixed_tests = _test(Ledger.of(testing), attacks, detectors, defenders, held_before, seed, progress)

    def with_absentees(table: Table) -> Table:
        return {name: table.get(name, dict.fromkeys(attacks)) for name in ("none", *invited, *defenders)}

    fakes = len(testing.targets) * testing.per_target
    size = AttackSize(len(graph), len(testing.targets), fakes, len(testing.accounts), rules.budget(len(graph) + fakes))
    rules = replace(rules, elite_reviews=testing.elite_reviews)
    effect, caught, stars = map(with_absentees, tables)
    return GameResult(rules, seed, size, effect, caught, stars, mixed_tests, rounds, history)


def _generator(seed: int, purpose: str) -> Generator:
    """Each step has its own stream, so that neither the order of the steps nor their process matters."""
    return np.random.default_rng([seed % 2**64, crc32(purpose.encode())])


def _rehearse(
    ledger: Ledger, attack: str, detectors: Sequence[str], probes: Floats, held_before: Flags, rng: Generator
) -> tuple[ReviewGraph, Simulation]:
    """An attack's fakes, and what a scan leaves of it for the weights to catch."""
    fakes = ATTACKS[attack](ledger.plan, rng)
    return fakes, Simulation.run(ledger, fakes, detectors).after_holds(held_before).shortlisted(probes)


def _test(
    ledger: Ledger,
    attacks: Sequence[str],
    detectors: Sequence[str],
    defenders: Mapping[str, Floats],
    held_before: Flags,
    seed: int,
    progress: Progress,
) -> tuple[list[Table], dict[str, MixedTest]]:
    """Every defender's effect, catch and stars under each attack alone, and its results under random mixes of them."""
    plan = ledger.plan
    planning = [partial(ATTACKS[name], plan, _generator(seed, f"testing {name}")) for name in attacks]
    pure = spread(planning, "Planning attacks from fresh accounts", progress)
    # Dealt from an even deck: with one target, independent draws could miss the best attack altogether.
    deck = np.arange(MIXED_DRAWS * len(plan.targets)) % len(attacks)
    choices = _generator(seed, "mixes").permutation(deck).reshape(MIXED_DRAWS, -1)
    every = [*pure, *(mixed(plan, pure, choice) for choice in choices)]
    steps = [partial(_defend, ledger, fakes, detectors, defenders, held_before) for fakes in every]
    alone, in_mixes = np.split(np.array(spread(steps, "Testing the defenders", progress)), [len(pure)])

    def table(column: int) -> Table:
        return {name: dict(zip(attacks, alone[:, i, column].tolist(), strict=True)) for i, name in enumerate(defenders)}

    mean, deviation = in_mixes.mean(axis=0).tolist(), in_mixes[..., 0].std(axis=0).tolist()
    mixed_tests = {name: MixedTest(mean[i][0], deviation[i], mean[i][3:]) for i, name in enumerate(defenders)}
    return [table(column) for column in range(3)], mixed_tests


def _defend(
    ledger: Ledger, fakes: ReviewGraph, detectors: Sequence[str], defenders: Mapping[str, Floats], held_before: Flags
) -> list[list[float]]:
    """A row for each defender: the effect, the share of fakes caught, the stars, then the effect at `RECALLS`."""
    whole = Simulation.run(ledger, fakes, detectors)
    after_holds, rows = whole.after_holds(held_before), []
    for name, weights in defenders.items():
        survives, change = (after_holds if name in HOLDING else whole).screen(weights)
        caught = (len(fakes) - np.count_nonzero(survives)) / max(1, len(fakes))
        rows.append([change.effect.sum(), caught, change.stars.mean(), *whole.effect_by_recall(weights, RECALLS)])
    return rows
