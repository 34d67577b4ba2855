"""How often cards are used. A card's revisions count together."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ome.memory.core import Memory


@dataclass
class Use:
    occasions: Counter[str] = field(default_factory=Counter)  # start, prompt, pause and so on
    feedback: Counter[str] = field(default_factory=Counter)
    last: float = 0


class Rates(NamedTuple):
    prompts: int
    matched: int


def use_by_thread(memory: Memory, days: float | None = None) -> dict[str, Use]:
    threads = dict(memory.index.rows("SELECT id, thread FROM cards"))
    uses: dict[str, Use] = defaultdict(Use)
    counts = "count(*), max(time) FROM {} WHERE time >= ? GROUP BY 1, 2"
    for card, occasion, count, last in memory.journal.rows(
        f"SELECT card, occasion, {counts.format('deliveries')}", _since(days)
    ):
        use = uses[threads.get(card, "")]
        use.occasions[occasion] += count
        use.last = max(use.last, last)
    for card, verdict, count, _ in memory.journal.rows(
        f"SELECT card, verdict, {counts.format('feedback')}", _since(days)
    ):
        uses[threads.get(card, "")].feedback[verdict] += count
    return uses


def prompt_rates(memory: Memory, days: float | None = None) -> Rates:
    sql = "SELECT count(*), coalesce(sum(matched), 0) FROM questions WHERE time >= ?"
    return Rates(*memory.journal.rows(sql, _since(days))[0])


def _since(days: float | None) -> float:
    return time.time() - days * 24 * 3600 if days else 0
