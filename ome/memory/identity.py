"""Noting which project a checkout is, and carrying its cards along when that changes."""

from ome.errors import OmeError
from ome.library.checkouts import Checkout, Sighting, last_sighting, record_sighting
from ome.library.projects import identify
from ome.memory.core import Memory


def register(memory: Memory, checkout: Checkout) -> Sighting:
    last = last_sighting(memory.home, checkout)
    now, before = identify(checkout, last)
    if not before and not now.project.startswith("local:"):
        try:
            record_sighting(memory.home, checkout, now)
        except OSError as error:  # the id can be worked out again, and guards must still hold
            cure = "check the disk's free space and that folder's permissions"
            message = f"cannot write to {memory.home.checkouts} ({error.strerror}); {cure}"
            memory.observer.warn(OmeError("system", message))
        return now
    from ome.memory.change import changing

    # Again under the lock, so that writers who arrive together agree on one random id.
    with memory.locked():
        now, before = identify(checkout, last_sighting(memory.home, checkout))
        if before:
            with changing(memory, "Link a project's ids") as change:
                change.say("alias", [], old=before, new=now.project)
        record_sighting(memory.home, checkout, now)
    return now
