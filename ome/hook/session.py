"""At the start and the end of a session."""

from ome.hook import upkeep
from ome.hook.notices import cards_notice, joined, warn_of_left_out
from ome.hosts.event import Event, Reply
from ome.memory.core import Memory
from ome.memory.feedback import not_wrong_here
from ome.recall.block import LESSONS, Block, binding_first
from ome.recall.index import Entry, pinned_then_newest
from ome.recall.scope import why_not_here


def at_start(memory: Memory, event: Event) -> Reply:
    always = [e for e in memory.index.always() if not why_not_here(e.card, memory.place)]
    always = binding_first(pinned_then_newest(not_wrong_here(memory, always)))
    block, journal = Block(LESSONS, memory.settings["recall.budget"]), memory.journal
    notices = upkeep.keep_up(memory) if event.kind == "start" else []
    with journal.transaction():
        carried = _still_needed(memory, event) if event.reason == "compact" else []
        if event.reason in ("compact", "clear"):
            journal.context_was_dropped(event.conversation)
        seen = journal.in_context(event.conversation)
        left_out = [entry for entry in always if entry.id not in seen and not block.add(entry)]
        journal.record(event.conversation, [entry.id for entry in block.entries], event.kind)
    # These are not recorded, so they come again with the next prompt that they fit.
    for entry in carried:
        if entry not in always:
            block.add(entry)
    warn_of_left_out(memory, left_out)
    notices.append(cards_notice(memory, "loaded", block.entries))
    return Reply(block.text(), notice=joined(notices))


def at_end(memory: Memory, event: Event) -> Reply:
    upkeep.distil_if_wanted(memory, event)
    return Reply()


def _still_needed(memory: Memory, event: Event) -> list[Entry]:
    """Compaction often strikes in mid-task, and no new prompt will bring that task's cards."""
    recalled = memory.journal.in_context(event.conversation, "prompt")
    latest = map(memory.index.by_id, recalled[: memory.settings["recall.max_cards"]])
    return not_wrong_here(memory, [entry for entry in latest if entry and entry.recallable])
