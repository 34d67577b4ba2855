"""Each prompt against libraries of several sizes, measured with the hook's own code."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ome.cards.card import Card
from ome.memory.evaluation import Case
from ome.recall import ranking
from ome.recall.encoder import Encoder
from ome.recall.entering import insert_cards, set_recallable
from ome.recall.index import Entry, Index
from ome.recall.meaning import PromptMeaning
from ome.recall.network import Features
from ome.recall.scope import Place
from ome.recall.vectors import encode_cards
from ome.recall.words import CardWords, Prompt, Rarity
from training.ranker.sets import LabelledSet

NETWORKS = ("with_meaning", "words_only")
WHOLE, MERGED, SMALL_SIZES = "whole", "merged", (1, 5, 20)
_MERGED_EVERY = 3  # prompts, since a large library is slow to try


class Trial(NamedTuple):
    library: str  # WHOLE, MERGED, or the size of a small one
    size: int
    case: Case
    entries: list[Entry]
    rows: list[Features]


class Library:
    def __init__(self, cards: Sequence[Card], encoder: Encoder) -> None:
        self.index = index = Index(":memory:", 0)
        insert_cards(index, {card.key: card for card in cards})
        set_recallable(index, index.entries(), lambda _: True)
        list(encode_cards(index, encoder, index.without_vectors()))
        self.entries = index.entries()
        stored = index.words(entry.number for entry in self.entries)
        self.words = {number: CardWords(*row) for number, row in stored.items()}
        self.rarity = self._rarity(self.entries)

    def trial(self, name: str, case: Case, prompt: Prompt, meaning: PromptMeaning | None) -> Trial:
        entries = ranking.shortlist(self.index, prompt, meaning, Place()) if prompt.terms else []
        rows = ranking.measure(self.index, prompt, meaning, entries, self.words, self.rarity)
        return Trial(name, len(self.entries), case, entries, rows)

    def small_trial(self, whole: Trial, prompt: Prompt, meaning: PromptMeaning | None) -> Trial:
        chance = random.Random(whole.case.prompt)
        cards = self._sample(whole, chance.choice(SMALL_SIZES), chance)
        sharing = [e for e in cards if prompt.terms & self.words[e.number].weights.keys()]
        entries = cards if meaning and prompt.terms else sharing
        rows = ranking.measure(
            self.index, prompt, meaning, entries, self.words, self._rarity(cards)
        )
        there = [e.card.key for e in cards if e.card.key in whole.case.expected]
        return Trial(
            str(len(cards)), len(cards), whole.case._replace(expected=there), entries, rows
        )

    def _sample(self, whole: Trial, size: int, chance: random.Random) -> list[Entry]:
        """People teach what they work on, so the right card and a look-alike are there more often
        than chance would have it."""
        expected = whole.case.expected
        right = [e for e in self.entries if e.card.key in expected[:1] and chance.random() < 0.5]
        lures = [e for e in whole.entries[:2] if e.id not in expected and chance.random() < 0.1]
        chosen = (right + lures)[:size]
        others = [entry for entry in chance.sample(self.entries, size + 3) if entry not in chosen]
        return (chosen + others)[:size]

    def _rarity(self, entries: Sequence[Entry]) -> Rarity:
        counts = Counter(term for entry in entries for term in self.words[entry.number].weights)
        return Rarity(counts, len(entries))


def run_trials(
    some: Sequence[LabelledSet], every_card: Sequence[Card], encoder: Encoder
) -> Iterator[tuple[str, Trial]]:
    """Each trial with the name of the network that it is for."""
    merged = Library(every_card, encoder)
    for labelled in some:
        library = Library(labelled.cards, encoder)
        for at, case in enumerate(labelled.cases):
            prompt = Prompt(case.prompt)
            for name, meaning in zip(NETWORKS, (PromptMeaning(encoder, prompt), None), strict=True):
                whole = library.trial(WHOLE, case, prompt, meaning)
                yield name, whole
                yield name, library.small_trial(whole, prompt, meaning)
                if at % _MERGED_EVERY == 0:
                    yield name, merged.trial(MERGED, case, prompt, meaning)
