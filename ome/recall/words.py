"""How well a prompt's words fit a card."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from ome.cards.card import Card
from ome.recall.gist import cosine, direction, gist, substance
from ome.recall.glossary import in_english
from ome.recall.network import Features
from ome.recall.phrasing import need, negated_terms, tokens_of
from ome.recall.tables import fitted_table
from ome.recall.terms import foreign_share, terms

REFERENCE_SIZE = 100  # about the largest library that the networks were fitted on
ALL_TEXTS = ""  # the key under which a table of counts has its total
_UNSEEN = 4  # added to each everyday count
_HEAD, _TAIL = 6000, 2000  # characters read from each end of a long paste


class CardWords(NamedTuple):
    """Worked out once, when the card is indexed."""

    weights: dict[str, float]
    triggers: list[list[str]]
    situations: list[list[str]]
    exceptions: list[list[str]]
    phrases: str  # the terms of each field in order, to find runs of them in
    foreign: float
    direction: str  # of its gist
    substance: float

    @classmethod
    def of(cls, card: Card) -> "CardWords":
        weights, situations = term_weights(card), _situations(card)
        fields = [*situations, *card.triggers, card.rule, card.summary]
        about = gist(gist_weights(weights))
        return cls(
            weights,
            _each(card.triggers),
            _each(situations),
            _each(card.ignore_when),
            "|".join(map(_spaced, _each(fields))),
            foreign_share(" ".join(fields)),
            direction(about),
            round(substance(about), 3),
        )


def term_weights(card: Card) -> dict[str, float]:
    weights: dict[str, float] = {}
    background = [card.rule, card.summary, *card.topics]
    for weight, texts in ((1, background), (2, _situations(card)), (3, card.triggers)):
        text = "\n".join(texts)
        for term in dict.fromkeys(terms(text) + _translated_terms(text)):
            weights[term] = weights.get(term, 0) + weight
    return weights


def gist_weights(weights: Mapping[str, float]) -> dict[str, int]:
    return {term: round(10 * _saturated(weight)) for term, weight in weights.items()}


class Prompt:
    def __init__(self, text: str) -> None:
        long = len(text) > _HEAD + _TAIL
        text = f"{text[:_HEAD]}\n{text[-_TAIL:]}" if long else text
        self.text = text.encode(errors="replace").decode()  # an argument may not be UTF-8
        self.sequence = terms(self.text)
        self.terms = {*self.sequence, *_translated_terms(self.text)}
        self.phrase = _spaced(self.sequence)
        self.pairs = {_spaced(pair) for pair in pairwise(self.sequence)}
        self.foreign = foreign_share(self.text)

    @cached_property
    def gist(self) -> list[int]:
        return gist(dict.fromkeys(self.terms, 1))

    @cached_property
    def need(self) -> float:
        return need(tokens_of(self.text))

    @cached_property
    def negated(self) -> set[str]:
        return negated_terms(tokens_of(in_english(self.text)))

    def says_trigger(self, card: CardWords) -> bool:
        """One word is too weak a sign: it often has another sense."""
        return any(len(words) > 1 and _spaced(words) in self.phrase for words in card.triggers)

    def quotes(self, phrase: str) -> bool:
        """Word for word, because terms leave out the "not" that can reverse a phrase."""
        wanted, said = (re.findall(r"\w+", text.casefold()) for text in (phrase, self.text))
        if foreign_share(phrase):
            return "".join(wanted) in "".join(said)
        return bool(wanted) and _spaced(wanted) in _spaced(said)


class Rarity:
    """How telling a term is. Everyday usage steadies it, since one card has no statistics."""

    def __init__(self, cards_with: Mapping[str, int], library_size: int) -> None:
        self.size = min(library_size, REFERENCE_SIZE)
        self._cards_with = cards_with
        self._scale = self.size / max(library_size, 1)
        self._everyday = fitted_table("term_counts")
        self._texts = self._everyday.number(ALL_TEXTS)
        self._of = cache(self._work_out)

    def __call__(self, term: str) -> float:
        return self._of(term)

    def total(self, some: Iterable[str]) -> float:
        return math.fsum(map(self._of, some))

    def mass(self, some: Iterable[str]) -> float:
        return math.hypot(*map(self._of, sorted(some))) ** 2

    def strength(self, card: CardWords, some: Iterable[str]) -> float:
        rarity, weights = self._of, card.weights
        return math.fsum([rarity(term) ** 2 * _saturated(weights[term]) for term in some])

    def _work_out(self, term: str) -> float:
        count = self._cards_with.get(term, 0)
        here = max(1, count * self._scale) if count else 0
        everyday = (self._everyday.number(term) + _UNSEEN) / self._texts
        return -math.log((here + REFERENCE_SIZE * everyday) / (self.size + REFERENCE_SIZE)) / 6


def word_features(prompt: Prompt, card: CardWords, rarity: Rarity) -> Features:
    shared = prompt.terms & card.weights.keys()
    strength = rarity.strength(card, shared)
    prompt_mass = rarity.mass(prompt.terms) or 1
    card_mass = rarity.strength(card, card.weights) or 1

    def found(phrases: list[list[str]]) -> list[tuple[float, float]]:
        """For each phrase that the prompt touches: how much of it is there, and what share."""
        touched = [set(phrase) for phrase in phrases if not prompt.terms.isdisjoint(phrase)]
        amounts = [(rarity.total(each & prompt.terms), rarity.total(each)) for each in touched]
        return [(present, present / whole) for present, whole in amounts] or [(0, 0)]

    triggers, situations = found(card.triggers), found(card.situations)
    excepted = {term for phrase in card.exceptions for term in phrase}
    return {
        "words": math.log1p(2 * strength),
        "words_cosine": strength / math.sqrt(prompt_mass * card_mass),
        "prompt_covered": rarity.mass(shared) / prompt_mass,
        "card_covered": strength / card_mass,
        "shared_terms": math.log1p(len(shared)),
        "shared_pairs": min(3, sum(pair in card.phrases for pair in prompt.pairs)),
        "rarest_shared": max(map(rarity, shared), default=0),
        "trigger_covered": max(share for _, share in triggers),
        "trigger_complete": max(amount if share == 1 else 0 for amount, share in triggers),
        "trigger_said": prompt.says_trigger(card),
        "situation_covered": max(share for _, share in situations),
        "phrase_found": max(amount for amount, _ in triggers + situations),
        "exception_covered": max(share for _, share in found(card.exceptions)),
        "exception_only": rarity.total((prompt.terms & excepted) - shared),
        "negated": rarity.strength(card, shared & prompt.negated) / (strength or 1),
        "gist": cosine(prompt.gist, card.direction),
        "prompt_length": math.log1p(len(prompt.terms)),
        "prompt_need": prompt.need,
        "prompt_substance": substance(prompt.gist),
        "prompt_foreign": prompt.foreign,
        "both_foreign": min(prompt.foreign, card.foreign),
        "card_length": math.log1p(len(card.weights)),
        "card_substance": card.substance,
        "card_has_triggers": bool(card.triggers),
        "library_size": math.log(max(rarity.size, 1)),
    }


def _situations(card: Card) -> list[str]:
    return [card.title, *card.use_when, *card.examples, *card.guard.get("commands", [])]


def _translated_terms(text: str) -> list[str]:
    english = in_english(text)
    return [] if english == text else terms(english)


def _saturated(weight: float) -> float:
    return weight / (weight + 1.2)


def _each(texts: Iterable[str]) -> list[list[str]]:
    return list(filter(None, map(terms, texts)))


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
