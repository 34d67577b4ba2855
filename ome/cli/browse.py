"""Commands that read cards."""

import sys
from typing import Annotated, Any

import typer

from ome.cards.files import card_path
from ome.cli.dossier import Dossier
from ome.cli.listing import name_skipped_files, with_uses
from ome.cli.present import card_details, card_json, card_table, table
from ome.cli.terminal import Json, Ref, emit, opened
from ome.library.store import open_store
from ome.memory import browsing, searching
from ome.memory.inbox import published_bytes
from ome.memory.refs import resolve_anywhere, resolve_own_or_team
from ome.memory.team_review import index_holding
from ome.privacy.inert import one_line, visible
from ome.recall.index import SHORT_ID

commands = typer.Typer()


@commands.command()
def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Words, in any order.")],
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="The most cards to show.")] = 20,
    as_json: Json = False,
) -> None:
    """Find cards of any status, in every project and pool."""
    with opened() as memory:
        entries = searching.search(memory, " ".join(text), limit)
        name_skipped_files(memory)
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
                (shown,) = with_uses(memory, [entry])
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
        index = index_holding(memory, chosen)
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
