"""Fit recall's weights, and report cross-validated figures.

    uv run --group training python training/fit_recall.py [--write]

Needs the model, so run `ome init --no-hosts` first. `--write` replaces ome/recall/fitted/.
"""

import json
import random
import sys
import tempfile
import warnings
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from ome.cards.schema import build_card
from ome.library.config import load_settings
from ome.library.home import Home
from ome.library.settings import DEFAULTS
from ome.memory.evaluation import read_cases, tally, temporary_library
from ome.memory.recalling import Question
from ome.recall import network, ranking
from ome.recall.encoder import Encoder
from ome.recall.meaning import card_texts
from ome.recall.model import find_model
from ome.recall.scope import Place
from ome.recall.selection import select
from ome.recall.terms import terms
from ome.recall.words import CardWords, Prompt, Rarity

SETS = Path(__file__).parent / "recall"
EVERYDAY = (
    "apps",
    "backend",
    "habits",
    "practice",
    "systems",
)  # also the source of the word counts
DEVELOPMENT = "development"
SMALL_LIBRARIES = (1, 4, 20)
FOLDS = 5


class Trial(NamedTuple):
    """One prompt against one library."""

    source: str
    size: int  # 0 for the set's whole library
    case: object
    entries: list
    rows: list


def lines(name, file):
    return [json.loads(line) for line in (SETS / name / file).read_text("utf-8").splitlines()]


def count_everyday_usage(encoder):
    texts = [line["prompt"] for name in EVERYDAY for line in lines(name, "prompts.jsonl")]
    texts += [card_texts(build_card(c))[0] for name in EVERYDAY for c in lines(name, "cards.jsonl")]
    tokenizer = encoder.expect_many()
    splitters = {"term_counts": terms, "piece_counts": lambda t: tokenizer.encode(t).ids[1:-1]}
    for name, split in splitters.items():
        counts = Counter(str(unit) for text in texts for unit in set(split(text)))
        least = 3 if name == "term_counts" else 1  # the hook on words reads this one: keep it short
        kept = {unit: count for unit, count in sorted(counts.items()) if count >= least}
        save(name, {"texts": len(texts), "counts": kept})


def trials(name, home, settings):
    cases, chance = read_cases(str(SETS / name / "prompts.jsonl")), random.Random(0)
    with temporary_library(str(SETS / name / "cards.jsonl"), home, settings) as memory:
        index, everything = memory.index, memory.index.entries()
        words = {n: CardWords(*row) for n, row in index.words(e.number for e in everything).items()}
        for case in cases:
            question = Question(memory, case.prompt)
            prompt, meaning = question.prompt, question.meaning
            shortlist = ranking.shortlist(index, prompt, meaning, Place())
            for size in (0, *SMALL_LIBRARIES):
                library = everything
                if size:
                    library = small_library(everything, shortlist[:2], case, size, chance)
                counts = Counter(term for e in library for term in words[e.number].weights)
                rarity = Rarity(counts, len(library))
                if not prompt.terms:
                    entries = []
                elif size:
                    entries = [
                        e for e in library if meaning or prompt.terms & {*words[e.number][0]}
                    ]
                else:
                    entries = shortlist
                rows = ranking.measure(index, prompt, meaning, entries, words, rarity)
                keys = {entry.card.key for entry in library}
                here = case._replace(expected=[key for key in case.expected if key in keys])
                yield Trial(name, size, here, entries, rows)


def small_library(everything, closest, case, size, chance):
    """People teach what they work on, so the right card and a look-alike are there more often
    than chance would have it."""
    right = [e for e in everything if e.card.key in case.expected[:1] and chance.random() < 0.5]
    lures = [e for e in closest if e.card.key not in case.expected and chance.random() < 0.1]
    chosen = (right + lures)[:size]
    return chosen + chance.sample([e for e in everything if e not in chosen], size - len(chosen))


def fold_of(text):
    return zlib.crc32(text.encode()) % FOLDS


def fit(some, without_fold=None):
    """Several small networks, averaged into one."""
    labelled = [
        (row, entry.card.key in trial.case.expected)
        for trial in some
        for entry, row in zip(trial.entries, trial.rows, strict=True)
        if entry.card.key not in trial.case.allowed and fold_of(entry.card.key) != without_fold
    ]
    names = sorted(labelled[0][0])
    table = np.array([[row[name] for name in names] for row, _ in labelled], float)
    mean, spread = table.mean(axis=0), table.std(axis=0) + 1e-9
    units, bias, members = [], 0.0, 4
    for seed in range(members):
        model = MLPClassifier(
            (10,),
            alpha=0.3,
            max_iter=60,
            learning_rate_init=0.004,
            batch_size=500,
            random_state=seed,
        ).fit((table - mean) / spread, [label for _, label in labelled])
        incoming = model.coefs_[0] / spread[:, None]
        biases = model.intercepts_[0] - mean @ incoming
        bias += model.intercepts_[1][0] / members
        units += np.column_stack([model.coefs_[1] / members, biases, incoming.T]).round(4).tolist()
    ranges = zip(names, table.min(axis=0).round(4), table.max(axis=0).round(4), strict=True)
    return {"inputs": list(ranges), "bias": round(bias, 4), "units": [u for u in units if u[0]]}


def injected(trial, weights, settings):
    pairs = zip(trial.entries, trial.rows, strict=True)
    scored = [ranking.Scored(entry, ranking.score(weights, row), row) for entry, row in pairs]
    scored.sort(key=lambda each: -each.score)
    chosen = select(Prompt(trial.case.prompt), scored, settings).injected
    return trial.case, [verdict.entry.card.key for verdict in chosen]


def report(label, answered, settings=DEFAULTS):
    scores = tally([injected(trial, weights, settings) for trial, weights in answered])
    print(f"  {label:<44}", "  ".join(f"{name} {value:.3f}" for name, value in scores.items()))


def cross_validate(everything):
    """Each fold leaves out a fifth of the cards, their prompts, and a fifth of the others."""
    folds = [fold_of(t.case.expected[0] if t.case.expected else t.case.id) for t in everything]
    answered = []
    for fold in range(FOLDS):
        weights = fit([t for t, f in zip(everything, folds, strict=True) if f != fold], fold)
        answered += [(t, weights) for t, f in zip(everything, folds, strict=True) if f == fold]
    whole = [(trial, weights) for trial, weights in answered if not trial.size]
    development = [pair for pair in whole if pair[0].source == DEVELOPMENT]
    report("development, by card", development)
    report("the five other sets, by card", [pair for pair in whole if pair[0].source in EVERYDAY])
    for size in SMALL_LIBRARIES:
        report(f"libraries of {size}, by card", [p for p in answered if p[0].size == size])
    unseen = fit([trial for trial in everything if trial.source != DEVELOPMENT])
    report("development, left out of fitting", [(trial, unseen) for trial, _ in development])
    for needed in (0.3, 0.5, 0.6):
        settings = {**DEFAULTS, "recall.min_score": needed}
        report(f"development, by card, min_score {needed}", development, settings)


def save(name, content):
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    Path(network.FITTED, f"{name}.json").write_text(text + "\n", "utf-8")


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the regulariser
    home = Home.locate()
    settings = {**DEFAULTS, "recall.model_dir": load_settings(home)["recall.model_dir"]}
    files = find_model(home, settings) or sys.exit("No model. Run `ome init --no-hosts` first.")
    with tempfile.TemporaryDirectory() as scratch:
        if "--write" not in sys.argv:
            network.FITTED = scratch
        count_everyday_usage(Encoder(files))
        for name, semantic in (("with_meaning", True), ("words_only", False)):
            print(name, flush=True)
            chosen = settings | {"recall.semantic": semantic}
            sources = (*EVERYDAY, DEVELOPMENT)
            everything = [trial for source in sources for trial in trials(source, home, chosen)]
            cross_validate(everything)
            save(name, fit(everything))


if __name__ == "__main__":
    main()
