"""Finding the user's own names, however code and prose spell them."""

import re
from collections.abc import Iterator, Mapping

from ome.privacy.generic import is_generic
from ome.privacy.rules import Finding

_CJK = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]")
_JOINT = r"(?:[\s._/\\+-]|%20){0,3}"


def find_names(text: str, names: Mapping[str, str]) -> Iterator[Finding]:
    # Longest first, so that a name inside another does not decide the kind.
    for name in sorted(filter(_identifies, names), key=len, reverse=True):
        for match in _spellings(name).finditer(text):
            start, end = match.span(1)
            if _is_edge(text, start) and _is_edge(text, end):
                yield Finding(names[name], start, end)


def _identifies(name: str) -> bool:
    letters = sum(map(str.isalnum, name))
    return letters >= (2 if _CJK.search(name) else 3) and not is_generic(name)


def _spellings(name: str) -> re.Pattern[str]:
    """The name's words in any case, however joined. Looking ahead finds overlapping matches too."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    parts = [re.escape(part) for part in re.split(r"[\s._/\\+-]", spaced) if part]
    return re.compile(f"(?=({_JOINT.join(parts)}))", re.IGNORECASE)


def _is_edge(text: str, at: int) -> bool:
    """Whether a word can end here. Chinese has no spaces, so in it a word can end anywhere."""
    pair = text[max(0, at - 1) : at + 1]
    if len(pair) < 2 or not pair.isalnum() or _CJK.search(pair):
        return True
    before, after = pair[0], pair[1]
    hump = after.isupper() and (before.islower() or text[at + 1 : at + 2].islower())
    escaped = re.search(r"(?:\\[nrt]|%[\dA-F]{2})$", text[max(0, at - 3) : at])
    return hump or before.isdigit() != after.isdigit() or bool(escaped)
