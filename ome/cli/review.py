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
from ome.memory import editing, inbox
from ome.memory.core import Memory
from ome.memory.merging import merge
from ome.recall.index import Entry

commands = typer.Typer()


@commands.command()
def review(
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Browse `team`, or this pool, instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Decide on drafts, conflicts, team and pool cards, and on what curating found."""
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
    tally, outcome = Counter[str](), ""
    for number, entry in enumerate(entries, 1):
        # An earlier answer may have settled this one too.
        dossier = Dossier.of(memory, entry := inbox.as_it_is_now(memory, entry))
        if not (entry.status in ("draft", "untrusted") or entry.conflict or dossier.proposal):
            continue
        dossier = dossier.compared(memory)
        note(f"\n{number} of {len(entries)}")
        note("\n".join(dossier.lines()))
        if not (outcome := _decide(memory, dossier)):
            break
        tally[outcome] += 1
        note(f"{outcome.capitalize()}.")
    memory.complete_vectors()
    done = ", ".join(f"{count} {outcome}" for outcome, count in tally.items()) or "None decided"
    note(f"\n{done}." + " `ome review` brings back the rest." * ("skipped" in tally or not outcome))


def _decide(memory: Memory, dossier: Dossier) -> str:
    """What became of the card; empty to stop."""
    choices = ["keep", "edit", "forget"] if dossier.proposal else ["accept", "edit", "reject"]
    # A stranger's text is never folded into the user's own card unseen.
    if dossier.similar and dossier.entry.status != "untrusted":
        choices += ["merge"] * (dossier.similar.relation == "resembles") + ["overrule it"]
    while (choice := read_key({each[0]: each for each in [*choices, "skip", "quit"]})) not in (
        "",
        "quit",
    ):
        try:
            if outcome := _carry_out(memory, dossier, choice):
                return outcome
        except OmeError as error:
            if error.code not in ("credential", "invalid", "editor", "erased"):
                raise
            note(f"error: {error}")
    return ""


def _carry_out(memory: Memory, dossier: Dossier, choice: str) -> str:
    entry, similar = dossier.entry, dossier.similar
    match choice:
        case "accept" | "keep":
            inbox.approve(memory, [entry])
            return "kept" if dossier.proposal else "accepted"
        case "edit":
            if (edited := in_editor(entry.card)) == entry.card:
                note("No change.")
                return ""
            inbox.approve_edited(memory, entry, edited)
            return "edited"
        case "reject":
            inbox.reject(memory, [entry])
            return "rejected"
        case "forget":
            editing.archive(memory, [entry], "outdated")
            return "archived"
        case "merge" if similar:
            merge(memory, entry, similar.entry)
            return "merged"
        case "overrule it" if similar:
            inbox.approve(memory, [entry])
            editing.archive(memory, [similar.entry], "replaced")
            return "accepted in its place"
    return "skipped"
