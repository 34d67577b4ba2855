"""The small fitted network that turns a card's features into the chance that it applies."""

import json
import math
import os
from collections.abc import Mapping
from functools import cache
from operator import mul
from typing import Any

FITTED = os.path.join(os.path.dirname(__file__), "fitted")
Features = dict[str, float]


@cache
def fitted(name: str) -> Any:
    """A network written by training/fit_recall.py."""
    with open(os.path.join(FITTED, f"{name}.json"), "rb") as file:
        return json.load(file)


def probability(network: Mapping[str, Any], features: Features, handicap: float = 0) -> float:
    """`handicap` is taken off the log-odds."""
    # Held to the range seen in fitting, beyond which the network's answers mean nothing.
    inputs = [
        low if (value := features[name]) < low else high if value > high else float(value)
        for name, low, high in network["inputs"]
    ]
    logit: float = network["bias"] - handicap
    for outgoing, bias, *incoming in network["units"]:
        if (activity := sum(map(mul, incoming, inputs), bias)) > 0:
            logit += outgoing * activity
    return 1 / (1 + math.exp(-max(logit, -30)))
