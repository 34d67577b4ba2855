"""Small files, read and replaced whole."""

import os
import time


def read_bytes(path: str) -> bytes | None:
    """None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def is_older_than(marker: str, seconds: float) -> bool:
    """A missing file is, and so is one from the future. With 0 seconds, none is."""
    touched = os.path.getmtime(marker) if os.path.exists(marker) else 0
    return 0 < seconds <= abs(time.time() - touched)


def delete_folder(folder: str) -> None:
    import shutil

    if os.path.exists(folder):
        shutil.rmtree(folder)


def replace_file(path: str, data: bytes) -> None:
    """All or nothing. A symlink stays a link, and an existing file keeps its permissions."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
    temporary = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if os.path.exists(target):
            os.chmod(temporary, os.stat(target).st_mode)
        os.replace(temporary, target)
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)
