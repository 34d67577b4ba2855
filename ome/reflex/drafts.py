"""Turning what worked repeatedly into draft cards."""

from collections.abc import Sequence

from ome.cards.schema import build_card
from ome.learn.drafting import Lesson, already_known, save_lessons
from ome.memory.core import Memory
from ome.reflex.masking import MASK
from ome.reflex.outcomes import Fix
from ome.reflex.procedures import Procedure


def draft_fix(memory: Memory, fix: Fix) -> str:
    """Returns a line for the user, or nothing if the library has heard it before."""
    error = f" with “{fix.error}”" if fix.error.strip(MASK) else ""
    phrases = [phrase.strip(" :") for phrase in fix.error.split(MASK)]
    return _draft(
        memory,
        "lesson",
        f"When `{fix.outline}` fails{error}: {fix.remedy}.",
        [f"{fix.outline} fails"],
        [phrase for phrase in phrases if " " in phrase][:2],
    )


def draft_procedure(memory: Memory, procedure: Procedure) -> str:
    rule = f"For a task like “{procedure.examples[0]}”: {', then '.join(procedure.steps)}."
    return _draft(memory, "pattern", rule, procedure.examples, [])


def _draft(
    memory: Memory, kind: str, rule: str, use_when: Sequence[str], triggers: Sequence[str]
) -> str:
    when = {"use_when": list(use_when), "triggers": list(triggers)}
    scope = {"projects": list(memory.place.projects[:1])}
    card = build_card({"kind": kind, "rule": rule, "scope": scope, **when})
    with memory.locked():
        memory.refresh()
        if already_known(memory, card):
            return ""
        save_lessons(memory, [Lesson(card, [], 1, in_own_words=False)])
    return "OME drafted a card from what has worked repeatedly; see `ome review`"
