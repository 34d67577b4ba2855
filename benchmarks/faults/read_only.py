"""A home that cannot be written: by its permissions, and as a read-only disk."""

import os
import subprocess
from contextlib import contextmanager

from benchmarks.faults.mounting import remounted_read_only, small_disk
from benchmarks.faults.user import BLOCKED, OME, RULE, User

CAUSES = ("Permission denied", "Read-only file system", "not writable")


@contextmanager
def without_permission(user):
    """Root ignores permission bits, unless it gives up the capability to."""
    if os.geteuid() == 0:
        user.command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", OME]
    subprocess.run(["chmod", "-R", "a-w", user.home], check=True)
    try:
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", user.home], check=True)
        user.command = [OME]


def check(user, how, restriction):
    user.tally.during, kept = f"read-only {how}", user.active()
    with restriction:
        user.expect_no_wrong_denial()
        user.tally.expect(user.denies(BLOCKED), "a block holds")
        user.tally.expect(RULE in user.run("show", "use-uv").stdout, "cards can still be read")
        user.refused(CAUSES, "add", "This has no place to go.")
        user.refused(CAUSES, "import", user.file_of([{"rule": "Nor has this."}]))
        user.refused(CAUSES, "forget", "use-uv", "--hard", "--yes")
        user.refused(CAUSES, "config", "set", "recall.max_cards", 2)
        user.refused(CAUSES, "doctor")
    user.expect_working_order(kept)
    user.tally.figures[how] += 1


def trial(folder, tally, _chance, options):
    user = User(folder, tally)
    with small_disk(user.home, options) as is_mounted:
        user.settle_in().ok("observe", "on")
        check(user, "by permissions", without_permission(user))
        if is_mounted:
            check(user, "as a disk", remounted_read_only(user.home))
