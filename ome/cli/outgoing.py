"""Showing what would leave for a pool, asking, and sending it."""

from collections.abc import Iterator, Mapping, Sequence

from ome.cards.files import card_path
from ome.cli.dossier import Dossier
from ome.cli.present import card_json, name_of, table
from ome.cli.removals import removal_lines, removals_json
from ome.cli.terminal import ask, confirm_if_there, emit, interactive, note, opened, require_consent
from ome.errors import OmeError
from ome.memory import sharing
from ome.memory.core import Memory
from ome.memory.pooled import pool_index
from ome.memory.refs import resolve_anywhere
from ome.pool import syncing
from ome.pool.github import Proposal
from ome.pool.proposing import Proposer
from ome.privacy.inert import one_line, revealed

_UNSENT = {"branch": None, "url": None}


class Contribution:
    def __init__(
        self, memory: Memory, ref: str, pool: str, keep: Sequence[str], *, sending: bool
    ) -> None:
        self.memory, entry = memory, resolve_anywhere(memory, ref)
        self.pool = pool or (entry.source if entry.is_pooled else "")
        sharing.require_shareable(memory, entry)
        self.index = pool_index(memory, self.pool) if memory.pools or self.pool or sending else None
        if self.index and sending:
            syncing.sync(self.index, memory.settings, memory.observer)
        self.offer = sharing.offer_of(
            memory, entry, self.index, sharing.names_to_remove(memory, keep)
        )
        self.similar = sharing.look_alikes(memory, self.index, self.offer) if self.index else []

    def preview(self, as_json: bool) -> None:
        entry, new_file, _ = self.offer
        files: Mapping[str, bytes] = {card_path(entry.id): new_file} if new_file else {}
        try:
            files = self._proposer().propose("endorse", entry.id, new_file).files
        except OmeError as fault:  # the card is worth seeing even before there is an account
            note(f"warning: the statement cannot be shown: {fault}")
        lines = [*self._lines(files), "Nothing was sent; to send it, leave out --dry-run."]
        emit(as_json, _UNSENT | self._json(files), lines)

    def send(self, yes: bool, as_json: bool) -> None:
        if interactive() and not yes:
            self._offer_look_alikes()
        proposer, (entry, new_file, _) = self._proposer(), self.offer
        if proposer.endorses(entry.id):
            line = f"You already endorse {name_of(entry)}; nothing was sent."
            emit(as_json, _UNSENT | self._json({}), [line])
            return
        proposal, account = proposer.propose("endorse", entry.id, new_file), proposer.account
        if interactive() or not as_json:
            note("\n".join(self._lines(proposal.files)))
        if account.id and (days := proposer.manifest.min_account_age_days - account.age_days) > 0:
            note(f"warning: the pool will refuse your account as too new for {days} more days")
        require_consent(f"publish the above in {entry.source}, for good, as {account.login}", yes)
        _send(self.memory, proposer, proposal, self._json(proposal.files), as_json)

    def _proposer(self) -> Proposer:
        return Proposer(self.memory.home, self.memory.settings, pool_index(self.memory, self.pool))

    def _offer_look_alikes(self) -> None:
        for entry in self.similar:
            note("The pool has a card much like yours:")
            note("\n".join(Dossier.of(self.memory, entry).lines()))
            if ask("Endorse that one instead?", default=False):
                self.offer, self.similar = sharing.offer_of(self.memory, entry, self.index, {}), []
                return

    def _json(self, files: Mapping[str, bytes]) -> dict[str, object]:
        return {
            "card": card_json(self.offer.entry),
            "files": {path: data.decode() for path, data in files.items()},
            "removed": removals_json(self.offer.removals),
            "similar": list(map(card_json, self.similar)),
        }

    def _lines(self, files: Mapping[str, bytes]) -> Iterator[str]:
        entry, new_file, removals = self.offer
        if not new_file:
            yield from ("You would endorse this card:", *Dossier.of(self.memory, entry).lines())
        for path, data in files.items():
            yield f"==> {path}\n{revealed(data.decode())}"
        yield from removal_lines(removals)
        if new_file:
            yield "Read the card: scrubbing can miss things."
        for other in self.similar:
            yield f"It resembles {name_of(other)}; `ome contribute {other.short_id}` endorses that."


def propose_about(kind: str, ref: str, pool: str, yes: bool, as_json: bool) -> None:
    with opened() as memory:
        source, colon, _ = ref.partition(":")
        named = colon and any(source.lower() == each.source.lower() for each in memory.pools)
        index = pool_index(memory, pool or (source if named else ""))
        syncing.sync(index, memory.settings, memory.observer)
        proposer = Proposer(memory.home, memory.settings, index)
        is_ours = proposer.endorses if kind == "withdraw" else None
        entry = sharing.published_as(memory, index, ref, is_ours)
        proposal = proposer.propose(kind, entry.id)
        confirm_if_there(f"sign a {kind} for {name_of(entry)} as {proposer.account.login}", yes)
        _send(memory, proposer, proposal, {"card": card_json(entry)}, as_json)


def list_candidates(memory: Memory, as_json: bool) -> None:
    found = sharing.worth_sharing(memory)
    rows = [
        [e.short_id, one_line(e.card.key), str(uses), one_line(e.card.title)] for e, uses in found
    ]
    lines = ["No card looks worth sharing yet; `ome contribute REF` offers one anyway."]
    if found:
        lines = list(table([["ID", "KEY", "USED", "TITLE"], *rows]))
        lines.append("`ome contribute ID` shows what would leave, then asks.")
    emit(as_json, [card_json(entry) | {"used": uses} for entry, uses in found], lines)


def _send(
    memory: Memory,
    proposer: Proposer,
    proposal: Proposal,
    about: Mapping[str, object],
    as_json: bool,
) -> None:
    with memory.observer.progress("Sending"):
        url = proposer.send(proposal)
    line = f"Pushed {proposal.branch} to {url}; ask its maintainers to merge it."
    if proposer.on_github:
        line = f"Proposed in {url}; it counts once that is merged."
    emit(as_json, {"branch": proposal.branch, "url": url, **about}, [line])
