"""Finding the one card that a REF means."""

import re
import unicodedata
from collections.abc import Sequence

from ome.errors import OmeError
from ome.memory.core import Memory
from ome.recall.index import Entry
from ome.recall.scope import EVERYWHERE, audiences

SOURCE = "library"
# Revisions share a key, so a command says which statuses it would rather have.
ACTIVE_FIRST = (("active",), ("draft",))
AWAITING_REVIEW = (("draft", "untrusted"), ("active",))


def resolve(memory: Memory, ref: str, prefer: Sequence[Sequence[str]] = ACTIVE_FIRST) -> Entry:
    ref = unicodedata.normalize("NFC", ref.strip().encode(errors="replace").decode())
    index = memory.index
    keyed = index.entries("key = ?", ref) or index.entries(
        "key = ?", ref.removeprefix(f"{SOURCE}:")
    )
    keyed = [entry for entry in keyed if entry.status != "erased"]
    found = _best_by_key(memory, keyed, prefer)
    if re.fullmatch(r"[0-9a-fA-F]{4,64}", ref):
        prefixed = index.entries("id BETWEEN ?1 AND ?1 || 'g' AND status != 'erased'", ref.lower())
        found += [entry for entry in prefixed if entry not in found]
    if len(found) == 1:
        return found[0]
    if found:
        raise OmeError("ambiguous", f"{ref!r} could be {_choices(found)}; give an id")
    if keyed:
        others = _choices([entry for entry in keyed if entry.latest] or keyed)
        raise OmeError("not_found", f"{ref!r} belongs to another project; give its id: {others}")
    raise OmeError("not_found", f"no card is {ref!r}; `ome list --status all` shows ids and keys")


def _best_by_key(
    memory: Memory, keyed: Sequence[Entry], prefer: Sequence[Sequence[str]]
) -> list[Entry]:
    here = set(memory.place.audiences()) - {EVERYWHERE}
    ours = [entry for entry in keyed if here & audiences(entry.card.scope)]
    shared = [entry for entry in keyed if EVERYWHERE in audiences(entry.card.scope)]
    for entries in (ours, shared):
        for statuses in prefer:
            if found := [entry for entry in entries if entry.status in statuses]:
                return found
    for entries in (ours, shared):
        if found := [entry for entry in entries if entry.latest] or entries[-1:]:
            return found
    return []


def _choices(entries: Sequence[Entry]) -> str:
    return " or ".join(f"{entry.id[:12]} ({entry.status})" for entry in entries[:5])
