"""The local copy of a pool."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from dulwich.errors import ApplyDeltaError, NotGitRepository
from dulwich.repo import Repo

from ome.cards.files import card_path
from ome.cards.manifest import Manifest
from ome.errors import OmeError
from ome.library.lock import holding
from ome.library.objects import DAMAGE, MAIN
from ome.library.observer import Observer
from ome.pool.history import History
from ome.pool.index import PoolIndex
from ome.pool.indexer import update_index
from ome.pool.membership import Pool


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


def catch_up(index: PoolIndex, observer: Observer) -> None:
    """Rebuild an index that was deleted, without the network."""
    with locked(index.pool), open_mirror(index.pool) as mirror:
        update_index(index, mirror.history, mirror.head(), mirror.manifest(), observer)


@contextmanager
def locked(pool: Pool) -> Iterator[None]:
    os.makedirs(os.path.dirname(pool.folder), mode=0o700, exist_ok=True)
    with holding(pool.beside("lock")):
        yield
