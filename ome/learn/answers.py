"""Checking a language model's answer. It has read text that anyone may have written."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ome.cards.card import Card
from ome.cards.markdown import write_card
from ome.cards.schema import build_card, derive_key
from ome.errors import FormatError, OmeError
from ome.learn.evidence import Said
from ome.privacy import homes
from ome.privacy.refusal import refuse_credentials
from ome.privacy.rules import find, replace
from ome.privacy.suspicion import suspicions

_MOST_CARDS, _MOST_ITEMS, _LONGEST = 12, 6, 1000
_LISTS = ("use_when", "ignore_when", "triggers", "examples")


class Distilled(NamedTuple):
    card: Card  # as yet without a scope
    turns: list[Said]
    everywhere: bool
    quote: str  # empty unless the user really typed these sentences


def read_answer(answer: str, turns: Sequence[Said], shown: Sequence[str]) -> list[Distilled]:
    """`shown` is all that the model saw of each turn. A card that fails a check is dropped."""
    try:
        cards = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]["cards"][:_MOST_CARDS]
    except (ValueError, RecursionError, KeyError, TypeError):
        raise OmeError(
            "no_model",
            "the model's answer was not the JSON asked for; try another learn.model",
        ) from None
    found = []
    for fields in cards:
        try:
            found.append(_distilled(fields, turns, shown))
        except (OmeError, KeyError, TypeError, AttributeError):
            continue
    return found


def _distilled(fields: Mapping[str, Any], turns: Sequence[Said], shown: Sequence[str]) -> Distilled:
    numbers = sorted({n - 1 for n in fields["turns"] if type(n) is int and 0 < n <= len(turns)})
    if not numbers:
        raise FormatError("it cites no turn")
    cited, seen = [turns[n] for n in numbers], " ".join(shown[n] for n in numbers).lower()
    guard = fields.get("guard") or {}
    # Only these fields, so that it cannot make a card binding, blocking or wider than its evidence.
    card = build_card(
        {
            "key": derive_key(_text(fields.get("key") or fields["rule"])),
            "kind": "preference" if fields.get("kind") == "preference" else "lesson",
            "title": _text(fields.get("title") or ""),
            "rule": _text(fields["rule"]),
            **{name: _texts(fields.get(name)) for name in _LISTS},
            "guard": {
                "commands": [c for c in _texts(guard.get("commands")) if _is_named(c, seen)],
                "paths": [path for path in _texts(guard.get("paths")) if re.search(r"\w", path)],
            },
        }
    )
    write_card(card)
    refuse_credentials(card)
    allowed = {flag.kind for said in cited for flag in suspicions(build_card({"rule": said.text}))}
    if any(flag.kind not in allowed for flag in suspicions(card)):
        raise FormatError("it says something suspicious that the user did not")
    quote = str(fields.get("quote") or "").strip()
    is_real = any(_is_whole_sentences(quote, said.text) for said in cited)
    return Distilled(card, cited, fields.get("scope") == "global", quote if is_real else "")


def _text(value: object) -> str:
    if not isinstance(value, str) or len(value) > _LONGEST:
        raise FormatError("a field is not short text")
    return without_homes(value)


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value] if value else []
    return [_text(item) for item in items[:_MOST_ITEMS]]


def _is_named(command: str, seen: str) -> bool:
    program = next(iter(command.lower().split()), "*")
    return set("*?[").isdisjoint(program) and program in seen


def _is_whole_sentences(quote: str, text: str) -> bool:
    """Part of a sentence can say its opposite, as "use pip" does in "never use pip"."""
    before, after = (
        r"(?:\A|[.!?]\s+|[。！？\n])",
        r"(?:(?<=[.!?。！？])(?!\w)|(?<=[。！？])|[.!?](?!\w)|[。！？\n]|\Z)",
    )
    return bool(quote and re.search(before + re.escape(quote) + after, text))


def without_homes(text: str) -> str:
    home = os.path.expanduser("~")
    text = re.sub(rf"{re.escape(home)}(?![\w-])", "~", text) if len(home) > 1 else text
    return replace(text, find(homes.RULES, text), "<{}>".format)
