"""What the tables of rules are made of, and how their findings are gathered and replaced.

A pattern starts at a fixed word or a token's edge and repeats within bounds, so time is linear.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

HERE = "\0"  # in a cue, the place of the value within its sentence
_REACH = 80
_SENTENCE_END = re.compile(r"[.?] (?=[A-Z])|[。\n]")


class Finding(NamedTuple):
    kind: str
    start: int
    end: int


class Rule:
    """Finds the group `it` of a pattern, or its whole match when there is no such group.

    The value must pass `test`; the rest of its sentence must hold the cue `near` and lack the cue
    `unless`. Only ASCII makes a word, so that words have edges in Chinese text too.
    `needs` lists lower-case pieces of which every match has one: without any, the search is spared.
    So it is in a text with no `run` of characters free of white space.
    """

    def __init__(
        self,
        kind: str,
        pattern: str,
        test: Callable[[str], bool] = bool,
        *,
        near: str = "",
        unless: str = "(?!)",
        needs: str = "",
        run: int = 0,
    ) -> None:
        self.kind = kind
        self.needs, self.run = needs.split() or [""], run
        self._sources, self._test = (pattern, f"(?i){near}", f"(?i){unless}"), test

    @cached_property
    def _compiled(self) -> list[re.Pattern[str]]:
        return [re.compile(source, re.ASCII) for source in self._sources]

    def find(self, text: str) -> Iterator[Finding]:
        pattern, near, unless = self._compiled
        group = pattern.groupindex.get("it", 0)
        for match in pattern.finditer(text):
            if self._test(match[group]):
                sentence = _sentence_around(text, *match.span(group))
                if near.search(sentence) and not unless.search(sentence):
                    yield Finding(self.kind, *match.span(group))


def find(rules: Iterable[Rule], text: str) -> list[Finding]:
    has, longest = text.lower().__contains__, max(map(len, text.split()), default=0)
    possible = (rule for rule in rules if longest >= rule.run and any(map(has, rule.needs)))
    return merge(found for rule in possible for found in rule.find(text))


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """In order of position. Overlapping findings become one, of the kind that came first."""
    merged: list[Finding] = []
    for finding in sorted(findings, key=lambda found: found.start):
        if merged and finding.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, finding.end))
        else:
            merged.append(finding)
    return merged


def replace(text: str, findings: Iterable[Finding], placeholder: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for kind, start, end in findings:
        pieces += [text[position:start], placeholder(kind)]
        position = end
    return "".join([*pieces, text[position:]])


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def one_of(listing: str) -> str:
    """A pattern for any of the listed patterns, which white space separates."""
    return f"(?:{'|'.join(listing.split())})"


def cue(listing: str, chinese: str = "") -> str:
    """A pattern for any of the words or their plain inflections, also as part of snake_case."""
    english = rf"(?<![a-z]){one_of(listing)}(?:e?[sd]|ing)?(?![a-z])"
    return f"(?:{'|'.join([english, *chinese.split()])})"


def _sentence_around(text: str, start: int, end: int) -> str:
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _REACH])[0]
    return before + HERE + after
