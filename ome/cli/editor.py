"""Handing a card to the user's editor, without ever losing what they typed."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from ome.cards.card import Card
from ome.cards.markdown import card_text
from ome.cards.typed import read_markdown
from ome.cli.terminal import ask, interactive, note
from ome.errors import FormatError, OmeError
from ome.importers.text import read_text
from ome.privacy.refusal import refuse_credentials


def in_editor(card: Card) -> Card:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    if not (editor or interactive()):
        raise OmeError(
            "no_terminal", "there is no terminal for an editor; use --rule or set EDITOR"
        )
    fallback, posix = ("notepad", False) if os.name == "nt" else ("vi", True)
    try:
        command = shlex.split(editor or fallback, posix=posix)
    except ValueError as error:
        raise OmeError("editor", f"cannot read the editor {editor!r} ({error}); fix it") from None
    handle, path = tempfile.mkstemp(prefix="ome-", suffix=".md")
    os.close(handle)
    Path(path).write_bytes(card_text(card).encode())
    while True:
        if subprocess.run([*command, path], check=False).returncode:
            raise OmeError(
                "editor", f"the editor failed, so nothing changed; your text is in {path}"
            )
        try:
            edited = read_markdown(read_text(path)).card
            refuse_credentials(edited)
        except OmeError as error:
            where = f"{path}:{error.line}" if isinstance(error, FormatError) else path
            if not interactive():
                raise OmeError(error.code, f"{where}: {error}. Your text is still there") from None
            note(f"{where}: {error}")
            if not ask("Edit it again?", default=True):
                raise OmeError(error.code, f"nothing changed; your text is in {path}") from None
        else:
            os.remove(path)
            return edited
