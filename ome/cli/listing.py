"""`ome list`, which imports little because people run it often."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from ome.cli.present import card_json, card_table
from ome.cli.terminal import Json, Kind, counted, emit, note, opened
from ome.library.checkouts import TEAM_FOLDER
from ome.memory import listing
from ome.memory.core import Memory
from ome.memory.usage import pattern_uses
from ome.recall.index import LIBRARY_SOURCE, TEAM_SOURCE, Entry

commands = typer.Typer()
Status = Literal["active", "draft", "archived", "untrusted", "suspended", "all"]


@commands.command("list")
def list_cards(
    status: Annotated[
        Status | None, typer.Option(help="Active unless given; for another source, all.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only this kind.")] = None,
    source: Annotated[
        str, typer.Option(metavar="NAME", help="The library, `team`, or a pool.")
    ] = LIBRARY_SOURCE,
    as_json: Json = False,
) -> None:
    """List cards, in every project. A pool's come best signed first."""
    own = source == LIBRARY_SOURCE
    status = status or ("active" if own else "all")
    with opened() as memory:
        entries = listing.list_cards(memory, source, status, kind)
        if own and status == "active" and not as_json:
            mention_unlisted(memory, "draft", "untrusted", "suspended")
        name_skipped_files(memory)
        document = with_uses(memory, entries)
    advice = {
        LIBRARY_SOURCE: 'Teach one with `ome add "RULE"`',
        TEAM_SOURCE: "`ome share REF` adds one",
    }.get(source, "Try `ome sync`, or a lower pool.min_signers")
    emit(
        as_json,
        document,
        list(card_table(entries)) or [f"No such cards. {advice}."],
    )


def mention_unlisted(memory: Memory, *statuses: str) -> None:
    for status, count in listing.count_by_status(memory).items():
        if count and status in statuses:
            note(f"{counted(count, f'{status} card')} left out; see `ome list --status {status}`.")


def with_uses(memory: Memory, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    uses = pattern_uses(memory, [entry for entry in entries if entry.card.kind == "pattern"])
    return [card_json(e) | ({"uses": uses[e.id]} if e.id in uses else {}) for e in entries]


def name_skipped_files(memory: Memory) -> None:
    for problem in memory.index.problems()[:5]:
        note(f"warning: skipped {problem}; run `ome verify`")
    for problem in team.problems()[:5] if (team := memory.team()) else ():
        note(f"warning: skipped {TEAM_FOLDER}/{problem}")
