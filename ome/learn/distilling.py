"""Having a language model write complete cards from the user's turns, within a daily cap."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files

from ome.cards.card import Card
from ome.cards.schema import derive_key, derive_title
from ome.errors import OmeError
from ome.learn.answers import Distilled, read_answer, without_homes
from ome.learn.drafting import Lesson
from ome.learn.evidence import Said, excerpt, threads_citing
from ome.learn.providers import ask_model, choose_provider
from ome.learn.scanning import context_of
from ome.learn.wording import as_rule
from ome.library.journal import Journal
from ome.memory.core import Memory
from ome.recall.index import AMONG, Entry, listed

_TURNS_IN_A_CALL = 30
_CONTEXT = 600  # characters of what the agent had said
Reach = Callable[[Sequence[Said]], tuple[list[str], int]]


class Distiller:
    def __init__(self, memory: Memory, ledger: Journal, most_calls: int) -> None:
        """Calls are counted in `ledger`, which is the real journal even in a dry run."""
        self.memory, self.ledger, self.most_calls = memory, ledger, most_calls

    def distil(
        self, turns: Sequence[Said], reach: Reach
    ) -> Iterator[tuple[list[Said], list[Lesson]]]:
        """The turns that each call read, and their lessons. When no model answers, it stops."""
        by_host = defaultdict(list)
        for said in turns:
            if self._in_use([said]) or not threads_citing(self.memory.journal, [said]):
                by_host[said.host].append(said)
            else:  # the user has turned down what it taught
                yield [said], []
        batches = [
            some[start : start + _TURNS_IN_A_CALL]
            for some in by_host.values()
            for start in range(0, len(some), _TURNS_IN_A_CALL)
        ][: self.most_calls]
        with self.memory.observer.progress("Asking the model", len(batches)) as advance:
            for batch in batches:
                try:
                    found = self._ask(batch)
                except OmeError as fault:
                    if fault.code not in ("no_model", "capped"):
                        raise
                    self.memory.observer.warn(fault)
                    return
                yield batch, [self._lesson(each, reach) for each in found]
                advance(1)

    def prove(self) -> str:
        """Distil a made-up correction, and save nothing. Returns the rule that came back."""
        turn = Said(0, "", "", "", 0, "", "", "", "", "No, never use pip here. We use uv.", True)
        if found := self._ask([turn]):
            return found[0].card.rule
        raise OmeError("no_model", "the model found no lesson in a plain one; set learn.model")

    def _ask(self, turns: Sequence[Said]) -> list[Distilled]:
        settings, context = self.memory.settings, context_of(turns)
        provider = choose_provider(settings, turns[0].host)
        rows = [
            {
                "turn": number,
                "agent": without_homes(excerpt(context.get(said.id, ""), _CONTEXT)),
                "user": without_homes(said.text),
            }
            for number, said in enumerate(turns, 1)
        ]
        with self.ledger.transaction():
            if self.ledger.calls_today() >= settings["learn.daily_calls"]:
                cure = "run `ome learn` tomorrow, or raise the setting learn.daily_calls"
                raise OmeError("capped", f"today's model calls are used up; {cure}")
            call = self.ledger.count_call(provider)
        instructions = files("ome.learn").joinpath("instructions.md").read_text("utf-8")
        try:
            answer = ask_model(
                provider,
                settings["learn.model"],
                instructions,
                json.dumps(rows, ensure_ascii=False, indent=1),
            )
            return read_answer(answer, turns, [f"{row['agent']} {row['user']}" for row in rows])
        except OmeError as fault:
            self.ledger.call_failed(call, str(fault))
            raise

    def _lesson(self, distilled: Distilled, reach: Reach) -> Lesson:
        card, turns, everywhere, quote = distilled
        projects, places = reach(turns)
        quoting = bool(quote and projects and self.memory.settings["learn.auto_activate"])
        if quoting:
            card = _in_users_words(card, as_rule(quote))
        if projects and not (everywhere and (places > 1 or not quoting)):
            card = card._replace(scope={"projects": projects})
        earlier = self._in_use(turns)
        if active := next((entry for entry in earlier if entry.status == "active"), None):
            return Lesson(_enriched(active.card, card), turns, places, False, active)
        return Lesson(card, turns, places, quoting, next(iter(earlier), None))

    def _in_use(self, turns: Sequence[Said]) -> list[Entry]:
        """The cards that these turns already gave."""
        threads = listed(threads_citing(self.memory.journal, turns))
        cards = f"SELECT card FROM statements WHERE thread {AMONG}"
        return self.memory.index.entries(
            f"id IN ({cards}) AND +status IN ('active', 'draft')", threads
        )


def _in_users_words(card: Card, rule: str) -> Card:
    """Of the model's text there stays only what helps to find the card, and is never injected."""
    title = derive_title(rule)
    return card._replace(key=derive_key(title), title=title, rule=rule, ignore_when=[])


def _enriched(vouched: Card, distilled: Card) -> Card:
    """The user has approved this rule, so the model only fills in what it lacks."""
    lacking = ("use_when", "ignore_when", "triggers", "examples", "guard")
    return vouched._replace(
        **{name: getattr(vouched, name) or getattr(distilled, name) for name in lacking}
    )
