"""Keeping users' text as text, where control characters could do or hide something."""

import re

# Controls, direction overrides, and invisible characters. Joiners stay: scripts and emoji use them.
_ACTIVE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """Spell out such characters as escapes. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():  # the usual case, without compiling the pattern
        return text
    return re.sub(_ACTIVE, lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, width: int = 0) -> str:
    line = " ".join(visible(text).split())
    return line[: width - 1] + "…" if 0 < width < len(line) else line
