"""Importing cards. A second run adds nothing, and an edited export comes back as revisions."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ome.cards.files import Problem
from ome.cards.markdown import card_id
from ome.cards.typed import TypedCard
from ome.errors import OmeError
from ome.memory.change import Change, changing
from ome.memory.core import Memory
from ome.memory.editing import IN_USE, as_revision, supersede
from ome.memory.sources import Found
from ome.recall.index import Entry


@dataclass
class Imported:
    """Card ids, by what became of them."""

    added: list[str] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def import_cards(memory: Memory, source: Iterable[Found | Problem], activate: bool) -> Imported:
    result, seen = Imported(), set[str]()
    with memory.observer.progress("Reading cards"):
        items = list(source)
    with (
        changing(memory, "Import cards") as change,
        memory.observer.progress("Signing cards", len(items)) as advance,
    ):
        for item in items:
            advance(1)
            if isinstance(item, Problem):
                result.problems.append(item)
                continue
            try:
                _import_card(memory, change, item.typed, activate, result, seen)
            except OmeError as error:
                if error.code not in ("credential", "invalid"):
                    raise
                result.problems.append(Problem(item.path, item.line, str(error)))
    return result


def _import_card(
    memory: Memory,
    change: Change,
    typed: TypedCard,
    activate: bool,
    result: Imported,
    seen: set[str],
) -> None:
    original = memory.index.by_id(typed.revises)
    # Two files made from one export are a revision and a copy, and the copy is a card of its own.
    if original and (original.status not in (*IN_USE, "archived") or original.id in seen):
        original = None
    card = as_revision(original.card, typed.card) if original else typed.card
    new_id = card_id(card)
    if new_id in seen:
        result.unchanged.append(new_id)
        return
    status = typed.status or (original.status if original else "draft")
    status = "active" if activate and status == "draft" else status
    known = memory.index.by_id(new_id)
    reverts = original and known and original.latest and not known.latest
    if known and known.status != "untrusted" and not reverts:
        moved = _move_forward(change, known, status)
        (result.revised if moved else result.unchanged).append(new_id)
    elif original:
        change.put(card)
        if status == "archived":
            _say(change, original.thread, new_id, status)
        else:
            supersede(
                memory, change, original, "activate" if status == "active" else "draft", new_id
            )
        result.revised.append(new_id)
    else:
        change.put(card)
        _say(change, thread := change.new_thread(), new_id, status)
        if typed.pinned:
            change.continue_thread(thread, "pin", new_id)
        result.added.append(new_id)
    seen.update([new_id, typed.revises] if original else [new_id])


def _move_forward(change: Change, known: Entry, status: str) -> bool:
    """An old export must not bring back what the user has archived since."""
    if (known.status, status) == ("draft", "active"):
        change.continue_thread(known.thread, "activate", known.id)
    elif known.status in IN_USE and status == "archived":
        reason = "rejected" if known.status == "draft" else "outdated"
        change.continue_thread(known.thread, "archive", known.id, reason=reason)
    else:
        return False
    return True


def _say(change: Change, thread: str, new_id: str, status: str) -> None:
    change.continue_thread(thread, "activate" if status == "active" else "draft", new_id)
    if status == "archived":
        change.continue_thread(thread, "archive", new_id, reason="outdated")
