"""How a task ended, and what resolved its errors."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ome.recall.index import AMONG
from ome.reflex.loops import covers
from ome.reflex.records import CHECKS, FAILURE, LOOKS, SUCCESS, UNKNOWN, History, Step

_MOST_ACTIONS = 5  # past it, there is no telling which of them helped


class Fix(NamedTuple):
    cause: str
    error: str
    outline: str  # of the call that failed
    remedy: str


def outcome_of(steps: Sequence[Step]) -> str:
    """From the checks after the last edit. A passing lint says nothing of tests that failed."""
    edited = max((at for at, step in enumerate(steps) if step.edits), default=0)
    before, after = (
        [step for step in some if step.category in CHECKS and step.passed is not None]
        for some in (steps[:edited], steps[edited:])
    )
    if any(step.failed and not _passed_later(step, after[at:]) for at, step in enumerate(after)):
        return FAILURE
    passing = {step.category for step in after}
    left = [s for at, s in enumerate(before) if s.failed and not _passed_later(s, before[at:])]
    # Tests that pass have been built.
    unanswered = (
        {step.category for step in left} - passing - ({"build"} if "test" in passing else set())
    )
    return SUCCESS if after and not unanswered else UNKNOWN


def fixes_shown_by(steps: Sequence[Step]) -> Iterator[Fix]:
    """What cleared each error on the way to the last step, if that passes where others failed."""
    last = steps[-1]
    if not last.passed or last.category in (*LOOKS, "edit"):
        return
    runs = [len(steps) - 1]
    for at in range(len(steps) - 2, -1, -1):
        if covers(last, steps[at]):
            if not steps[at].failed:
                break
            runs.insert(0, at)
    for at, following in pairwise(runs):
        failed = steps[at]
        if all(steps[later].cause != failed.cause for later in runs if later > at) and (
            remedy := _remedy(failed, steps[at + 1 : following], steps[following])
        ):
            yield Fix(failed.cause, failed.error, failed.outline, remedy)


def known_fix(history: History, cause: str) -> tuple[str, int] | None:
    """The remedy that worked most often, and in how many tasks."""
    rows = history.journal.rows(
        "SELECT remedy, count(*) FROM fixes JOIN tasks ON number = task"
        f" WHERE cause = ? AND +project {AMONG} GROUP BY remedy ORDER BY 2 DESC, max(task) DESC",
        cause,
        history.here,
    )
    return rows[0] if rows else None


def _passed_later(failed: Step, later: Sequence[Step]) -> bool:
    return any(step.passed and covers(step, failed) for step in later)


def _remedy(failed: Step, between: Sequence[Step], rerun: Step) -> str:
    own = f"`{rerun.outline}`"
    actions = [action for step in between for action in step.actions.splitlines()]
    actions += [action for action in rerun.actions.splitlines() if own not in action]
    actions = list(dict.fromkeys(actions))
    added = [o for o in rerun.options.splitlines() if o not in failed.options.splitlines()]
    if actions:  # then a new flag is more likely a change of verbosity than the cure
        added = [o for o in added if not o.startswith("-") and not any(o in a for a in actions)]
    if added:
        last = f"run {own} with {' and '.join(added)}"
    elif rerun.outline != failed.outline:
        last = f"run {own} in place of `{failed.outline}`"
    else:
        last = f"run {own} again" if actions else ""
    return ", then ".join([*actions, last]) if len(actions) <= _MOST_ACTIONS else ""
