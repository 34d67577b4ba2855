"""What every hook needs to know about observation."""

import os
from typing import TYPE_CHECKING

from ome.errors import OmeError
from ome.memory.core import Memory

if TYPE_CHECKING:
    from ome.reflex.budget import Budget
    from ome.reflex.records import History


def observed_history(memory: Memory) -> "History | None":
    """None unless the user has said `ome observe on` in this project."""
    projects = memory.place.projects
    if not (projects and os.path.exists(memory.home.journal) and memory.journal.observes(projects)):
        return None
    from ome.reflex.records import History

    return History(memory.journal, projects)


def user_budget(memory: Memory) -> "Budget":
    """A misspelt limit is reported, and the work is watched all the same."""
    from ome.reflex.budget import Budget

    try:
        return Budget.of_user()
    except OmeError as fault:
        memory.observer.warn(fault)
        return Budget()
