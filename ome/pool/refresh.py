"""Syncing now and then in a detached job, so that no hook waits for the network."""

import os
import sys

from ome.library.home import Home
from ome.pool.membership import joined_pools


def refresh_if_due(home: Home, hours: float) -> None:
    due = [pool for pool in joined_pools(home) if pool.is_due(hours)]
    if not due:
        return
    import subprocess

    for pool in due:
        pool.mark_tried()
    subprocess.Popen(
        # -P keeps a folder named `ome` in the working folder from being run in our place.
        [sys.executable, "-P", "-m", "ome", "sync", *(f"--pool={pool.name}" for pool in due)],
        cwd=home.root,
        env=os.environ | {"OME_HOME": home.root},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
