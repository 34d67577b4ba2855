"""Commands that speak to a pool. They import PyGithub and the scrubber late, as both are slow."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ome.cards.files import card_path
from ome.cli.dossier import Dossier
from ome.cli.present import card_json, name_of, table
from ome.cli.terminal import (
    Json,
    Ref,
    Yes,
    ask,
    confirm_if_there,
    emit,
    interactive,
    note,
    opened,
    require_consent,
)
from ome.errors import OmeError
from ome.memory.core import Memory
from ome.memory.pooled import pool_index
from ome.memory.refs import resolve_anywhere
from ome.pool import syncing
from ome.pool.index import PoolIndex
from ome.privacy.inert import one_line, revealed
from ome.recall.index import Entry

if TYPE_CHECKING:
    from ome.memory.sharing import Offer
    from ome.pool.github import Proposal
    from ome.pool.proposing import Proposer

commands = typer.Typer()
PoolName = Annotated[str, typer.Option("--pool", metavar="NAME", help="If you have several.")]
_UNSENT = {"branch": None, "url": None}


@commands.command()
def contribute(
    ref: Annotated[str, typer.Argument(metavar="[REF]", help="Your card, or a pool's.")] = "",
    pool: PoolName = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would leave.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Share a scrubbed card with a pool, or endorse one there. Without REF, suggest some."""
    from ome.memory import sharing

    with opened() as memory:
        if not ref:
            _list_candidates(sharing.worth_sharing(memory), as_json)
            return
        entry = resolve_anywhere(memory, ref)
        sharing.require_shareable(entry)
        name = pool or (entry.source if entry.is_pooled else "")
        index = pool_index(memory, name) if memory.pools or name or not dry_run else None
        if index and not dry_run:
            syncing.sync(index, memory.settings, memory.observer)
        offer = sharing.offer_of(memory, entry, index, sharing.names_to_remove(memory))
        similar = sharing.look_alikes(memory, index, offer) if index else []
        if interactive() and not (yes or dry_run) and (other := _rather_endorse(memory, similar)):
            offer, similar = sharing.offer_of(memory, other, index, {}), []
        if index and not dry_run:
            _contribute(memory, index, offer, similar, yes, as_json)
        else:
            _preview(memory, index, offer, similar, as_json)


@commands.command()
def withdraw(ref: Ref, pool: PoolName = "", yes: Yes = False, as_json: Json = False) -> None:
    """Propose taking back your endorsement. The card stays in the pool's history."""
    propose_about("withdraw", ref, pool, yes, as_json)


def propose_about(kind: str, ref: str, pool: str, yes: bool, as_json: bool) -> None:
    from ome.memory.sharing import published_as

    with opened() as memory:
        source, colon, _ = ref.partition(":")
        named = colon and any(source.lower() == each.source.lower() for each in memory.pools)
        index = pool_index(memory, pool or (source if named else ""))
        syncing.sync(index, memory.settings, memory.observer)
        proposer = _proposer(memory, index)
        entry = published_as(memory, index, ref, proposer.endorses if kind == "withdraw" else None)
        proposal = proposer.propose(kind, entry.id)
        confirm_if_there(f"propose a {kind} of {name_of(entry)} as {proposer.account.login}", yes)
        _send(memory, proposer, proposal, {"card": card_json(entry)}, as_json)


def _contribute(
    memory: Memory,
    index: PoolIndex,
    offer: "Offer",
    similar: Sequence[Entry],
    yes: bool,
    as_json: bool,
) -> None:
    proposer = _proposer(memory, index)
    if proposer.endorses(offer.entry.id):
        document = _UNSENT | _about(offer, similar, {})
        emit(as_json, document, [f"You already endorse {name_of(offer.entry)}; nothing was sent."])
        return
    proposal = proposer.propose("endorse", offer.entry.id, offer.new_file)
    if interactive() or not as_json:
        note("\n".join(_what_leaves(memory, offer, similar, proposal.files)))
    require_consent(f"publish this in {index.source}, for good, as {proposer.account.login}", yes)
    _send(memory, proposer, proposal, _about(offer, similar, proposal.files), as_json)


def _preview(
    memory: Memory, index: PoolIndex | None, offer: "Offer", similar: Sequence[Entry], as_json: bool
) -> None:
    files: Mapping[str, bytes] = (
        {card_path(offer.entry.id): offer.new_file} if offer.new_file else {}
    )
    try:
        if index:
            files = (
                _proposer(memory, index).propose("endorse", offer.entry.id, offer.new_file).files
            )
    except OmeError as fault:  # the card is worth seeing even before there is an account
        note(f"warning: the statement cannot be shown: {fault}")
    lines = [
        *_what_leaves(memory, offer, similar, files),
        "Nothing was sent; to send it, leave out --dry-run.",
    ]
    emit(as_json, _UNSENT | _about(offer, similar, files), lines)


def _send(
    memory: Memory,
    proposer: "Proposer",
    proposal: "Proposal",
    about: Mapping[str, object],
    as_json: bool,
) -> None:
    with memory.observer.progress("Sending"):
        url = proposer.send(proposal)
    line = f"Pushed {proposal.branch} to {url}; ask its maintainers to merge it."
    if proposer.on_github:
        line = f"Proposed in {url}; it counts once that is merged."
    emit(as_json, {"branch": proposal.branch, "url": url, **about}, [line])


def _proposer(memory: Memory, index: PoolIndex) -> "Proposer":
    from ome.pool.proposing import Proposer

    return Proposer(memory.home, memory.settings, index)


def _rather_endorse(memory: Memory, similar: Sequence[Entry]) -> Entry | None:
    for entry in similar:
        note(
            "\n".join(["The pool has a card much like yours:", *Dossier.of(memory, entry).lines()])
        )
        if ask("Endorse that one instead?", default=False):
            return entry
    return None


def _about(
    offer: "Offer", similar: Sequence[Entry], files: Mapping[str, bytes]
) -> dict[str, object]:
    return {
        "card": card_json(offer.entry),
        "files": {path: data.decode() for path, data in files.items()},
        "removed": [{"field": each.field, "kind": each.kind} for each in offer.removals],
        "similar": list(map(card_json, similar)),
    }


def _what_leaves(
    memory: Memory, offer: "Offer", similar: Sequence[Entry], files: Mapping[str, bytes]
) -> Iterator[str]:
    if not offer.new_file:
        yield from ("You would endorse this card:", *Dossier.of(memory, offer.entry).lines())
    for path, data in files.items():
        yield f"==> {path}\n{revealed(data.decode())}"
    if removed := dict.fromkeys(f"{each.kind} ({each.field})" for each in offer.removals):
        yield f"Removed: {', '.join(removed)}."
    if offer.new_file:
        yield "Read the card: scrubbing can miss things."
    for entry in similar:
        yield f"It resembles {name_of(entry)}; `ome contribute {entry.short_id}` endorses that."


def _list_candidates(found: Sequence[tuple[Entry, int]], as_json: bool) -> None:
    rows = [
        [e.short_id, one_line(e.card.key), str(uses), one_line(e.card.title)] for e, uses in found
    ]
    lines = [
        *table([["ID", "KEY", "USED", "TITLE"], *rows]),
        "`ome contribute ID` shows what would leave, then asks.",
    ]
    document = [card_json(entry) | {"used": uses} for entry, uses in found]
    emit(
        as_json,
        document,
        lines
        if found
        else ["No card looks worth sharing yet; `ome contribute REF` offers one anyway."],
    )
