"""Fitting a network with one hidden layer, in the form that ome.recall.network reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float32]
_BATCH, _STEPS, _RATE, _DECAY = 256, 4000, 0.006, 3e-4


class Adam:
    def __init__(self, *weights: Table) -> None:
        self.weights, self.steps = weights, 0
        self.moments = [(np.zeros_like(each), np.zeros_like(each)) for each in weights]

    def step(self, rate: float, *gradients: Table) -> None:
        self.steps += 1
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for each, (mean, square), slope in zip(self.weights, self.moments, gradients, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            each -= rate * mean / (np.sqrt(square) + 1e-8)


def fit_network(names: Sequence[str], table: Table, labels: Table, units: int) -> dict[str, Any]:
    chance = np.random.default_rng(0)
    mean, spread = table.mean(axis=0, dtype=float), table.std(axis=0, dtype=float) + 1e-6
    inputs = ((table - mean) / spread).astype(np.float32)
    incoming = chance.normal(0, len(names) ** -0.5, (len(names), units)).astype(np.float32)
    outgoing = chance.normal(0, 0.1, units).astype(np.float32)
    biases, bias = np.zeros(units, np.float32), np.full(1, -3, np.float32)
    adam = Adam(incoming, biases, outgoing, bias)
    # Most rows are plainly wrong cards. Drawing fewer of them, each weighing more, fits sooner.
    draws = _telling(inputs, labels)
    batches = chance.choice(len(labels), (_STEPS, _BATCH), p=draws / draws.sum())
    weights = (draws.mean() / draws / labels.mean() / 20 / _BATCH).astype(np.float32)
    for step, rows in enumerate(batches):
        batch = inputs[rows]
        hidden = np.maximum(batch @ incoming + biases, 0)
        error = (sigmoid(hidden @ outgoing + bias) - labels[rows]) * weights[rows]
        back = np.outer(error, outgoing) * (hidden > 0)
        slopes = batch.T @ back + _DECAY * incoming, back.sum(axis=0)
        last = error @ hidden + _DECAY * outgoing, error.sum(keepdims=True)
        adam.step(_RATE * (1 - step / _STEPS), *slopes, *last)
    scaled = incoming / spread[:, None]
    layer = np.column_stack([outgoing, biases - mean @ scaled, scaled.T]).round(4)
    low, high = (ends.astype(float).round(4).tolist() for ends in (table.min(0), table.max(0)))
    return {
        "inputs": list(zip(names, low, high, strict=True)),
        "bias": round(float(bias[0]), 4),
        "units": layer[abs(outgoing) > 0.01].tolist(),
    }


def log_odds(network: dict[str, Any], table: Table) -> Table:
    """As `ome.recall.network` works them out, for many rows at once."""
    _, low, high = zip(*network["inputs"], strict=True)
    units = np.array(network["units"])
    hidden = np.maximum(table.clip(low, high) @ units[:, 2:].T + units[:, 1], 0)
    return hidden @ units[:, 0] + network["bias"]


def sigmoid(values: Table) -> Table:
    return 1 / (1 + np.exp(-values.clip(-30, 30)))


def _telling(inputs: Table, labels: Table) -> NDArray[np.float64]:
    """How often to draw each row: more, the more it looks like a right card."""
    likeness = inputs @ inputs[labels > 0].mean(axis=0)
    return np.where((labels > 0) | (likeness > np.quantile(likeness, 0.8)), 1.0, 0.1)
