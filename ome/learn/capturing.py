"""Learning from a prompt as it is typed. Each function returns the one line for the user."""

from ome.cards.card import Card
from ome.errors import OmeError
from ome.learn.drafting import Lesson, already_known, save_lessons, widened
from ome.learn.evidence import cite, mark, record_prompt, redact_typed
from ome.learn.transcripts.turn import Turn
from ome.learn.wording import as_rule, card_from
from ome.library.database import DatabaseError
from ome.memory import editing, feedback
from ome.memory.core import LONGEST_WAIT, Memory
from ome.privacy.inert import one_line
from ome.recall.index import Entry
from ome.recall.similar import similar_cards

_SHOWN = 120  # characters


def remember(memory: Memory, words: str, turn: Turn, transcript: str) -> str:
    projects = memory.place.projects[:1]
    memory.patience = LONGEST_WAIT  # the user asked for this, so it is worth a wait
    try:
        card = card_from(words, projects, guarded=True)
        with memory.locked():
            memory.refresh()
            same = [entry for entry in editing.same_rule(memory, card) if entry.status == "active"]
            entry, advice = (same[0], "") if same else _activate(memory, card)
    except (OmeError, OSError) as error:
        return f"OME did not remember that: {error}"
    try:
        feedback.take_back_wrong(memory, entry)
        if said := record_prompt(memory.journal, transcript, turn, "".join(projects)):
            cite(memory.journal, entry.thread, [said])
        elif same:  # a second hook has said so already
            return ""
    except DatabaseError as fault:  # the card is saved all the same
        memory.observer.warn(fault)
    return f"OME {'already has' if same else 'remembered'}: {one_line(entry.card.key)}{advice}"


def draft_correction(memory: Memory, turn: Turn, transcript: str) -> str:
    if redact_typed(turn.text) != turn.text:
        return ""
    projects = memory.place.projects[:1]
    card = card_from(as_rule(turn.text), projects, guarded=True)
    with memory.locked():
        memory.refresh()
        if not (said := record_prompt(memory.journal, transcript, turn, "".join(projects))):
            return ""
        if known := already_known(memory, card):
            cite(memory.journal, known.thread, [said])
            waits = f"OME has that as a draft; `ome approve {known.short_id}` puts it to use"
            line = waits if known.status == "draft" else ""
        else:
            lesson = widened(memory, Lesson(card, [said], 1, in_own_words=True))
            line = "".join(_drafted(entry) for entry, _ in save_lessons(memory, [lesson]))
        mark(memory.journal, "judged", [said])  # last, so that `ome learn` makes up for a failure
    return line


def _activate(memory: Memory, card: Card) -> tuple[Entry, str]:
    """The card without its guard, which was only a guess, and what else the user may want to do."""
    plain = card._replace(guard={})
    alike = similar_cards(memory.index, None, plain, memory.place)
    draft = already_known(memory, plain._replace(rule=as_rule(plain.rule)))
    if (
        draft
        and draft.status == "draft"
        and draft.card.scope == card.scope
        and not draft.card.private
    ):
        entry = editing.revise(memory, draft, plain._replace(key=draft.card.key))
    else:
        entry = editing.add(memory, editing.with_free_key(memory, plain))
    advice = ""
    if card.guard:
        offer = editing.revise(memory, entry, entry.card._replace(guard=card.guard), draft=True)
        commands = one_line(", ".join(card.guard["commands"]), 60)
        advice = f". To also guard `{commands}`, run `ome approve {offer.short_id}`"
    for other in [each.entry for each in alike if each.relation == "contradicts"][:1]:
        key = one_line(other.card.key, 40)
        advice += f". It may contradict {key}; `ome forget {other.short_id}` retires that"
    return entry, advice


def _drafted(entry: Entry) -> str:
    rule = one_line(entry.card.rule, _SHOWN)
    if entry.status == "active":
        return f"OME learned “{rule}”; `ome forget {entry.short_id}` undoes that"
    # What does not fit in the line should be read before it is approved.
    at_once = "" if rule.endswith("…") else f"`ome approve {entry.short_id}` or "
    return f"OME drafted “{rule}”; {at_once}`ome review` puts it to use"
