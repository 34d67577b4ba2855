"""The labelled sets that recall is fitted on."""

import json
from pathlib import Path
from typing import NamedTuple

from ome.cards.card import Card
from ome.cards.schema import build_card
from ome.memory.evaluation import Case, read_cases

FOLDER = Path(__file__).parents[1] / "recall"
TESTS = ("test", "held-out")  # never read here


class LabelledSet(NamedTuple):
    name: str
    cards: list[Card]
    cases: list[Case]


def training_sets() -> list[LabelledSet]:
    return [_read(folder) for folder in sorted(FOLDER.iterdir()) if folder.name not in TESTS]


def _read(folder: Path) -> LabelledSet:
    """Keys get the set's name, so that sets can share a library."""

    def own(keys: list[str]) -> list[str]:
        return [f"{folder.name}-{key}" for key in keys]

    lines = (folder / "cards.jsonl").read_text("utf-8").splitlines()
    cards = [build_card(json.loads(line)) for line in lines]
    cases = read_cases(str(folder / "prompts.jsonl"))
    return LabelledSet(
        folder.name,
        [card._replace(key=own([card.key])[0]) for card in cards],
        [c._replace(expected=own(c.expected), allowed=own(c.allowed)) for c in cases],
    )
