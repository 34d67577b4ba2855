import random

import pytest

from benchmarks.fuzzing.inputs import mutated
from benchmarks.fuzzing.targets import TARGETS


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_a_parser_keeps_its_promises_on_mangled_input(target, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    chance = random.Random(0)
    for _ in range(300):
        target(mutated(TARGETS[target], chance), str(tmp_path))  # each target asserts its own
