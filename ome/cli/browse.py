"""Commands that read cards."""

import sys
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import typer

from ome.cards.files import card_path
from ome.cli.dossier import Dossier
from ome.cli.present import card_details, card_json, card_table, table
from ome.cli.teach import Kind
from ome.cli.terminal import Json, Ref, counted, emit, note, opened
from ome.library.checkouts import TEAM_FOLDER
from ome.library.store import open_store
from ome.memory import browsing, searching
from ome.memory.core import Memory
from ome.memory.inbox import published_bytes
from ome.memory.refs import resolve_anywhere, resolve_own_or_team
from ome.memory.team_review import team_index
from ome.memory.usage import pattern_uses
from ome.privacy.inert import one_line, visible
from ome.recall.index import LIBRARY_SOURCE, SHORT_ID, TEAM_SOURCE, Entry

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
        entries = browsing.list_cards(memory, source, status, kind)
        if own and status == "active" and not as_json:
            mention_unlisted(memory, "draft", "untrusted", "suspended")
        _name_skipped_files(memory)
        document = _with_uses(memory, entries)
    advice = {
        LIBRARY_SOURCE: 'Teach one with `ome add "RULE"`',
        TEAM_SOURCE: "`ome share REF` adds one",
    }.get(source, "Try `ome sync`, or a lower pool.min_signers")
    emit(
        as_json,
        document,
        list(card_table(entries)) or [f"No such cards. {advice}."],
    )


@commands.command()
def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Words, in any order.")],
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="The most cards to show.")] = 20,
    as_json: Json = False,
) -> None:
    """Find cards of any status, in every project and pool."""
    with opened() as memory:
        entries = searching.search(memory, " ".join(text), limit)
        _name_skipped_files(memory)
    lines = list(card_table(entries)) or ["No card matches. Try other words, or `ome list`."]
    emit(as_json, list(map(card_json, entries)), lines)


@commands.command()
def show(
    ref: Ref,
    raw: Annotated[bool, typer.Option("--raw", help="Print the stored bytes.")] = False,
    as_json: Json = False,
) -> None:
    """Show one card."""
    with opened() as memory:
        entry = resolve_anywhere(memory, ref)
        if not raw:
            if not entry.is_own:
                dossier = Dossier.of(memory, entry)
                emit(as_json, dossier.json(), dossier.lines())
            else:
                (shown,) = _with_uses(memory, [entry])
                uses = [f"uses      {shown['uses']}"] if entry.card.kind == "pattern" else []
                emit(as_json, shown, [*card_details(entry), *uses])
            return
        if not entry.is_own:
            data = published_bytes(memory, entry)
        else:
            with open_store(memory.home) as store:
                data = store.read(card_path(entry.id))
    if as_json:
        emit(as_json, card_json(entry) | {"raw": data.decode()}, [])
    else:
        sys.stdout.buffer.write(visible(data.decode()).encode() if sys.stdout.isatty() else data)


@commands.command()
def history(ref: Ref, as_json: Json = False) -> None:
    """Show a card's revisions and decisions, oldest first."""
    steps: list[dict[str, Any]] = []
    rows = []
    with opened() as memory:
        chosen = resolve_own_or_team(memory, ref)
        index = team_index(memory) if chosen.is_team else memory.index
        for statement, trusted in browsing.history(memory, chosen):
            entry, fields = index.by_id(statement.card), statement.fields
            said = {name: fields.get(name) for name in ("type", "reason", "time", "signer")}
            about = card_json(entry) if entry else {"id": statement.card}
            steps.append(about | said | {"statement": statement.id, "trusted": trusted})
            action = " ".join(str(word) for word in (said["type"], said["reason"]) if word)
            action += "" if trusted else " (untrusted)"
            cells = fields["time"], action, statement.card[:SHORT_ID], about.get("rule", "")
            rows.append([one_line(cell) for cell in cells])
    emit(as_json, steps, table(rows))


def mention_unlisted(memory: Memory, *statuses: str) -> None:
    for status, count in browsing.count_by_status(memory).items():
        if count and status in statuses:
            note(f"{counted(count, f'{status} card')} left out; see `ome list --status {status}`.")


def _with_uses(memory: Memory, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    uses = pattern_uses(memory, [entry for entry in entries if entry.card.kind == "pattern"])
    return [card_json(e) | ({"uses": uses[e.id]} if e.id in uses else {}) for e in entries]


def _name_skipped_files(memory: Memory) -> None:
    for problem in memory.index.problems()[:5]:
        note(f"warning: skipped {problem}; run `ome verify`")
    for problem in team.problems()[:5] if (team := memory.team()) else ():
        note(f"warning: skipped {TEAM_FOLDER}/{problem}")
