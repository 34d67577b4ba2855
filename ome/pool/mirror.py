"""Joining, syncing and leaving a pool. The mirror moves only to a commit that has verified."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dulwich.errors import ApplyDeltaError, NotGitRepository
from dulwich.objects import ObjectID
from dulwich.repo import Repo

from ome.cards.files import Problem, card_path
from ome.cards.manifest import Manifest
from ome.errors import OmeError
from ome.library.lock import holding
from ome.library.objects import DAMAGE, MAIN, create_repo
from ome.library.observer import Observer
from ome.library.remote import Remote, shown_url
from ome.library.settings import Settings
from ome.pool.history import MAX_FILE_BYTES, History
from ome.pool.index import PoolIndex
from ome.pool.indexer import update_index
from ome.pool.membership import Origin, Pool


class Mirror:
    def __init__(self, pool: Pool, repo: Repo) -> None:
        self.pool, self.repo, self.history = pool, repo, History(repo)

    def head(self) -> str:
        return self.repo.refs[MAIN].decode()

    def manifest(self, commit: str | None = None) -> Manifest:
        return self.history.manifest(commit or self.head(), f"pool {self.pool.name}")

    def card_bytes(self, card_id: str) -> bytes | None:
        node = self.history.find(self.head(), card_path(card_id))
        return self.history.read(node) if node else None


@contextmanager
def open_mirror(pool: Pool) -> Iterator[Mirror]:
    try:
        with Repo(pool.folder, bare=True) as repo:
            yield Mirror(pool, repo)
    except (NotGitRepository, ApplyDeltaError, *DAMAGE) as error:
        raise OmeError(
            "damaged",
            f"pool {pool.name} has a missing or damaged git object ({error!r}); run `ome pool "
            f"reset {pool.name}`, and if that fails too, tell its maintainers",
        ) from error


def copy_afresh(
    pool: Pool, origin: Origin, settings: Settings, observer: Observer
) -> list[Problem]:
    """Built aside, so that a failure leaves what was there. Returns the files skipped."""
    fresh = pool._replace(folder=pool.beside("new"))
    with _locked(pool):
        _delete(fresh.folder)
        os.mkdir(fresh.folder)
        try:
            create_repo(fresh.folder).close()
            with closing(PoolIndex(fresh, 0)) as index:
                skipped = _advance(index, origin, settings, observer, first=True)
            if os.path.exists(pool.folder):
                remove(pool)
            os.rename(fresh.folder, pool.folder)
        finally:
            _delete(fresh.folder)
    return skipped


def sync(index: PoolIndex, settings: Settings, observer: Observer) -> list[Problem]:
    """Returns the files that were newly skipped."""
    with _locked(index.pool):
        # Git's lock files and half-written packs outlive a killed sync, and no other is running.
        for pattern in ("objects/*/*.lock", "objects/tmp_pack_*", "refs/heads/*.lock"):
            for leftover in Path(index.pool.folder).glob(pattern):
                leftover.unlink()
        try:
            return _advance(index, index.pool.origin(), settings, observer)
        except OmeError as fault:
            index.set_fact("fault", str(fault))
            index.set_fact("fault code", fault.code)
            raise


def catch_up(index: PoolIndex, observer: Observer) -> None:
    """Rebuild an index that was deleted, without the network."""
    with _locked(index.pool), open_mirror(index.pool) as mirror:
        update_index(index, mirror.history, mirror.head(), mirror.manifest(), observer)


def remove(pool: Pool) -> None:
    with _locked(pool):
        _delete(pool.beside("old"))
        os.rename(pool.folder, pool.beside("old"))  # at once, so a hook never sees half a pool
        _delete(pool.beside("old"))


def _advance(
    index: PoolIndex, origin: Origin, settings: Settings, observer: Observer, *, first: bool = False
) -> list[Problem]:
    pool, where = index.pool, shown_url(origin.url)
    pool.mark_tried()
    with open_mirror(pool) as mirror:
        head = None if first else mirror.head()
        with observer.progress(f"Fetching {pool.name}"):
            tip = Remote(origin.url, settings).fetch_main(mirror.repo, head, MAX_FILE_BYTES + 1)
        manifest = mirror.history.manifest(tip, where)
        if origin.id not in ("", manifest.id):
            cure = f"if you mean to join it, run `ome pool remove {pool.name}` and add it again"
            raise OmeError("wrong_pool", f"{where} is no longer the pool that you joined; {cure}")
        if head and head not in mirror.history.ancestry(tip):
            raise OmeError(
                "rewritten",
                f"the history of pool {pool.name} was rewritten, which can hide withdrawals and "
                f"takedowns. Ask its maintainers why; `ome pool reset {pool.name}` accepts it",
            )
        problems = update_index(index, mirror.history, tip, manifest, observer)
        mirror.repo.refs[MAIN] = ObjectID(tip.encode())
    if first:
        pool.save_origin(origin._replace(id=manifest.id))
    index.rows("DELETE FROM facts WHERE name LIKE 'fault%'")
    index.set_fact("synced", time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
    return problems


@contextmanager
def _locked(pool: Pool) -> Iterator[None]:
    os.makedirs(os.path.dirname(pool.folder), mode=0o700, exist_ok=True)
    with holding(pool.beside("lock")):
        yield


def _delete(folder: str) -> None:
    if os.path.exists(folder):
        shutil.rmtree(folder)
