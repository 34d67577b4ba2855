"""How close a prompt is to a card in meaning."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ome.cards.card import Card
from ome.recall.encoder import Encoded, Encoder, Vectors, pack, unit, unpack
from ome.recall.glossary import in_english
from ome.recall.network import Features
from ome.recall.tables import fitted_table
from ome.recall.words import ALL_TEXTS, CardWords, Prompt

_MAX_SENTENCES, _MAX_FACETS, _MAX_EXCEPTIONS, _MAX_PIECES = 8, 20, 8, 32
_MAX_CHARACTERS = 1000  # the model reads only 128 word pieces


class CardVectors(NamedTuple):
    """As the index stores them."""

    whole: bytes
    occasion: bytes
    facets: bytes
    exceptions: bytes
    pieces: bytes  # the card's rarest word pieces, each in its context
    piece_weights: bytes


def card_texts(card: Card) -> tuple[str, str, list[str]]:
    """The card as one text, when it applies, and each of its facets."""
    title = [] if card.title_repeats_rule else [card.title]
    facets = list(filter(None, [*title, card.summary, *card.use_when, *card.triggers, card.rule]))
    occasion = "; ".join(card.use_when + card.triggers) or card.rule
    return " ".join(facets), occasion, (facets + card.examples)[:_MAX_FACETS]


def prompt_texts(prompt: Prompt) -> list[str]:
    return [prompt.text, *_sentences(prompt.text)]


def read(encoder: Encoder, texts: Sequence[str]) -> list[Encoded]:
    return encoder.encode([in_english(text[:_MAX_CHARACTERS]) for text in texts])


def encode_card(encoder: Encoder, card: Card) -> CardVectors:
    whole, occasion, facets = card_texts(card)
    exceptions = card.ignore_when[:_MAX_EXCEPTIONS]
    texts = list(dict.fromkeys([whole, occasion, *facets, *exceptions]))
    encoded = dict(zip(texts, read(encoder, texts), strict=True))

    def packed(some: Sequence[str]) -> bytes:
        return b"".join(pack(encoded[text].whole) for text in some)

    pieces, weights = encoded[whole].pieces, _piece_weights(encoded[whole])
    first_uses = sorted({pieces.index(piece) for piece in pieces})
    rarest = sorted(first_uses, key=lambda at: -weights[at])[:_MAX_PIECES]
    return CardVectors(
        packed([whole]),
        packed([occasion]),
        packed(facets),
        packed(exceptions),
        pack(encoded[whole].piece_vectors[rarest]),
        weights[rarest].tobytes(),
    )


class PromptMeaning:
    def __init__(self, encoder: Encoder, prompt: Prompt) -> None:
        encoded = read(encoder, prompt_texts(prompt))
        self.prompt = prompt
        self.parts = np.stack([each.whole for each in encoded])  # the whole prompt comes first
        self.pieces = encoded[0].piece_vectors
        self.piece_weights = _piece_weights(encoded[0])

    def nearest(
        self, wholes: Sequence[tuple[int, bytes]], count: int, at_least: float = -1
    ) -> list[int]:
        closeness = (unpack(b"".join(vector for _, vector in wholes)) @ self.parts.T).max(axis=1)
        best = np.argsort(-closeness, kind="stable")[:count]
        return [wholes[at][0] for at in best if closeness[at] >= at_least]

    def features(self, vectors: CardVectors, words: CardWords) -> Features:
        whole = unpack(vectors.whole)[0] @ self.parts.T
        facet_vectors = unpack(vectors.facets)
        facets = facet_vectors @ self.parts.T
        centre = unit(facet_vectors.mean(axis=0)) @ self.parts.T
        exception = (unpack(vectors.exceptions) @ self.parts[0]).max(initial=0)
        # MiniLM finds all text in scripts that it never learned alike.
        both_foreign = min(self.prompt.foreign, words.foreign)
        blend = (whole[0] + whole.max() + centre[0] + facets.max()) / 4
        features = {
            "meaning": blend,
            "cosine": whole[0],
            "best_sentence": whole.max(),
            "last_sentence": whole[-1],
            "best_facet": facets[:, 0].max(),
            "best_facet_and_sentence": facets.max(),
            "centre": centre[0],
            "centre_and_sentence": centre.max(),
            "occasion": unpack(vectors.occasion)[0] @ self.parts[0],
            "exception_over_facet": max(0, exception - facets[:, 0].max() + 0.1),
            "exception_over_whole": max(0, exception - whole[0] + 0.1),
            "cosine_both_foreign": whole[0] * both_foreign,
            "cosine_across_scripts": whole[0] * abs(self.prompt.foreign - words.foreign),
        }
        return {name: float(value) for name, value in features.items()} | self._by_piece(vectors)

    def _by_piece(self, vectors: CardVectors) -> Features:
        """Each word piece against its closest on the other side, which one vector would blur."""
        grid = self.pieces @ unpack(vectors.pieces).T
        in_card, in_prompt = grid.max(axis=1, initial=0), grid.max(axis=0, initial=0)
        card_weights = np.frombuffer(vectors.piece_weights, np.float32)
        return {
            "prompt_pieces": float(in_card @ self.piece_weights / (self.piece_weights.sum() or 1)),
            "card_pieces": float(in_prompt @ card_weights / (card_weights.sum() or 1)),
            "best_prompt_pieces": float(np.sort(in_card * self.piece_weights)[-3:].sum() / 3),
            "best_card_pieces": float(np.sort(in_prompt)[-5:].sum() / 5),
        }


def _piece_weights(encoded: Encoded) -> Vectors:
    """From 1 for a piece that everyday text lacks, down toward 0."""
    everyday = fitted_table("piece_counts")
    texts = everyday.number(ALL_TEXTS)
    counts = np.array([everyday.number(str(piece)) for piece in encoded.pieces])
    weights = (np.log(texts / (counts + 4)) / math.log(texts / 4)) ** 2
    return np.asarray(weights, np.float32)


def _sentences(text: str) -> list[str]:
    pieces = re.split(r"(?<=[.!?])\s+|\n+|(?<=[。！？])", text)
    sentences = list(dict.fromkeys(piece.strip() for piece in pieces if len(piece.strip()) >= 12))
    if len(sentences) > _MAX_SENTENCES:  # the request usually opens or closes a long prompt
        del sentences[_MAX_SENTENCES // 2 : -_MAX_SENTENCES // 2]
    return sentences if len(sentences) > 1 else []
