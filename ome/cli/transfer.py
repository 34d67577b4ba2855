"""Commands that move cards in and out: import and export."""

from pathlib import Path
from typing import Annotated

import typer

from ome.cli.browse import mention_unlisted
from ome.cli.present import card_json
from ome.cli.terminal import Json, counted, emit, fail_with, note, opened
from ome.errors import OmeError
from ome.memory.exporting import export_cards
from ome.memory.importing import import_cards
from ome.memory.sources import read_cards
from ome.recall.index import AMONG, listed

commands = typer.Typer()
_PROBLEMS_SHOWN = 20


@commands.command("import")
def import_(
    path: Annotated[str, typer.Argument(help="A .jsonl file, a .md card, or a folder of them.")],
    activate: Annotated[bool, typer.Option("--activate", help="Skip the review.")] = False,
    as_json: Json = False,
) -> None:
    """Import cards, as drafts unless they state a status."""
    with opened() as memory:
        result = import_cards(memory, read_cards(path), activate)
        entries = memory.index.entries(f"id {AMONG}", listed(result.added + result.revised))
        memory.complete_vectors()
    counts = {name: len(getattr(result, name)) for name in ("added", "revised", "unchanged")}
    problems = [problem._asdict() for problem in result.problems]
    notes = list(map(str, result.notes))
    for line in notes[:_PROBLEMS_SHOWN]:
        note(f"warning: {line}")
    document = {
        **counts,
        "notes": notes,
        "cards": list(map(card_json, entries)),
        "problems": problems,
    }
    lines = [", ".join(f"{count:,} {name}" for name, count in counts.items()) + "."]
    if drafts := sum(entry.status == "draft" for entry in entries):
        advice = "`ome list --status draft` shows them and `ome approve REF` puts one to use"
        lines.append(f"{counted(drafts, 'draft')}: {advice}.")
    if problems:
        named = "".join(f"\n{problem}" for problem in result.problems[:_PROBLEMS_SHOWN])
        message = f"{counted(len(problems), 'card')} skipped; fix and import again:{named}"
        fail_with(as_json, document, lines, OmeError("invalid", message))
    emit(as_json, document, lines)


@commands.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is missing.")],
    as_json: Json = False,
) -> None:
    """Write every card as Markdown. Edit the files, then import them as revisions."""
    with opened() as memory:
        written = export_cards(memory, folder)
        mention_unlisted(memory, "untrusted", "suspended")
    line = f"Wrote {counted(len(written), 'card')}. After editing, run `ome import {folder}`."
    emit(as_json, [card_json(entry) | {"path": str(path)} for entry, path in written], [line])
