"""Recall for a prompt. The hook, `ome recall` and `ome eval` all come through here."""

import os
import re
from typing import TYPE_CHECKING

from ome.memory.core import Memory
from ome.recall.ranking import Scored, rank
from ome.recall.scope import Place
from ome.recall.selection import Selection, select
from ome.recall.words import Prompt

if TYPE_CHECKING:
    from ome.recall.meaning import PromptMeaning

_MAX_MENTIONS = 40


def recall(memory: Memory, text: str) -> Selection:
    prompt = Prompt(text)
    return select(prompt, score_cards(memory, prompt), memory.settings)


def score_cards(memory: Memory, prompt: Prompt) -> list[Scored]:
    if not prompt.terms or not memory.index.recallable_count():
        return []
    place, meaning = place_of(memory, prompt), meaning_of(memory, prompt)
    return rank(memory.index, prompt, meaning, place)


def meaning_of(memory: Memory, prompt: Prompt) -> "PromptMeaning | None":
    if not (memory.complete_vectors() and memory.encoder):
        return None
    from ome.recall.meaning import PromptMeaning

    return PromptMeaning(memory.encoder, prompt)


def place_of(memory: Memory, prompt: Prompt) -> Place:
    """The working folder, and the files that the prompt names."""
    place = memory.place
    words = re.findall(r"[\w./\[\]-]{1,300}", prompt.text, re.ASCII)
    named = [word for each in words if {"/", "."} & set(word := each.rstrip("."))][:_MAX_MENTIONS]
    return place.touching(
        (place.relative(word) or "") if os.path.isabs(word) else word for word in named
    )
