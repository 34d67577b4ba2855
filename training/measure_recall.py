"""Print recall's figures on the test sets, by the code of `ome eval` with default settings.

    uv run python -m training.measure_recall

Needs the model, so run `ome init --no-hosts` first.
"""

import json
import random
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

from ome.library.config import load_settings
from ome.library.home import Home
from ome.library.settings import DEFAULTS, Settings
from ome.memory.evaluation import Case, read_cases, tally, temporary_library
from ome.memory.recalling import Question
from training.ranker.sets import FOLDER, TESTS, training_sets

SMALL = 5
Cards = list[dict[str, Any]]
Exam = tuple[Cards, list[Case]]


def whole(name: str) -> Exam:
    lines = (FOLDER / name / "cards.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines)), read_cases(str(FOLDER / name / "prompts.jsonl"))


def dealt(cards: Cards, cases: list[Case]) -> Iterator[Exam]:
    """A prompt goes to the library of its first card, or to any if it needs none."""
    cards = random.Random(0).sample(cards, len(cards))
    hands = [cards[start : start + SMALL] for start in range(0, len(cards), SMALL)]
    needless = [case for case in cases if not case.expected]
    for at, hand in enumerate(hands):
        keys = {card["key"] for card in hand}
        its_own = [case for case in cases if keys.intersection(case.expected[:1])]
        asked = [c._replace(expected=[key for key in c.expected if key in keys]) for c in its_own]
        yield hand, asked + needless[at :: len(hands)]


def among_training_cards(cards: Cards, cases: list[Case]) -> Exam:
    return cards + [card.fields() for each in training_sets() for card in each.cards], cases


def among_noise(cards: Cards, cases: list[Case]) -> Exam:
    """Each added card is ten random words from Python's reference, so many match by chance."""
    words = sorted(set(re.findall(r"\b[a-z]{5,}\b", " ".join(topics.values()))))
    chance = random.Random(0)
    rules = (" ".join(chance.sample(words, 10)) for _ in range(9900))
    return cards + [{"key": f"filler-{n}", "rule": rule} for n, rule in enumerate(rules)], cases


def scores(exams: Sequence[Exam], home: Home, settings: Settings) -> dict[str, float]:
    answers = []
    for cards, cases in exams:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "cards.jsonl")
            file.write_text("\n".join(map(json.dumps, cards)), "utf-8")
            with temporary_library(str(file), home, settings) as memory:
                if memory.complete_vectors() != settings["recall.semantic"]:
                    raise SystemExit("Run `ome init --no-hosts` first.")
                for case in cases:
                    chosen = Question(memory, case.prompt).answer().injected
                    answers.append((case, [verdict.entry.card.key for verdict in chosen]))
    return tally(answers)


def main() -> None:
    home = Home.locate()
    defaults = {**DEFAULTS, "recall.model_dir": load_settings(home)["recall.model_dir"]}
    rows = {name: [whole(name)] for name in TESTS} | {
        f"test, in libraries of {SMALL}": list(dealt(*whole("test"))),
        "held-out, among random words": [among_noise(*whole("held-out"))],
        "test, among the training cards": [among_training_cards(*whole("test"))],
    }
    for label, exams in rows.items():
        for matching, semantic in (("words and meaning", True), ("words alone", False)):
            found = scores(exams, home, defaults | {"recall.semantic": semantic})
            print(f"{label:<32}{matching:<18}", *(f"{k} {v:.3f} " for k, v in found.items()))


if __name__ == "__main__":
    main()
