"""What a prompt's small words say: whether it asks for work, and what it rules out."""

import math
import re
from collections.abc import Callable
from itertools import pairwise

from ome.recall.tables import fitted_table
from ome.recall.terms import terms

CUE_SCALE = 1000  # weights are stored as whole numbers
_FIRST, _LAST = 40, 20  # the request usually opens or closes a long prompt
_NEGATIONS = frozenset("not no never without skip dont leave forget instead".split())  # noqa: SIM905
_CLAUSE_ENDS = frozenset([*",.;:!?\n", "but", "just"])


def tokens_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9']+|[^ \t\r]", text.lower().replace("’", "'"))


def cues_of(tokens: list[str], is_common: Callable[[str], object]) -> set[str]:
    """Uncommon words are blanked, so that the cues tell how a thing is said and not its topic."""
    ends = tokens[:_FIRST] + tokens[_FIRST:][-_LAST:]
    shape = ["<start>", *(token if is_common(token) else "<word>" for token in ends), "<end>"]
    return {*shape, *map(" ".join, pairwise(shape))}


def need(tokens: list[str]) -> float:
    """Higher for a prompt that is phrased like those that some card applies to."""
    weights = fitted_table("cues")
    cues = cues_of(tokens, weights.record)
    return sum(map(weights.number, cues)) / CUE_SCALE / math.sqrt(len(cues))


def negated_terms(tokens: list[str]) -> set[str]:
    """Those that occur only between a negation and the end of its clause."""
    negated: list[str] = []
    plain: list[str] = []
    current = plain
    for token in tokens:
        if token in _NEGATIONS or token.endswith("n't"):
            current = negated
        elif token in _CLAUSE_ENDS:
            current = plain
        else:
            current.append(token)
    if not negated:
        return set()
    return set(terms(" ".join(negated))).difference(terms(" ".join(plain)))
