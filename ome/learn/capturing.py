"""Learning from a prompt as it is typed. Each function returns the one line for the user."""

from ome.errors import OmeError
from ome.learn.drafting import Lesson, already_known, save_lessons
from ome.learn.evidence import cite, record_prompt
from ome.learn.transcripts.turn import Turn
from ome.learn.wording import as_rule, card_from
from ome.memory import editing
from ome.memory.core import LONGEST_WAIT, Memory
from ome.privacy.credentials import find_credentials
from ome.privacy.inert import one_line


def remember(memory: Memory, words: str, turn: Turn, transcript: str) -> str:
    projects = memory.place.projects[:1]
    memory.patience = LONGEST_WAIT  # the user asked for this, so it is worth a wait
    try:
        card = card_from(words, projects, guarded=False)
        with memory.locked():
            memory.refresh()
            same = [e for e in editing.same_rule(memory, card) if e.status == "active"]
            entry = same[0] if same else editing.add(memory, editing.with_free_key(memory, card))
            guarded = entry.card._replace(guard=card_from(words, projects, guarded=True).guard)
            offer = None
            if guarded.guard and not same:
                offer = editing.revise(memory, entry, guarded, draft=True)
    except OmeError as error:
        return f"OME did not remember that: {error}"
    if not (said := record_prompt(memory.journal, transcript, turn, "".join(projects))) and same:
        return ""
    cite(memory.journal, entry.thread, filter(None, [said]))
    line = f"OME {'already has' if same else 'remembered'}: {one_line(entry.card.key)}"
    if offer:
        commands = one_line(", ".join(offer.card.guard["commands"]), 60)
        line += f". To also guard `{commands}`, run `ome approve {offer.short_id}`"
    return line


def draft_correction(memory: Memory, turn: Turn, transcript: str) -> str:
    if find_credentials(turn.text):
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
            return waits if known.status == "draft" else ""
        (entry,) = save_lessons(memory, [Lesson(card, [said], 1, in_own_words=True)])
    title = one_line(entry.card.title, 60)
    if entry.status == "active":
        return f"OME learned “{title}”; `ome forget {entry.short_id}` undoes that"
    return f"OME drafted “{title}”; `ome approve {entry.short_id}` or `ome review` puts it to use"
