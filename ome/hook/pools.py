"""What the user, and never the model, hears from their pools."""

import time
from collections.abc import Sequence

from ome.hook.notices import unheard
from ome.library.clock import DAY
from ome.library.journal import Journal
from ome.memory.core import Memory
from ome.memory.pooled import takedown_notice, taken_down
from ome.recall.index import Entry

_SUGGESTIONS = "suggestions"
_LASTING_FAULTS = ("rewritten", "wrong_pool", "not_a_pool", "too_large", "damaged")


def suggest(journal: Journal, entries: Sequence[Entry]) -> str:
    """The line holds no card's text, which no one has vouched for."""
    journal.suggest([entry.id for entry in entries])
    told = journal.last_told(_SUGGESTIONS)
    if abs(time.time() - told) < DAY or not journal.suggested(since=told):
        return ""
    journal.mark_told(_SUGGESTIONS)
    return f"OME found a card in pool {entries[0].source} that may fit; read it with `ome review`"


def news(memory: Memory, journal: Journal) -> list[str]:
    """What a background sync found. Each thing is told once."""
    lines = []
    for pool in memory.pools:
        lines += [takedown_notice(pool, entry) for entry in taken_down(memory, pool)]
        if pool.fact("fault code") in _LASTING_FAULTS:
            lines.append(f"pool {pool.source} no longer syncs; run `ome sync` to see why")
    return unheard(journal, {line: line for line in lines})
