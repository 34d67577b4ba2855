"""Scoring cards for a prompt: a shortlist from the index, then one calibrated score for each."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ome.recall.index import Entry, Index, rarest
from ome.recall.network import Features, fitted, probability
from ome.recall.scope import Place, why_not_here
from ome.recall.words import REFERENCE_SIZE, CardWords, Prompt, Rarity, word_features

if TYPE_CHECKING:
    from ome.recall.meaning import PromptMeaning

SHORTLIST = 10  # by words, and as many again by meaning
_TRIGGER_SCORE = 0.6  # under the share of such matches that are right in the training sets
_RIVALS = 5


class Scored(NamedTuple):
    entry: Entry
    score: float
    features: Features


def rank(
    index: Index, prompt: Prompt, meaning: "PromptMeaning | None", place: Place
) -> list[Scored]:
    """Best first."""
    entries = shortlist(index, prompt, meaning, place)
    if meaning:  # only some of a large pool's cards have vectors
        encoded = index.vectors(entry.number for entry in entries)
        entries = [entry for entry in entries if entry.number in encoded]
    words = {n: CardWords(*row) for n, row in index.words(e.number for e in entries).items()}
    counted = prompt.terms.union(*(each.weights for each in words.values()))
    rarity = Rarity(index.cards_with(counted), index.recallable_count())
    network = fitted("with_meaning" if meaning else "words_only")
    handicap = network["allowance"] * excess(index.count_in_scope(place.audiences()))
    scored = [
        Scored(entry, score(network, features, handicap), features)
        for entry, features in zip(
            entries, measure(index, prompt, meaning, entries, words, rarity), strict=True
        )
    ]
    return sorted(scored, key=lambda each: (-each.score, -each.features["fit"], each.entry.id))


def excess(library_size: int) -> float:
    """More cards give more matches by chance, so the log-odds fall in step with this."""
    return math.log(max(1, library_size / REFERENCE_SIZE))


def score(network: Mapping[str, object], features: Features, handicap: float = 0) -> float:
    """A trigger said outright is the user's own instruction, so it sets a floor."""
    return max(probability(network, features, handicap), _TRIGGER_SCORE * features["trigger_said"])


def shortlist(
    index: Index, prompt: Prompt, meaning: "PromptMeaning | None", place: Place
) -> list[Entry]:
    # Twice as many as needed, because expiry and paths are checked only here.
    lookup = rarest(index.cards_with(prompt.terms))
    lists = [index.matching(lookup, 2 * SHORTLIST, place.audiences())]
    if meaning:
        from ome.recall.meaning import Wholes

        scope = place.audiences()
        wholes = index.remembered(
            f"{scope} {index.shown}", lambda: Wholes(index.whole_vectors(scope))
        )
        lists.append(meaning.nearest(wholes, 2 * SHORTLIST))
    chosen: dict[int, Entry] = {}
    for numbers in lists:
        halves = map(index.by_numbers, (numbers[:SHORTLIST], numbers[SHORTLIST:]))
        here = (entry for half in halves for entry in half if not why_not_here(entry.card, place))
        chosen |= {entry.number: entry for entry in islice(here, SHORTLIST)}
    return list(chosen.values())


def measure(
    index: Index,
    prompt: Prompt,
    meaning: "PromptMeaning | None",
    entries: Sequence[Entry],
    words: Mapping[int, CardWords],
    rarity: Rarity,
) -> list[Features]:
    """The features of each entry: its own, then how it stands against its rivals."""
    rows = [word_features(prompt, words[entry.number], rarity) for entry in entries]
    for row in rows:
        row["fit"] = row["gist"] + 0.2 * row["words"]
    _add_standing(rows, "words", usual=0.3)
    _add_standing(rows, "gist", usual=0.2)
    if meaning:
        from ome.recall.meaning import CardVectors

        vectors = index.vectors(entry.number for entry in entries)
        for entry, row in zip(entries, rows, strict=True):
            row |= meaning.features(CardVectors(*vectors[entry.number]), words[entry.number])
            closeness = (row["meaning"] + row["card_pieces"] + row["prompt_pieces"]) / 2
            row["fit"] = (closeness + row["fit"]) / 2
        _add_standing(rows, "meaning", usual=0.2)
    _add_standing(rows, "fit", usual=0.3)
    return rows


def _add_standing(rows: Sequence[Features], name: str, usual: float) -> None:
    """Where a small library lacks rivals, cards of the `usual` value stand in."""
    for row in rows:
        others = [other[name] for other in rows if other is not row]
        rivals = sorted(others + [usual] * _RIVALS, reverse=True)[:_RIVALS]
        row[f"{name}_behind"] = max(0, rivals[0] - row[name])
        row[f"{name}_ahead"] = max(0, row[name] - rivals[0])
        row[f"{name}_crowd"] = sum(rivals) / _RIVALS
