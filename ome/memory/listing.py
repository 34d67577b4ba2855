"""Listing and counting cards. It needs only the index, and so starts quickly."""

from ome.memory.core import Memory
from ome.recall.index import LIBRARY_SOURCE, TEAM_SOURCE, Entry, pinned_then_newest


def list_cards(memory: Memory, source: str, status: str, kind: str | None) -> list[Entry]:
    if source == LIBRARY_SOURCE:
        entries = pinned_then_newest(memory.index.entries("? IN (status, 'all')", status))
    elif source == TEAM_SOURCE:
        from ome.memory.team_review import team_index

        entries = sorted(team_index(memory).entries(), key=lambda e: (not e.latest, e.card.key))
    else:
        from ome.memory.pooled import as_decided, pool_index

        entries = as_decided(memory, pool_index(memory, source).offered())
    wanted = [e for e in entries if status in (e.status, "all") and kind in (None, e.card.kind)]
    return [entry for entry in wanted if entry.status != "erased"]


def count_by_status(memory: Memory) -> dict[str, int]:
    counts = dict(memory.index.rows("SELECT status, count(*) FROM cards GROUP BY status"))
    return {"active": 0, "draft": 0, "archived": 0} | counts
