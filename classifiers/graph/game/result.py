"""What a game found."""

from dataclasses import asdict, dataclass
from typing import Any, TypeAlias

from chaffwall.classifiers.graph.game.minimax import Round
from chaffwall.classifiers.graph.game.reinforcement import Episode
from chaffwall.classifiers.graph.game.rules import Rules

Table: TypeAlias = dict[str, dict[str, float | None]]
"""By defender, then attack. `None` for a detector that cannot run on the graph."""


@dataclass(frozen=True, slots=True)
class AttackSize:
    reviews: int  # in the graph, before the attack
    targets: int
    fakes: int
    controlled_accounts: int
    screened: int


@dataclass(frozen=True, slots=True)
class MixedTest:
    """One defender against attacks drawn by lot for each target."""

    mean: float
    deviation: float
    effect_by_recall: list[float]  # at evenly spaced recalls from 0 to 1


@dataclass(frozen=True)
class GameResult:
    """`effect`, `caught`, `stars` and `mixed` are measured on accounts that training never saw."""

    rules: Rules
    seed: int
    size: AttackSize
    effect: Table
    caught: Table  # the share of the fakes
    stars: Table  # how far the surviving fakes move a target's rating, on average
    mixed: dict[str, MixedTest]
    rounds: list[Round]  # the search behind `nash`
    episodes: list[Episode]  # the training behind `paper`

    @property
    def weights(self) -> dict[str, float]:
        """The weights of `nash`. They sum to 1."""
        return self.rounds[-1].weights

    @property
    def attack_mix(self) -> dict[str, float]:
        """How an attacker who knows the weights divides the targets among the attacks."""
        return self.rounds[-1].attack_mix

    def worst_case(self, defender: str, attacks: tuple[str, ...] | None = None) -> float | None:
        row = self.effect[defender]
        return max((row[name] or 0.0 for name in attacks or row if row.get(name) is not None), default=None)

    def to_json(self) -> dict[str, Any]:
        paper = {"weights": self.episodes[-1].weights, "attack_mix": self.episodes[-1].attack_mix}
        rules = asdict(self.rules) | {"without": list(self.rules.without)}
        head = {"effect": self.effect, "weights": self.weights, "attack_mix": self.attack_mix, "paper": paper}
        return head | asdict(self) | {"rules": rules}
