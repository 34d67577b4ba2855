import random

import pytest

from benchmarks.fuzzing.inputs import mutated
from benchmarks.fuzzing.targets import SIGNATURE, STATEMENTS, TARGETS
from ome.cards import sshsig
from ome.errors import FormatError


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.__name__)
def test_a_parser_keeps_its_promises_on_mangled_input(target, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    chance = random.Random(0)
    for _ in range(300):
        target(mutated(TARGETS[target], chance), str(tmp_path))  # each target asserts its own


def test_a_signature_with_stray_padding_is_refused():
    with pytest.raises(FormatError):
        sshsig.verify(STATEMENTS[0], SIGNATURE.replace(b"\n-----END", b"=\n-----END"))
