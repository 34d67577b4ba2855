"""Editing JSON or JSONC in place, so that taking an addition out again restores every byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Route = Sequence[str | int]
_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:\ufeff]*")
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")


class _Child(NamedTuple):
    key: str | int
    start: int  # of its name, in an object
    value: int
    end: int


def without_comments(text: str) -> str:
    """Plain JSON, with everything in its old position. Trailing commas go too."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def append(text: str, route: Route, value: Any, name: str | None = None) -> str:
    """Add a last item to the array at `route`, or with `name` a last member to the object."""
    opening = _locate(plain := without_comments(text), route)
    children = _children(plain, opening)
    outer = _line_break(text, opening)
    unit = found[1] if (found := re.search(r"\n([ \t]+)\S", text)) else "  "
    item = json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", outer + unit)
    item = outer + unit + ("" if name is None else f"{json.dumps(name)}: ") + item
    at, inserted = (children[-1].end, "," + item) if children else (opening + 1, item + outer)
    return text[:at] + inserted + text[at:]


def replace(text: str, route: Route, value: Any) -> str:
    start = _locate(plain := without_comments(text), route)
    return text[:start] + json.dumps(value, ensure_ascii=False) + text[_end(plain, start) :]


def remove(text: str, route: Route) -> str:
    opening = _locate(plain := without_comments(text), route[:-1])
    children = _children(plain, opening)
    at = _position(children, route[-1])
    if at > 0:
        gap = text[children[at - 1].end : children[at].start]
        return text[: children[at - 1].end] + _comments(gap) + text[children[at].end :]
    if len(children) > 1:
        gap = text[children[0].end : children[1].start]
        return text[: children[0].start] + _comments(gap) + text[children[1].start :]
    closing = _skip(plain, children[0].end)
    tail = _without_comma(text[children[0].end : closing]).removeprefix(_line_break(text, opening))
    gap = text[opening + 1 : children[0].start]
    return text[: opening + 1] + _comments(gap) + tail + text[closing:]


def holds_a_comment(text: str, route: Route) -> bool:
    start = _locate(plain := without_comments(text), route)
    value = text[start : _end(plain, start)]
    return _blanked(_COMMENT, value) != value


def _comments(gap: str) -> str:
    """What must stay of the text between two children, when one of them goes."""
    return _without_comma(gap) if "/" in gap else ""


def _without_comma(gap: str) -> str:
    at = _blanked(_COMMENT, gap).find(",")
    return gap if at < 0 else gap[:at] + gap[at + 1 :]


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _locate(text: str, route: Route) -> int:
    start = _skip(text, 0)
    for key in route:
        children = _children(text, start)
        start = children[_position(children, key)].value
    return start


def _position(children: Sequence[_Child], key: str | int) -> int:
    """Of a repeated name, parsers keep the last."""
    return max(at for at, child in enumerate(children) if child.key == key)


def _children(text: str, opening: int) -> list[_Child]:
    children: list[_Child] = []
    start = _skip(text, opening + 1)
    while text[start] not in "]}":
        key, value = len(children), start
        if text[opening] == "{":
            key, name_end = _DECODER.raw_decode(text, start)
            value = _skip(text, name_end)
        children.append(_Child(key, start, value, _end(text, value)))
        start = _skip(text, children[-1].end)
    return children


def _end(text: str, start: int) -> int:
    return _DECODER.raw_decode(text, start)[1]


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _line_break(text: str, at: int) -> str:
    """A newline in the file's own style, then the indentation of the line that holds `at`."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return ("\r\n" if "\r\n" in text else "\n") + line[: len(line) - len(line.lstrip(" \t"))]
