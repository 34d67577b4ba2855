"""Fit everything in ome/recall/fitted/, and print cross-validated figures.

    uv run --group training python -m training.fit_recall [--write]

Needs the model, so run `ome init --no-hosts` first. Each fold leaves out a quarter of the sets.
The networks learn from features whose tables never saw the set, as they will meet them in use.
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ome.library.config import load_settings
from ome.library.home import Home
from ome.memory.evaluation import tally
from ome.recall import network
from ome.recall.model import find_model
from ome.recall.tables import fitted_table, table_bytes
from training.ranker.encoding import RememberingEncoder
from training.ranker.judging import fit, injected
from training.ranker.sets import LabelledSet, training_sets
from training.ranker.term_vectors import term_vectors
from training.ranker.trials import MERGED, NETWORKS, SMALL_SIZES, WHOLE, Trial, run_trials
from training.ranker.usage import cue_weights, piece_counts, term_counts

FOLDS = 4
SHIPPED = Path(network.FITTED)


def write_tables(folder: Path, sets: Sequence[LabelledSet], encoder: RememberingEncoder) -> None:
    tables = {
        "term_counts": term_counts(sets),
        "piece_counts": piece_counts(sets, encoder),
        "cues": cue_weights(sets),
        "term_vectors": term_vectors(sets, encoder),
    }
    for name, records in tables.items():
        (folder / f"{name}.bin").write_bytes(table_bytes(records))


def trials_by_fold(
    sets: Sequence[LabelledSet], encoder: RememberingEncoder
) -> dict[str, list[list[Trial]]]:
    folds: dict[str, list[list[Trial]]] = {name: [[] for _ in range(FOLDS)] for name in NETWORKS}
    every_card = [card for each in sets for card in each.cards]
    for fold in range(FOLDS):
        print(f"Fold {fold + 1} of {FOLDS}", file=sys.stderr)
        left_out = sets[fold::FOLDS]
        with tempfile.TemporaryDirectory() as network.FITTED:
            write_tables(Path(network.FITTED), [s for s in sets if s not in left_out], encoder)
            for name, trial in run_trials(left_out, every_card, encoder):
                folds[name][fold].append(trial)
            fitted_table.cache_clear()
    return folds


def cross_validate(name: str, folds: Sequence[Sequence[Trial]]) -> None:
    answers = []
    for left_out in folds:
        weights = fit([trial for fold in folds if fold is not left_out for trial in fold])
        answers += [(trial.library, injected(weights, trial)) for trial in left_out]
    for library in (*map(str, SMALL_SIZES), WHOLE, MERGED):
        scores = tally([answer for kind, answer in answers if kind == library])
        print(f"{name:<13}{library:<7}", *(f"{key} {value:.3f} " for key, value in scores.items()))


def main() -> None:
    home = Home.locate()
    files = find_model(home, load_settings(home)) or sys.exit("Run `ome init --no-hosts` first.")
    sets, encoder = training_sets(), RememberingEncoder(files)
    trials = trials_by_fold(sets, encoder)
    for name, folds in trials.items():
        cross_validate(name, folds)
    if "--write" in sys.argv:
        write_tables(SHIPPED, sets, encoder)
        for name, folds in trials.items():
            weights = fit([trial for fold in folds for trial in fold])
            (SHIPPED / f"{name}.json").write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
