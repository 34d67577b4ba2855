"""Reading cards from files and folders. A bad card is named and never hides the others."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ome.cards.files import Problem
from ome.cards.typed import TypedCard, read_fields, read_json_object, read_markdown
from ome.errors import FormatError, OmeError

MAX_FILE_BYTES = 256 * 1024 * 1024
_MARKDOWN, _JSON_LINES = (".md", ".markdown"), (".jsonl", ".ndjson")


class Found(NamedTuple):
    path: str
    line: int
    typed: TypedCard


def read_cards(path: str) -> Iterator[Found | Problem]:
    if not os.path.exists(path):
        raise OmeError("not_found", f"there is no {path}; give a file or a folder of cards")
    files = _card_files(path) if os.path.isdir(path) else [path]
    if not files:
        raise OmeError("not_found", f"{path} holds no .md or .jsonl file; give one that does")
    for file in files:
        try:
            yield from _read_file(file)
        except FormatError as error:
            yield Problem(file, error.line, str(error))
        except OSError as error:
            yield Problem(file, 1, f"cannot be read ({error.strerror}); check the file")


def read_text(path: str) -> str:
    if os.path.getsize(path) > MAX_FILE_BYTES:
        raise FormatError(f"a file holds at most {MAX_FILE_BYTES >> 20} MiB; split it")
    try:
        text = Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError("not UTF-8; save the file as UTF-8", line=line) from None
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Those that are not blank."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _card_files(folder: str) -> list[str]:
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        wanted = [name for name in names if name.lower().endswith(_MARKDOWN + _JSON_LINES)]
        files += [os.path.join(parent, name) for name in wanted if not name.startswith(".")]
    return sorted(files)


def _read_file(path: str) -> Iterator[Found | Problem]:
    text = read_text(path)
    name, start = path.lower(), text.lstrip()[:3]
    if not start:
        raise FormatError("the file is empty; write a card in it")
    if not name.endswith(_MARKDOWN) and start.startswith(("[", "{\n")):
        raise FormatError("this is one JSON document; write each card on a line of its own")
    if name.endswith(_MARKDOWN) or start == "---":
        yield Found(path, 1, read_markdown(text))
    elif name.endswith(_JSON_LINES) or start.startswith("{"):
        for number, line in numbered_lines(text):
            try:
                yield Found(path, number, read_fields(read_json_object(line).items()))
            except FormatError as error:
                yield Problem(path, number, str(error))
    else:
        raise FormatError("expected a Markdown card with front matter, or JSON Lines")
