"""The detached jobs that a session's start and end set off, and what the user hears of them."""

import os
import time

from ome.hosts.event import Event
from ome.library.clock import DAY
from ome.library.detach import detach
from ome.library.journal import Journal
from ome.memory.core import Memory
from ome.pool.membership import joined_pools
from ome.reflex.consent import expire


def keep_up(memory: Memory) -> list[str]:
    """Starts what is due, and returns what earlier jobs have left to tell."""
    journal, pools = memory.journal, memory.pools
    expire(journal, memory.settings["observe.days"])
    with journal.transaction():
        _refresh_pools(memory)
        _curate_if_due(memory, journal)
        notices = ["OME has something new for you in `ome review`"] if journal.take_news() else []
        if pools:
            from ome.hook.pools import news

            notices += news(memory, journal)
    return notices


def distil_if_wanted(memory: Memory, event: Event) -> None:
    if memory.settings["learn.distill"] and os.path.isfile(event.transcript):
        # OpenCode keeps every session in one file, and the consent was for each as it ends.
        only = f"--session={event.conversation.session}", "--", os.path.abspath(event.transcript)
        detach(memory.home, "learn", *only, folder=memory.folder)


def _refresh_pools(memory: Memory) -> None:
    hours = memory.settings["pool.refresh_hours"]
    due = [pool for pool in joined_pools(memory.home) if pool.is_due(hours)]
    for pool in due:
        pool.mark_tried()
    if due:
        detach(memory.home, "sync", *(f"--pool={pool.name}" for pool in due))


def _curate_if_due(memory: Memory, journal: Journal) -> None:
    """For each project apart, as only its checkout can tell which files are gone."""
    subject, days = f"curated {''.join(memory.place.projects[:1])}", memory.settings["curate.days"]
    last = journal.last_told(subject)
    if not last or 0 < days * DAY <= abs(time.time() - last):
        journal.mark_told(subject)
        if last:  # the first session only starts the clock
            detach(memory.home, "curate", folder=memory.folder)
