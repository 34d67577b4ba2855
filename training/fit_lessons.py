"""Fit the detector of durable lessons, and print its cross-validated scores.

    uv run --group training python training/fit_lessons.py [--write]

Needs the model, so run `ome init --no-hosts` first. Each fold leaves out one whole set, since the
turns of a set share a voice. `held-out` is never fitted on.
"""

import json
import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ome.learn import detector
from ome.learn.cues import cues_of, tokens_of
from ome.library.config import load_settings
from ome.library.home import Home
from ome.recall.encoder import Encoder
from ome.recall.model import find_model
from ome.recall.network import FITTED

SETS = Path(__file__).parent / "turns"
COMMON, LEAST_USES, SMALLEST = 250, 2, 0.5
WORDS_C, MEANING_C = 30, 4


def fit_words(turns, labels, common):
    cues = [cues_of(turn["text"], common) for turn in turns]
    uses = Counter(cue for each in cues for cue in each)
    rows = [
        {c: 1 / math.sqrt(len(each)) for c in sorted(each) if uses[c] >= LEAST_USES}
        for each in cues
    ]
    columns = DictVectorizer()
    model = LogisticRegression(C=WORDS_C, max_iter=2000).fit(columns.fit_transform(rows), labels)
    weights = zip(columns.feature_names_, model.coef_[0], strict=True)
    # A hook reads this file at every prompt, so weights that say little are left out.
    kept = {cue: round(weight, 2) for cue, weight in weights if abs(weight) >= SMALLEST}
    return {"": round(model.intercept_[0], 3)} | kept


def fit(turns):
    counts = Counter(token for turn in turns for token in set(tokens_of(turn["text"])))
    common = dict.fromkeys(sorted(counts, key=lambda token: (-counts[token], token))[:COMMON], 1)
    labels = np.array([turn["durable"] for turn in turns])
    # The second stage must see the first one's odds as they are on unseen turns.
    odds, folds = np.zeros(len(turns)), np.arange(len(turns)) % 5
    for fold in range(5):
        others = [turn for turn, each in zip(turns, folds, strict=True) if each != fold]
        weights = fit_words(others, labels[folds != fold], common)
        for at in np.flatnonzero(folds == fold):
            odds[at] = detector.log_odds(weights, cues_of(turns[at]["text"], common))
    english = [at for at, turn in enumerate(turns) if detector.suits_the_model(turn["text"])]
    inputs = [[odds[at], *turns[at]["vector"]] for at in english]
    second = LogisticRegression(C=MEANING_C, max_iter=2000).fit(inputs, labels[english])
    durable = [turn for turn in turns if turn["durable"]]
    return {
        "common": common,
        "durable": fit_words(turns, labels, common),
        "preference": fit_words(durable, [t["kind"] == "preference" for t in durable], common),
        "meaning": [round(each, 3) for each in [*second.intercept_, *second.coef_[0]]],
    }


def predict(weights, turns):
    return [
        [
            detector.durability(turn["text"], embed, weights)
            for embed in (lambda: None, turn["vector"].copy)
        ]
        for turn in turns
    ]


def report(name, turns, chances):
    truth = np.array([turn["durable"] for turn in turns])
    for column, matching in enumerate(("words", "words and meaning")):
        for threshold in (detector.WORTH_DISTILLING, detector.WHEN_ASKED, detector.AT_THE_PROMPT):
            flagged = np.array(chances)[:, column] >= threshold
            right = (flagged & truth).sum()
            precision, recall = right / flagged.sum(), right / truth.sum()
            f1 = 2 * precision * recall / (precision + recall)
            false = (flagged & ~truth).sum() / (~truth).sum()
            print(
                f"{name}, {matching}, at {threshold}: F1 {f1:.2f}, precision {precision:.2f},",
                f"recall {recall:.2f}, false alarms {false:.1%}",
            )


def main():
    home = Home.locate()
    encoder = Encoder(
        find_model(home, load_settings(home)) or sys.exit("Run `ome init --no-hosts`.")
    )
    encoder.expect_many()
    sets = {}
    for file in sorted(SETS.glob("*.jsonl")):
        turns = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
        encoded = encoder.encode([turn["text"][: detector.LONGEST] for turn in turns])
        sets[file.stem] = [
            t | {"vector": e.whole.tolist()} for t, e in zip(turns, encoded, strict=True)
        ]
    held_out = sets.pop("held-out")
    everything, chances = [turn for turns in sets.values() for turn in turns], []
    for name, turns in sets.items():
        chances += predict(fit([t for other in sets if other != name for t in sets[other]]), turns)
    report("cross-validated", everything, chances)
    weights = fit(everything)
    report("held-out", held_out, predict(weights, held_out))
    if "--write" in sys.argv:
        text = json.dumps(weights, ensure_ascii=False, separators=(",", ":"))
        Path(FITTED, "lessons.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
