"""Choosing the library's remote, and syncing: fetch, merge, then push if no one else has."""

import os
import random
import time
from contextlib import suppress
from typing import NamedTuple

from ome.cards.files import Problem
from ome.errors import OmeError
from ome.library.clock import timestamp
from ome.library.disk import delete_folder, replace_file
from ome.library.home import Home
from ome.library.link import Link, load_link
from ome.library.lock import holding
from ome.library.objects import build_commit
from ome.library.pruning import RESTART
from ome.library.remote import Remote, lasting_url, shown_url
from ome.memory.core import Memory
from ome.memory.erasing import sweep
from ome.memory.trusting import key_warnings, waiting_keys
from ome.sync.exposure import Consent, check_audience, check_contents, refuse_unfit_folder
from ome.sync.mirror import BAD_COPY, Mirror, open_mirror
from ome.sync.union import Difference, merge

_TRIES = 6
_NOT_NOW = ("unreachable", "timeout", "rate_limited", "unauthorised", "not_found")


class Synced(NamedTuple):
    link: Link
    received: list[str]  # paths
    sent: list[str]
    erased: int  # cards that went from this machine
    restarted: bool  # whether the remote's history was
    skipped: list[Problem]


def set_remote(memory: Memory, typed: str, consent: Consent) -> Link:
    """A remote that cannot be reached now is taken all the same, and checked at the first sync."""
    home, link = memory.home, Link(lasting_url(typed))
    refuse_unfit_folder(home, link.url)
    with holding(home.sync_lock):
        delete_folder(home.mirror)
        try:
            with open_mirror(home) as mirror, memory.observer.progress("Looking at the remote"):
                theirs = mirror.fetch(Remote(link.url, memory.settings))
        except OmeError as fault:
            if fault.code not in _NOT_NOW:
                raise
            memory.observer.warn(fault)
        else:
            link = check_audience(memory, check_contents(link, theirs, consent), consent)
        link.save(home)
    return link


def unset_remote(home: Home) -> None:
    with holding(home.sync_lock):
        with suppress(FileNotFoundError):
            os.remove(home.link)
        delete_folder(home.mirror)


def sync_library(memory: Memory, consent: Consent) -> Synced:
    home = memory.home
    with holding(home.sync_lock):
        if not (link := load_link(home)):
            raise OmeError("no_remote", "the library has no remote; run `ome remote set URL`")
        replace_file(home.last_try, b"")
        run = _Run(memory, link, consent)
        try:
            try:
                run.until_pushed()
            finally:  # an erasure that arrived holds even if the push failed
                erased = sweep(memory)
        except (OmeError, OSError) as fault:
            code = fault.code if isinstance(fault, OmeError) else "system"
            _with_news(memory, run)._replace(fault=str(fault), fault_code=code).save(home)
            raise
        link = _with_news(memory, run)._replace(synced=timestamp(), fault=None, fault_code=None)
        link.save(home)
    return Synced(link, run.received, run.sent, erased, run.restarted, run.skipped)


class _Run:
    def __init__(self, memory: Memory, link: Link, consent: Consent) -> None:
        self.memory, self.link, self.consent = memory, link, consent
        self.remote, self.name = Remote(link.url, memory.settings), shown_url(link.url)
        self.received: list[str] = []
        self.sent: list[str] = []
        self.skipped: list[Problem] = []
        self.restarted = False
        self._refused: dict[str | None, int] = {}  # how often, at each tip

    def until_pushed(self) -> None:
        refuse_unfit_folder(self.memory.home, self.link.url)
        for attempt in range(_TRIES):
            try:
                with open_mirror(self.memory.home) as mirror:
                    if self._exchange(mirror):
                        return
            except OmeError as fault:
                if fault.code != BAD_COPY or attempt:  # the first time, our copy may be at fault
                    raise
            time.sleep(random.uniform(0, 0.1 * attempt))
        cure = "nothing is lost; run `ome sync` again"
        raise OmeError(
            "contended", f"other pushes to {self.name} came first {_TRIES} times; {cure}"
        )

    def _exchange(self, mirror: Mirror) -> bool:
        """False if the push did not go through, and is worth another try."""
        with self.memory.observer.progress("Fetching the library"):
            theirs = mirror.fetch(self.remote)
        self.link = check_contents(self.link, theirs, self.consent)
        difference = merge(self.memory, mirror.history, theirs)
        self.received += difference.received
        self.skipped = difference.skipped
        restart = mirror.history_holds(difference.erased)
        if not (restart or difference.to_send):
            return True
        self.link = check_audience(self.memory, self.link, self.consent)
        if not (refusal := self._push(mirror, difference, restart)):
            return True
        # A server words a lost race as it likes, but after one its tip has moved.
        self._refused[mirror.tip] = self._refused.get(mirror.tip, 0) + 1
        if self._refused[mirror.tip] < 3:
            return False
        cure = "check that you may push to its main"
        if restart and not (difference.to_send and self._push(mirror, difference, False)):
            cure = (
                "your changes are there, but erased text stays in its history until you allow "
                "force pushes to main and sync again"
            )
        raise OmeError("refused", f"{self.name} refused the push ({refusal}); {cure}")

    def _push(self, mirror: Mirror, difference: Difference, restart: bool) -> str | None:
        files, message = difference.to_send, RESTART if restart else "Sync"
        commit = build_commit(mirror.repo.object_store, mirror.tip, files, message, as_root=restart)
        with self.memory.observer.progress("Pushing the library"):
            refusal = self.remote.swap_main(mirror.tip, commit)
        if not refusal:
            mirror.advance(commit)
            self.sent, self.restarted = [path for path in files if files[path]], restart
        return refusal


def _with_news(memory: Memory, run: _Run) -> Link:
    warnings = key_warnings(memory)
    if run.skipped:
        cure = "`ome sync` names them; check who can push there"
        warnings.append(f"your remote has forged or damaged files, which were skipped. {cure}")
    waiting = [key.fingerprint for key in waiting_keys(memory)]
    return run.link._replace(waiting=waiting, warnings=warnings)
