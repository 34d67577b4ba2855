"""`ome review`: the inbox, one key a card."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from ome.cli.dossier import Dossier
from ome.cli.editor import in_editor
from ome.cli.present import card_table
from ome.cli.terminal import Json, emit, interactive, note, opened, read_key
from ome.errors import OmeError
from ome.memory import inbox
from ome.memory.core import Memory
from ome.recall.index import Entry

commands = typer.Typer()
_KEYS = {"a": "accept", "e": "edit", "r": "reject", "s": "skip", "q": "quit"}


@commands.command()
def review(
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Browse this pool instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Decide on drafts, and on pool cards that fitted your prompts."""
    with opened() as memory:
        entries = inbox.waiting(memory, source)
        if as_json:
            with memory.observer.progress("Reading cards"):
                dossiers = [Dossier.of(memory, entry).json() for entry in entries]
            emit(True, dossiers, [])
        elif not entries:
            more = (
                " `ome review --source NAME` browses a pool." if memory.pools and not source else ""
            )
            print(f"Nothing to review.{more}")
        elif interactive():
            _go_through(memory, entries)
        else:
            emit(False, None, card_table(entries))
            note("Run this in a terminal, or use `ome show`, `ome approve` and `ome reject`.")


def _go_through(memory: Memory, entries: Sequence[Entry]) -> None:
    tally = Counter[str]()
    for number, entry in enumerate(entries, 1):
        # Accepting one revision settles its rivals.
        entry = memory.index.by_id(entry.id) or entry
        if entry.status not in ("draft", "untrusted") and not entry.conflict:
            continue
        note(f"\n{number} of {len(entries)}")
        note("\n".join(Dossier.of(memory, entry).lines()))
        if not (outcome := _decide(memory, entry)):
            break
        tally[outcome] += 1
        note(f"{outcome.capitalize()}.")
    memory.complete_vectors()
    left = len(entries) - tally["accepted"] - tally["rejected"]
    later = " `ome review` brings back the rest." if left else ""
    note(f"\nAccepted {tally['accepted']}, rejected {tally['rejected']}.{later}")


def _decide(memory: Memory, entry: Entry) -> str:
    """What became of the card; empty to stop."""
    while True:
        try:
            match read_key(_KEYS):
                case "accept":
                    inbox.approve(memory, [entry])
                    return "accepted"
                case "edit":
                    edited = in_editor(entry.card)
                    if edited == entry.card:
                        note("No change.")
                        continue
                    inbox.approve_edited(memory, entry, edited)
                    return "accepted"
                case "reject":
                    inbox.reject(memory, [entry])
                    return "rejected"
                case "skip":
                    return "skipped"
                case _:
                    return ""
        except OmeError as error:
            if error.code not in ("credential", "invalid", "editor"):
                raise
            note(f"error: {error}")
