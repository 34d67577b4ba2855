"""What the hook answers to each kind of event."""

from collections.abc import Sequence
from contextlib import closing

from ome.errors import OmeError
from ome.hosts.event import Event, Reply
from ome.library.database import DamagedError, DatabaseError
from ome.library.home import Home
from ome.library.journal import PAUSE, Journal
from ome.library.observer import Observer
from ome.memory.core import Memory, open_memory
from ome.memory.healing import healing
from ome.privacy.inert import one_line
from ome.recall.block import BLOCKED, LESSONS, PAUSED, REMINDED, Block, binding_first
from ome.recall.index import Entry, pinned_then_newest
from ome.recall.scope import why_not_here

_NAMED = 3  # cards in the user's line
# Strictest first: what the model is told, and what the user is.
_GUARDS = {
    "block": (BLOCKED, "blocked this call"),
    PAUSE: (PAUSED, "paused this call"),
    "remind": (REMINDED, "recalled"),
}


class _Collector(Observer):
    hurried = True

    def __init__(self, faults: list[Exception]) -> None:
        self.faults = faults

    def warn(self, fault: OmeError) -> None:
        self.faults.append(fault)


def respond(home: Home, event: Event, faults: list[Exception]) -> Reply:
    """Faults that do not prevent an answer are added to `faults`."""
    observer = _Collector(faults)
    answer = {"prompt": _at_prompt, "tool": _before_tool}.get(event.kind, _at_start)

    def attempt() -> Reply:
        with open_memory(home, event.project_folder, observer) as memory:
            if event.kind != "tool" and (problems := memory.index.problems()):
                message = f"skipped {problems[0]}; `ome verify` lists every such file"
                observer.warn(OmeError("unsound", message))
            if event.kind == "start":
                from ome.pool.refresh import refresh_if_due

                refresh_if_due(home, memory.settings["pool.refresh_hours"])
            return answer(memory, event)

    return healing(home, observer, attempt)


def _at_start(memory: Memory, event: Event) -> Reply:
    always = [
        entry for entry in memory.index.always() if not why_not_here(entry.card, memory.place)
    ]
    always = binding_first(pinned_then_newest(always))
    block, notices = Block(LESSONS, memory.settings["recall.budget"]), []
    with closing(Journal(memory.home)) as journal, journal.transaction():
        if memory.pools:
            from ome.hook.pools import news

            notices = news(memory, journal)
        carried = _still_needed(memory, journal, event) if event.reason == "compact" else []
        if event.reason in ("compact", "clear"):
            journal.context_was_dropped(event.conversation)
        seen = journal.in_context(event.conversation)
        left_out = [entry for entry in always if entry.id not in seen and not block.add(entry)]
        journal.record(event.conversation, [entry.id for entry in block.entries], event.kind)
    # These are not recorded, so they come again with the next prompt that they fit.
    for entry in carried:
        if entry not in always:
            block.add(entry)
    _warn_of_left_out(memory, left_out)
    notices.append(_notice(memory, "loaded", block.entries))
    return Reply(block.text(), notice="\n".join(filter(None, notices)))


def _still_needed(memory: Memory, journal: Journal, event: Event) -> list[Entry]:
    """Compaction often strikes in mid-task, and no new prompt will bring that task's cards."""
    latest = journal.in_context(event.conversation, "prompt")[: memory.settings["recall.max_cards"]]
    return [entry for entry in map(memory.index.by_id, latest) if entry and entry.recallable]


def _at_prompt(memory: Memory, event: Event) -> Reply:
    from ome.memory.recalling import Question

    question, keep_prompt = Question(memory, event.prompt), memory.settings["journal.store_prompts"]
    if not (question.has_answer() or keep_prompt):
        return Reply()
    # One transaction, so that a user hook and a project hook do not both inject a card.
    with closing(Journal(memory.home)) as journal, journal.transaction():
        answer = question.answer(journal.in_context(event.conversation))
        journal.record(event.conversation, [each.entry.id for each in answer.injected], event.kind)
        if keep_prompt:
            journal.record_prompt(event.conversation, question.prompt.text)
        notices = [
            _notice(memory, "recalled", answer.own.block.entries),
            _notice(memory, "recalled, unreviewed", answer.unreviewed.block.entries),
        ]
        if answer.suggested:
            from ome.hook.pools import suggest

            notices.append(suggest(journal, answer.suggested))
    _warn_of_left_out(memory, answer.own.too_long)
    return Reply(answer.text(), notice="\n".join(filter(None, notices)))


def _before_tool(memory: Memory, event: Event) -> Reply:
    from ome.recall.guards import guarding

    if not (event.script or event.files):
        return Reply()
    matched = guarding(memory.index, memory.place, event.folder, event.script, event.files)
    if not (matched and memory.settings["guards.enabled"]):
        return Reply()
    try:
        with closing(Journal(memory.home)) as journal, journal.transaction():
            paused = journal.in_context(event.conversation, PAUSE)
            seen = {PAUSE: paused, "remind": journal.in_context(event.conversation)}
            due = [e for e in matched if e.id not in seen.get(_action(e), ())]
            reply, told = _guard_reply(memory, due)
            for entry in told:  # one that waits for room is not recorded, so it stops the next try
                journal.record(event.conversation, [entry.id], _action(entry))
    except DamagedError:
        raise
    except DatabaseError as fault:
        # Without the journal a pause could never end, but a block needs no memory.
        memory.observer.warn(fault)
        reply, _ = _guard_reply(memory, [entry for entry in matched if _action(entry) == "block"])
    return reply


def _guard_reply(memory: Memory, due: Sequence[Entry]) -> tuple[Reply, list[Entry]]:
    """The reply, and the cards that it had room for."""
    if not due:
        return Reply(), []
    ordered = sorted(binding_first(due), key=lambda entry: list(_GUARDS).index(_action(entry)))
    preamble, verb = _GUARDS[strictest := _action(ordered[0])]
    block = Block(preamble, memory.settings["recall.budget"])
    told = [entry for entry in ordered if block.add(entry) or _add_title(block, entry)]
    _warn_of_left_out(memory, [entry for entry in told if not block.could_hold(entry.card)])
    said = {"context" if strictest == "remind" else "denial": block.text()}
    return Reply(**said, notice=_notice(memory, verb, told)), told


def _action(entry: Entry) -> str:
    return str(entry.card.guard["action"])


def _add_title(block: Block, entry: Entry) -> bool:
    """A guard still stops the call when its rule is too long to go with it."""
    title = one_line(entry.card.title, 60)
    brief = entry.card._replace(key="", title=title, rule=title, summary=title, ignore_when=[])
    return not block.could_hold(entry.card) and block.add(entry._replace(card=brief))


def _warn_of_left_out(memory: Memory, entries: Sequence[Entry]) -> None:
    if entries:
        advice = "shorten a rule with `ome edit`, or give it a summary"
        message = f"recall.budget has no room for {_keys(entries)}; {advice}"
        memory.observer.warn(OmeError("over_budget", message))


def _notice(memory: Memory, verb: str, entries: Sequence[Entry]) -> str:
    return f"OME {verb}: {_keys(entries)}" if entries and memory.settings["recall.notice"] else ""


def _keys(entries: Sequence[Entry]) -> str:
    keys = ", ".join(map(_name, entries[:_NAMED]))
    return keys + (f" and {len(entries) - _NAMED} more" if len(entries) > _NAMED else "")


def _name(entry: Entry) -> str:
    return f"{entry.source}:{entry.short_id}" if entry.is_pooled else one_line(entry.card.key, 40)
