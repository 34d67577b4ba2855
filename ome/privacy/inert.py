"""Keeping users' text as text, where control characters could do or hide something."""

import re

# Controls, direction overrides, and invisible characters. Joiners stay: scripts and emoji use them.
_ACTIVE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)

# All else that draws nothing: soft hyphens, fillers, joiners, selectors and layout controls.
INVISIBLE = (
    f"(?:{_ACTIVE}|[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c-\u200f"
    "\u206a-\u206f\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufffc\U00013430-\U00013440"
    "\U0001bca0-\U0001bca3\U0001d159\U0001d173-\U0001d17a\U000e0080-\U000e0fff])"
)
_EMOJI = "[©®‼⁉™ℹ\u2190-\u27ff\u2900-\u2bff〰〽㊗㊙\U0001f000-\U0001faff]"
_JOINING_SCRIPT = "[\u0620-\u0dff\u1000-\u109f\u1780-\u17b3\u17b6-\u17d3\u1820-\u18aa]"
_FLAG_REGIONS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in region)
    for region in ("gbeng", "gbsct", "gbwls")
)
# Each honest use follows a character that shows, so none of them admits a run.
_HONEST = (
    f"(?<={_EMOJI})\ufe0f?\u200d(?={_EMOJI})",
    f"(?<={_EMOJI})[\ufe0e\ufe0f]",
    "(?<=[0-9#*])\ufe0f(?=\u20e3)",  # a keycap
    f"(?<=\U0001f3f4)(?:{_FLAG_REGIONS})\U000e007f",
    f"(?<={_JOINING_SCRIPT})[\u200c\u200d]",
    "(?<=[\u1820-\u18aa])[\u180b-\u180f]",  # a Mongolian letter's form
    "(?<=[\u3400-\u9fff])[\ufe00-\ufe02\U000e0100-\U000e010f]",  # an ideograph's form
)
_HONEST_OR_HIDDEN = f"(?={INVISIBLE})(?:{'|'.join(_HONEST)}|(?P<hidden>.))"


def visible(text: str) -> str:
    """Spell out such characters as escapes. Newlines and tabs stay."""
    if text.replace("\n", "").isprintable():  # the usual case, without compiling the pattern
        return text
    return re.sub(_ACTIVE, _spelt, text)


def revealed(text: str) -> str:
    """Spell out every invisible character, except where an emoji or a script needs it."""
    return re.sub(
        _HONEST_OR_HIDDEN, lambda found: _spelt(found) if found["hidden"] else found[0], text
    )


def first_hidden(text: str) -> int | None:
    """The position of the first character that `revealed` spells out."""
    matches = re.finditer(_HONEST_OR_HIDDEN, text)
    return next((found.start() for found in matches if found["hidden"]), None)


def one_line(text: str, width: int = 0) -> str:
    line = " ".join(visible(text).split())
    return line[: width - 1] + "…" if 0 < width < len(line) else line


def _spelt(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1]
