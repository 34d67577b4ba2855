"""How often everyday prompts and cards use each term and word piece, and how prompts are put."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ome.recall.encoder import Encoder
from ome.recall.meaning import card_texts, read
from ome.recall.phrasing import CUE_SCALE, cues_of, tokens_of
from ome.recall.words import ALL_TEXTS, Prompt
from training.ranker.sets import LabelledSet

_COMMON_TOKENS, _LEAST_USES = 800, 3


def term_counts(sets: Sequence[LabelledSet]) -> dict[str, bytes]:
    return _counted(Prompt(text).terms for text in _texts(sets))


def piece_counts(sets: Sequence[LabelledSet], encoder: Encoder) -> dict[str, bytes]:
    return _counted(set(map(str, each.pieces)) for each in read(encoder, _texts(sets)))


def cue_weights(sets: Sequence[LabelledSet]) -> dict[str, bytes]:
    """A logistic regression from a prompt's phrasing to whether any card applies."""
    cases = [case for each in sets for case in each.cases]
    tokens = [tokens_of(case.prompt) for case in cases]
    uses = Counter(token for each in tokens for token in dict.fromkeys(each))
    common = dict(uses.most_common(_COMMON_TOKENS))
    cues = [cues_of(each, common.get) for each in tokens]
    uses = Counter(cue for each in cues for cue in each)
    rows = [{c: 1 / math.sqrt(len(each)) for c in each if uses[c] >= _LEAST_USES} for each in cues]
    columns, labels = DictVectorizer(), [bool(case.expected) for case in cases]
    model = LogisticRegression(C=4, max_iter=500).fit(columns.fit_transform(rows), labels)
    weights = zip(columns.feature_names_, model.coef_[0], strict=True)
    return _records({cue: round(weight * CUE_SCALE) for cue, weight in weights})


def _texts(sets: Sequence[LabelledSet]) -> list[str]:
    prompts = [case.prompt for each in sets for case in each.cases]
    return prompts + [card_texts(card)[0] for each in sets for card in each.cards]


def _counted(texts: Iterable[set[str]]) -> dict[str, bytes]:
    return _records(Counter(unit for units in texts for unit in (ALL_TEXTS, *units)))


def _records(numbers: Mapping[str, int]) -> dict[str, bytes]:
    return {key: number.to_bytes(2, "little", signed=True) for key, number in numbers.items()}
