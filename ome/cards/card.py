"""A card's content. Hooks import this, so reading and validating live elsewhere."""

from typing import Any, NamedTuple

FORMAT = 1
MAX_CARD_BYTES = 32 * 1024
ACCOUNT = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"  # what a signer is called in a pool
UNREVIEWED = "unreviewed"  # a field of a card that activated itself

KINDS = ("lesson", "preference", "constraint", "decision", "pattern", "term", "task")
ALWAYS_BY_DEFAULT = ("preference", "constraint")
POLICIES = ("must", "should", "summary", "off")
GUARD_ACTIONS = ("block", "pause", "remind")  # the strictest first
TEXT_LISTS = ("use_when", "ignore_when", "triggers", "examples", "topics")
GUARD_LISTS = ("commands", "paths")
SCOPE_LISTS = ("projects", "families", "paths")


class Card(NamedTuple):
    key: str
    kind: str
    title: str
    summary: str
    use_when: list[str]
    ignore_when: list[str]
    triggers: list[str]
    examples: list[str]
    topics: list[str]
    guard: dict[str, Any]
    expires: str
    policy: str
    always: bool
    private: bool
    scope: dict[str, Any]
    extra: dict[str, Any]  # fields that a later OME may know
    rule: str

    @property
    def title_repeats_rule(self) -> bool:
        return " ".join(self.rule.split()).startswith(self.title.removesuffix("…"))

    @property
    def title_and_rule(self) -> str:
        return (
            self.rule
            if self.title_repeats_rule or self.title == self.rule
            else f"{self.title}: {self.rule}"
        )

    @property
    def is_unreviewed(self) -> bool:
        return self.extra.get(UNREVIEWED) is True

    def fields(self) -> dict[str, Any]:
        """The card as `schema.build_card` takes it."""
        known = self._asdict()
        unknown: dict[str, Any] = known.pop("extra")
        return unknown | known
