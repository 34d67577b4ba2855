"""The routing policy against invented projects. It shows that it learns, not that it helps."""

import random
import statistics
from collections.abc import Callable, Sequence

from ome.reflex.budget import Budget
from ome.reflex.routes import STRATEGIES, Trial, rank_routes, utility

POLICIES = ("random", "priors", "learned", "oracle")
_KINDS = ("debug", "build", "refactor", "investigate", "think")
_REMEMBERED = 10  # as many similar tasks as real advice rests on
Truth = dict[str, tuple[float, Budget]]  # each strategy's real chance and cost


def simulate(
    episodes: int, seeds: int, advance: Callable[[int], None]
) -> dict[str, dict[str, float]]:
    """For each policy, its means over all tasks."""
    results: dict[str, list[tuple[float, ...]]] = {policy: [] for policy in POLICIES}
    for seed in range(seeds):
        chance = random.Random(seed)
        project = {kind: _invent(kind, chance) for kind in _KINDS}
        for policy in POLICIES:
            results[policy] += _run(policy, project, episodes, random.Random(seed))
        advance(1)
    names = ("success", "calls", "minutes", "regret")
    return {
        policy: {
            name: round(statistics.fmean(row[at] for row in rows), 3)
            for at, name in enumerate(names)
        }
        for policy, rows in results.items()
    }


def _invent(kind: str, chance: random.Random) -> Truth:
    """What suits a project is drawn without regard to the priors."""
    truth = {}
    for route in rank_routes(kind, [], Budget()):
        scale = chance.uniform(0.6, 1.5)
        cost = Budget(*(amount * scale for amount in STRATEGIES[route.strategy].cost))
        truth[route.strategy] = chance.uniform(0.4, 0.95), cost
    return truth


def _run(
    policy: str, project: dict[str, Truth], episodes: int, chance: random.Random
) -> list[tuple[float, ...]]:
    past: dict[str, list[Trial]] = {kind: [] for kind in project}
    rows: list[tuple[float, ...]] = []
    for _ in range(episodes):
        kind, luck, pick = chance.choice(_KINDS), chance.random(), chance.random()
        worth = {name: utility(*real, 0) for name, real in project[kind].items()}
        strategy = _choose(policy, kind, past[kind][-_REMEMBERED:], worth, pick)
        success, cost = project[kind][strategy]
        past[kind].append(Trial(strategy, luck < success, cost, False))
        rows.append(
            (luck < success, cost.calls, cost.minutes, max(worth.values()) - worth[strategy])
        )
    return rows


def _choose(
    policy: str, kind: str, past: Sequence[Trial], worth: dict[str, float], pick: float
) -> str:
    if policy == "oracle":
        return max(worth, key=worth.__getitem__)
    if policy == "random":
        return list(worth)[int(pick * len(worth))]
    return rank_routes(kind, past if policy == "learned" else [], Budget())[0].strategy
