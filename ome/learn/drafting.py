"""Putting a learned card in the library, unless the library has heard it before."""

from collections.abc import Sequence
from typing import NamedTuple

from ome.cards.card import UNREVIEWED, Card
from ome.learn.evidence import Said, cite
from ome.memory import editing
from ome.memory.change import changing
from ome.memory.core import Memory
from ome.privacy.suspicion import suspicions
from ome.recall.index import Entry
from ome.recall.scope import EVERYWHERE, audiences
from ome.recall.similar import says_the_same
from ome.recall.terms import terms


class Lesson(NamedTuple):
    card: Card
    evidence: list[Said]
    projects: int  # how many it was said in
    in_own_words: bool
    revises: Entry | None = None


def already_known(memory: Memory, card: Card) -> Entry | None:
    """A card of any status that says this here, so a rejected lesson is not proposed again."""
    index, wanted = memory.index, audiences(card.scope)
    here = set(memory.place.audiences()) if wanted & set(memory.place.projects) else set()
    known = [
        entry
        for entry in index.by_numbers(index.matching(set(terms(card.rule)), 20))
        if audiences(entry.card.scope) & {EVERYWHERE, *wanted, *here}
        and entry.status != "untrusted"
        and says_the_same(card.rule, entry.card.rule)
    ]
    return min(known, key=lambda entry: entry.status != "active", default=None)


def may_activate(memory: Memory, lesson: Lesson) -> bool:
    wanted = memory.settings["learn.auto_activate"] and lesson.in_own_words
    replaces_active = lesson.revises and lesson.revises.status == "active"
    return wanted and not replaces_active and not suspicions(lesson.card)


def save_lessons(memory: Memory, lessons: Sequence[Lesson]) -> list[Entry]:
    """In one commit."""
    saved = []
    with changing(memory, "Learn") as change:
        keys = set[str]()
        for lesson in lessons:
            card, active = lesson.card, may_activate(memory, lesson)
            if not lesson.revises:
                card = editing.with_free_key(memory, card, keys)
            keys.add(card.key)
            new_id = change.put(card._replace(extra={UNREVIEWED: True}) if active else card)
            thread = lesson.revises.thread if lesson.revises else change.new_thread()
            change.continue_thread(thread, "activate" if active else "draft", new_id)
            saved.append((new_id, thread, lesson.evidence))
    with memory.journal.transaction():
        for _, thread, evidence in saved:
            cite(memory.journal, thread, evidence)
    return [editing.current(memory, new_id) for new_id, _, _ in saved]
