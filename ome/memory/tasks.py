"""Tasks: cards that are open while active. Which one a worktree is on is this machine's affair."""

import os
from typing import NamedTuple

from ome.library.checkouts import worktree_name
from ome.memory.core import Memory
from ome.recall.index import Entry
from ome.recall.scope import EVERYWHERE, audiences


class Board(NamedTuple):
    active: Entry | None
    backlog: list[Entry]  # oldest first
    elsewhere: set[str]  # the threads that other worktrees are on

    @property
    def open(self) -> list[Entry]:
        return [*filter(None, [self.active]), *self.backlog]


def board(memory: Memory) -> Board:
    here = set(memory.place.audiences()) - {EVERYWHERE} or {EVERYWHERE}
    tasks = memory.index.entries("kind = 'task' AND +status = 'active'")
    tasks = [entry for entry in tasks if here & audiences(entry.card.scope)]
    if not tasks:
        return Board(None, [], set())
    threads = dict(memory.journal.rows("SELECT worktree, thread FROM current_tasks"))
    # An imported board says which task was under way, and that goes to the main worktree.
    is_main = os.path.isdir(os.path.join(memory.place.root, ".git"))
    imported = (e.thread for e in tasks if is_main and e.card.extra.get("board") == "active")
    ours = threads.pop(_worktree(memory), None) or next(imported, "")
    active = next((entry for entry in tasks if entry.thread == ours), None)
    return Board(active, [entry for entry in tasks if entry != active], set(threads.values()))


def work_on(memory: Memory, task: Entry) -> None:
    memory.journal.rows("REPLACE INTO current_tasks VALUES (?, ?)", _worktree(memory), task.thread)


def _worktree(memory: Memory) -> str:
    return worktree_name(memory.place.root)
