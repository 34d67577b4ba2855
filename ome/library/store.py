"""The library as a bare git repo. Objects are built directly, so no git setting can alter them."""

import os
import stat
import tempfile
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from dulwich.diff_tree import tree_changes
from dulwich.errors import ChecksumMismatch, FileFormatException, NotGitRepository
from dulwich.file import FileLocked
from dulwich.object_store import MemoryObjectStore, OverlayObjectStore, commit_tree_changes
from dulwich.objects import Blob, Commit, ObjectID, Tree
from dulwich.refs import Ref
from dulwich.repo import Repo

from ome.cards.files import FOLDERS, Problem
from ome.errors import BusyError, OmeError
from ome.library.home import Home
from ome.library.lock import writing

_MAIN = Ref(b"refs/heads/main")
_AUTHOR = b"OME <ome@localhost>"
_FILE_MODE = stat.S_IFREG | 0o644
_PACK_FROM = 100  # objects; fewer are written loose
_GIT_LOCK_SECONDS = 1.0  # a lock file younger than this may be git's own
_DAMAGE = (KeyError, ValueError, zlib.error, ChecksumMismatch, FileFormatException)


class Changes(NamedTuple):
    files: dict[str, bytes]
    unreadable: list[Problem]
    only_additions: bool


class Store:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    def head(self) -> str:
        with self._naming_damage():
            return self._repo.refs[_MAIN].decode()

    def read(self, path: str) -> bytes:
        with self._naming_damage():
            _, blob = self._tree(self.head()).lookup_path(self._repo.__getitem__, path.encode())
            return self._repo[blob].as_raw_string()

    def changes(self, since: str | None, until: str) -> Changes:
        """The card and statement files that `until` has and `since` lacked. None means all."""
        files, unreadable, only_additions = {}, [], True
        with self._naming_damage():
            old = self._tree(since).id if since else None
            for change in tree_changes(self._repo.object_store, old, self._tree(until).id):
                only_additions &= change.type == "add"
                path = change.new.path.decode(errors="replace") if change.new else ""
                if change.new and path.startswith(FOLDERS):
                    try:
                        files[path] = self._repo[change.new.sha].as_raw_string()
                    except _DAMAGE:
                        unreadable.append(Problem(path, 1, "its git object is missing or damaged"))
        return Changes(files, unreadable, only_additions)

    def has_commit(self, commit: str) -> bool:
        return ObjectID(commit.encode()) in self._repo.object_store

    def commit(self, files: Mapping[str, bytes], message: str) -> None:
        """Add files in one commit. The caller holds the lock."""
        try:
            self._commit(files, message)
        except FileLocked as error:
            # Git's lock files outlive a killed writer. We hold the lock, so it was no one of ours.
            time.sleep(_GIT_LOCK_SECONDS)
            stale = [
                lock
                for lock in Path(self._repo.path).rglob("*.lock")
                if abs(time.time() - lock.stat().st_mtime) >= _GIT_LOCK_SECONDS * 0.9
            ]
            if not stale and os.path.exists(error.lockfilename):
                raise BusyError("busy", "git is working in the library; try again") from None
            for lock in stale:
                lock.unlink(missing_ok=True)
            self.commit(files, message)

    def _commit(self, files: Mapping[str, bytes], message: str) -> None:
        head, disk, new = self.head(), self._repo.object_store, MemoryObjectStore()
        entries: list[tuple[bytes, int | None, ObjectID | None]] = []
        for path, data in files.items():
            blob = Blob.from_string(data)
            new.add_object(blob)
            entries.append((path.encode(), _FILE_MODE, blob.id))
        with self._naming_damage():
            overlay = OverlayObjectStore([new, disk], add_store=new)
            tree = commit_tree_changes(overlay, self._tree(head), entries)
        commit = _new_commit(tree, [ObjectID(head.encode())], message)
        new.add_object(commit)
        objects = [new[name] for name in new]
        if len(objects) >= _PACK_FROM:
            disk.add_objects([(each, None) for each in objects])
        else:
            for each in objects:
                disk.add_object(each)
        if not self._repo.refs.set_if_equals(_MAIN, commit.parents[0], commit.id):
            raise BusyError("busy", "git changed the library just now; try again")

    def _tree(self, commit_id: str) -> Tree:
        commit = self._repo[commit_id.encode()]
        if not isinstance(commit, Commit) or not isinstance(tree := self._repo[commit.tree], Tree):
            raise ValueError(f"{commit_id} is not a commit")
        return tree

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            raise _damaged(self._repo.path, error) from error


@contextmanager
def open_store(home: Home) -> Iterator[Store]:
    """Created on first use."""
    if not os.path.lexists(home.library):
        with writing(home):
            if not os.path.lexists(home.library):
                _create(home)
    try:
        repo = Repo(home.library, bare=True)
    except (NotGitRepository, NotADirectoryError, *_DAMAGE) as error:
        raise _damaged(home.library, error) from error
    with repo:
        yield Store(repo)


def _create(home: Home) -> None:
    # Built aside and with a first commit, so a library without `main` is damaged, never new.
    with tempfile.TemporaryDirectory(dir=home.root, prefix="new-") as scratch:
        path = os.path.join(scratch, "library")
        with Repo.init_bare(path, mkdir=True, default_branch=b"main") as repo:
            config = repo.get_config()
            config.set(b"core", b"fsyncObjectFiles", True)
            config.set(b"core", b"logAllRefUpdates", False)
            config.write_to_path()
        with Repo(path) as repo:
            tree = Tree()
            commit = _new_commit(tree.id, [], "Start the library")
            repo.object_store.add_object(tree)
            repo.object_store.add_object(commit)
            repo.refs[_MAIN] = commit.id
        os.rename(path, home.library)


def _new_commit(tree: ObjectID, parents: list[ObjectID], message: str) -> Commit:
    commit = Commit()
    commit.tree, commit.parents, commit.message = tree, parents, f"{message}\n".encode()
    commit.author = commit.committer = _AUTHOR
    commit.author_time = commit.commit_time = int(time.time())
    commit.author_timezone = commit.commit_timezone = 0
    return commit


def _damaged(path: str, error: Exception) -> OmeError:
    return OmeError(
        "damaged",
        f"the library at {path} is damaged ({type(error).__name__}: {error}). "
        "`git fsck` there names the broken files; restore them from a backup",
    )
