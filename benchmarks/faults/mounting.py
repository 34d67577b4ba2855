"""A small real disk, for whoever may mount one."""

import subprocess
from contextlib import contextmanager


@contextmanager
def small_disk(folder, options):
    """Gives False where mounting is refused, and the folder is then an ordinary one."""
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=8m,mode=700", "tmpfs", folder]
    mounted = not (options.no_mount or subprocess.run(command, capture_output=True).returncode)
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def remounted_read_only(folder):
    subprocess.run(["mount", "-o", "remount,ro", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["mount", "-o", "remount,rw", folder], check=True)
