"""Fitting a network to trials, and scoring what it would inject."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from ome.library.settings import DEFAULTS
from ome.memory.evaluation import Case
from ome.recall.block import LESSONS, Block
from ome.recall.ranking import Scored, excess, score
from ome.recall.selection import select
from ome.recall.words import Prompt
from training.ranker.perceptron import Table, fit_network, log_odds
from training.ranker.trials import MERGED, Trial

Network = dict[str, Any]
_UNITS = 24
# A prompt is labelled only against its own set. Of 40 cards that others brought it, 25 fitted.
_TRULY_WRONG = 15 / 40


def fit(trials: Sequence[Trial]) -> Network:
    names = list(next(row for trial in trials for row in trial.rows))
    usual = [trial for trial in trials if trial.library != MERGED]
    network = fit_network(names, *_labelled(usual, names), _UNITS)
    merged = [trial for trial in trials if trial.library == MERGED]
    table, labels = _labelled(merged, names)
    odds, signs = log_odds(network, table), 1 - 2 * labels
    weights = np.where(labels, 1, _TRULY_WRONG)
    handicap = minimize_scalar(lambda less: weights @ np.logaddexp(0, signs * (odds - less))).x
    return network | {"allowance": round(float(handicap) / excess(merged[0].size), 3)}


def injected(network: Network, trial: Trial) -> tuple[Case, list[str]]:
    handicap = network["allowance"] * excess(trial.size)
    pairs = zip(trial.entries, trial.rows, strict=True)
    scored = [Scored(entry, score(network, row, handicap), row) for entry, row in pairs]
    scored.sort(key=lambda each: -each.score)
    block = Block(LESSONS, DEFAULTS["recall.budget"])
    chosen = select(Prompt(trial.case.prompt), scored, block, DEFAULTS).injected
    return trial.case, [verdict.entry.card.key for verdict in chosen]


def _labelled(trials: Sequence[Trial], names: Sequence[str]) -> tuple[Table, Table]:
    rows = [
        [*map(row.__getitem__, names), entry.card.key in trial.case.expected]
        for trial in trials
        for entry, row in zip(trial.entries, trial.rows, strict=True)
        if entry.card.key not in trial.case.allowed
    ]
    table = np.array(rows, np.float32)
    return table[:, :-1], table[:, -1]
