"""The detached jobs that a session's start and end set off, and what the user hears of them."""

import os
import time

from ome.errors import OmeError
from ome.hook.notices import unheard
from ome.hosts.event import Event
from ome.library.clock import DAY
from ome.library.detach import detach
from ome.library.disk import is_older_than, replace_file
from ome.library.journal import Journal
from ome.memory.core import Memory
from ome.pool.membership import joined_pools
from ome.reflex.consent import expire


def keep_up(memory: Memory) -> list[str]:
    """Starts what is due, and returns what earlier jobs have left to tell."""
    journal, pools, team = memory.journal, memory.pools, memory.team()
    expire(journal, memory.settings["observe.days"])
    with journal.transaction():
        _refresh_pools(memory)
        _curate_if_due(memory, journal)
        notices = ["OME has something new for you in `ome review`"] if journal.take_news() else []
        if pools:
            from ome.hook.pools import news

            notices += news(memory, journal)
        if os.path.exists(memory.home.link):
            notices += unheard(journal, _sync_library(memory))
        if team:
            notices += unheard(journal, team.news())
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


def _sync_library(memory: Memory) -> dict[str, str]:
    """Starts a sync if one is due, and returns what the last one has to tell."""
    from ome.library.link import load_link

    try:
        link = load_link(memory.home)
    except OmeError as fault:
        memory.observer.warn(fault)
        return {}
    if is_older_than(memory.home.last_try, memory.settings["remote.refresh_minutes"] * 60):
        replace_file(memory.home.last_try, b"")
        detach(memory.home, "sync", "--library")
    return link.news() if link else {}


def _curate_if_due(memory: Memory, journal: Journal) -> None:
    """For each project apart, as only its checkout can tell which files are gone."""
    subject, days = f"curated {memory.place.project}", memory.settings["curate.days"]
    last = journal.last_told(subject)
    if not last or 0 < days * DAY <= abs(time.time() - last):
        journal.mark_told(subject)
        if last:  # the first session only starts the clock
            detach(memory.home, "curate", folder=memory.folder)
