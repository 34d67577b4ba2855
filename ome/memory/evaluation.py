"""Scoring recall on labelled prompts, in a temporary library and with the hook's own code."""

import difflib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from ome.cards.typed import read_json_object
from ome.errors import FormatError, OmeError
from ome.importers.text import numbered_lines, read_lines, read_text
from ome.library.home import Home
from ome.library.observer import Observer
from ome.library.settings import Settings
from ome.memory.core import Memory, open_memory
from ome.memory.importing import import_cards
from ome.memory.recalling import Question
from ome.memory.sources import read_cards
from ome.recall.model import model_folder

SCORES = ("f1", "precision", "recall", "silence")


class Case(NamedTuple):
    id: str | int
    prompt: str
    expected: list[str]
    allowed: list[str]  # neither right nor wrong


def evaluate(
    cards: str, prompts: str, home: Home, settings: Settings, observer: Observer
) -> dict[str, Any]:
    cases, answers = read_cases(prompts), []
    with temporary_library(cards, home, settings, observer) as memory:
        keys = {entry.card.key for entry in memory.index.entries()}
        if absent := sorted({key for case in cases for key in case.expected} - keys):
            message = (
                f"{prompts} expects {absent[0]!r}, which is not in {cards}; it counts as missed"
            )
            observer.warn(OmeError("not_found", message))
        semantic = memory.complete_vectors()
        with observer.progress("Recalling", len(cases)) as advance:
            for case in cases:
                chosen = Question(memory, case.prompt).answer().injected
                answers.append((case, [verdict.entry.card.key for verdict in chosen]))
                advance(1)
    results = [{"id": case.id, "cards": found} for case, found in answers]
    return {**tally(answers), "semantic": semantic, "results": results}


@contextmanager
def temporary_library(
    cards: str, home: Home, settings: Settings, observer: Observer | None = None
) -> Iterator[Memory]:
    """Holds only `cards`, and borrows the user's settings and model."""
    with (
        tempfile.TemporaryDirectory(prefix="ome-eval-") as scratch,
        open_memory(Home(os.path.join(scratch, "home")), os.getcwd(), observer) as memory,
    ):
        memory.settings = {**settings, "recall.model_dir": model_folder(home, settings)}
        if problems := import_cards(memory, read_cards(memory, cards), activate=True).problems:
            raise FormatError("\n".join(map(str, problems[:10])))
        yield memory


def tally(answers: Sequence[tuple[Case, Sequence[str]]]) -> dict[str, float]:
    """Micro-averaged. Silence: the share of prompts needing no card that got no wrong one."""
    right = sum(len({*found} & {*case.expected}) for case, found in answers)
    wrong = [len({*found} - {*case.expected, *case.allowed}) for case, found in answers]
    quiet = [not n for n, (case, _) in zip(wrong, answers, strict=True) if not case.expected]
    precision = _share(right, right + sum(wrong))
    found_share = _share(right, sum(len({*case.expected}) for case, _ in answers))
    f1 = 2 * precision * found_share / ((precision + found_share) or 1)
    values = f1, precision, found_share, _share(sum(quiet), len(quiet))
    return {name: round(value, 4) for name, value in zip(SCORES, values, strict=True)}


def regressions(report: Mapping[str, Any], baseline_path: str) -> list[str]:
    with _naming(baseline_path):
        text = read_text(baseline_path)
    try:
        baseline = json.loads(text)
        before = {name: float(baseline[name]) for name in SCORES}
    except (ValueError, KeyError, TypeError):
        raise FormatError(
            f"{baseline_path} is no report; make one with `ome eval --json`"
        ) from None
    fallen = [name for name in SCORES if report[name] < before[name]]
    return [f"{name} fell from {before[name]:.3f} to {report[name]:.3f}" for name in fallen]


def read_cases(path: str) -> list[Case]:
    with _naming(path):
        lines = numbered_lines(read_lines(path))
    if not lines:
        raise FormatError(f"{path} holds no prompts; write one JSON object on each line")
    cases = []
    for number, line in lines:
        with _naming(path, number):
            cases.append(_case(read_json_object(line), number))
    return cases


def _case(typed: Mapping[str, Any], number: int) -> Case:
    fields = {name.strip().lower(): value for name, value in typed.items()}
    if not isinstance(prompt := fields.get("prompt"), str):
        raise FormatError('no prompt; write {"prompt": "…", "expected": ["key"]}')
    if "expected" not in fields and difflib.get_close_matches("expected", fields, 1, 0.7):
        raise FormatError("a field looks like a misspelt 'expected'; correct it")
    expected, allowed = (_keys(name, fields.get(name)) for name in ("expected", "allowed"))
    return Case(fields.get("id", number), prompt, expected, allowed)


def _keys(name: str, value: object) -> list[str]:
    keys = value if isinstance(value, list) else [value] if value else []
    if not all(isinstance(key, str) for key in keys):
        raise FormatError(f"{name} must be a list of card keys")
    return [str(key).strip() for key in keys]


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


@contextmanager
def _naming(path: str, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except FormatError as error:
        raise FormatError(f"{path}:{line or error.line}: {error}") from None
