"""What waits for the user's decision, and carrying that decision out."""

from collections.abc import Sequence

from blake3 import blake3

from ome.cards.card import UNREVIEWED, Card
from ome.cards.files import card_path
from ome.errors import OmeError
from ome.memory import editing, team_review
from ome.memory.change import changing
from ome.memory.core import Memory
from ome.memory.pooled import as_decided, new_to_user, once_each, pool_index
from ome.memory.proposals import dismiss, open_proposals
from ome.pool.index import by_signers
from ome.pool.mirror import open_mirror
from ome.recall.entering import statements
from ome.recall.index import AMONG, LIBRARY_SOURCE, TEAM_SOURCE, Entry, listed
from ome.team.folder import read_file


def waiting(memory: Memory, source: str | None = None) -> list[Entry]:
    """The inbox, or with a source's name every card of it that is new to the user."""
    if source == TEAM_SOURCE:
        return team_review.team_index(memory).waiting()
    if source not in (None, LIBRARY_SOURCE):
        return new_to_user(memory, pool_index(memory, source or "").offered())
    own = memory.index.entries("status IN ('draft', 'untrusted') OR conflict")
    own = once_each(own + [proposal.entry for proposal in open_proposals(memory)])
    if source:
        return own
    suggested = listed(memory.journal.suggested())
    fitting = [e for p in memory.pools for e in p.entries(f"id {AMONG} AND {p.shown}", suggested)]
    shared = team.waiting() if (team := memory.team()) else []
    return once_each(own + shared + new_to_user(memory, by_signers(fitting)))


def as_it_is_now(memory: Memory, entry: Entry) -> Entry:
    index = team_review.index_holding(memory, entry)
    return index.by_id(entry.id) or entry


def revision_of(memory: Memory, entry: Entry) -> Entry | None:
    """The card in use that accepting this one would replace."""
    if not entry.thread:
        return None
    index = team_review.index_holding(memory, entry)
    in_thread = "id IN (SELECT card FROM statements WHERE thread = ?) AND id != ?"
    others = index.entries(f"{in_thread} AND +status = 'active'", entry.thread, entry.id)
    if entry.is_team and not others:  # a revision has ended the acceptance of the one before
        said = statements(index, "card = ? AND +type = 'activate'", entry.id)
        followed = listed(parent for each in said for parent in each.parents)
        earlier = f"id IN (SELECT card FROM statements WHERE id {AMONG}) AND id != ?"
        others = index.entries(earlier, followed, entry.id)
    return next(iter(others), None)


def approve(memory: Memory, entries: Sequence[Entry]) -> list[Entry]:
    """A pool's card is copied byte for byte, so nothing that happens there later alters it."""
    shared, entries = [e for e in entries if e.is_team], [e for e in entries if not e.is_team]
    accepted = team_review.accept(memory, shared) if shared else []
    with changing(memory, "Accept from a pool") as change:
        for entry in _not_in_library(memory, entries):
            copied = change.put(entry.card, published_bytes(memory, entry))
            change.continue_thread(change.new_thread(), "activate", copied)
    dismiss(memory, entries)  # approving a card that is in use means keeping it
    return [_vouched_for(memory, entry) for entry in editing.approve(memory, entries)] + accepted


def approve_edited(memory: Memory, entry: Entry, card: Card) -> Entry:
    if entry.is_team:  # the edit is the user's own card, and the team's would win over it
        own = editing.add(memory, editing.as_revision(entry.card, card))
        team_review.reject(memory, [entry])
        return own
    if memory.index.by_id(entry.id):
        return editing.revise(memory, entry, card)
    with changing(memory, "Accept from a pool, edited") as change:
        thread, new_id = change.new_thread(), change.put(editing.as_revision(entry.card, card))
        change.continue_thread(thread, "archive", entry.id, reason="replaced")
        change.continue_thread(thread, "activate", new_id)
    return editing.current(memory, new_id)


def reject(memory: Memory, entries: Sequence[Entry]) -> list[Entry]:
    """Of a pool's card only the id is recorded, so its text never enters the library."""
    shared, entries = [e for e in entries if e.is_team], [e for e in entries if not e.is_team]
    rejected = team_review.reject(memory, shared) if shared else []
    with changing(memory, "Reject from a pool") as change:
        strangers = _not_in_library(memory, entries)
        for entry in as_decided(memory, strangers):
            if entry.status == "untrusted":
                change.continue_thread(change.new_thread(), "archive", entry.id, reason="rejected")
    own = editing.archive(memory, [e for e in entries if memory.index.by_id(e.id)], "rejected")
    return own + rejected + as_decided(memory, strangers)


def retire(memory: Memory, entry: Entry) -> Entry:
    """A team's card stays in use for the others."""
    if entry.is_team:
        return team_review.reject(memory, [entry])[0]
    return editing.archive(memory, [entry], "outdated")[0]


def published_bytes(memory: Memory, entry: Entry) -> bytes:
    if entry.is_team:
        return read_file(team_review.team_index(memory).folder, card_path(entry.id))
    with open_mirror(pool_index(memory, entry.source).pool) as mirror:
        data = mirror.card_bytes(entry.id)
    if data is None or blake3(data).hexdigest() != entry.id:
        cure = "run `ome sync`, then look again"
        raise OmeError("not_found", f"pool {entry.source} has lost {card_path(entry.id)}; {cure}")
    return data


def _vouched_for(memory: Memory, entry: Entry) -> Entry:
    if not entry.card.is_unreviewed:
        return entry
    extra = {name: value for name, value in entry.card.extra.items() if name != UNREVIEWED}
    return editing.revise(memory, entry, entry.card._replace(extra=extra))


def _not_in_library(memory: Memory, entries: Sequence[Entry]) -> list[Entry]:
    return once_each(entry for entry in entries if not memory.index.by_id(entry.id))
