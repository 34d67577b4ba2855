"""Fuzz one parser with Atheris, which follows coverage. It stops at the first failure.

    uv run --with atheris python -m benchmarks.fuzzing shell_command -max_total_time=120

Options after the target's name are libFuzzer's. The tests run the same targets briefly.
"""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ome"]):
    from benchmarks.fuzzing.inputs import TOKENS
    from benchmarks.fuzzing.targets import TARGETS

named = {target.__name__: target for target in TARGETS}
if not (target := named.get("".join(sys.argv[1:2]))):
    sys.exit(f"name one of {', '.join(named)}")
scratch = Path(tempfile.mkdtemp(prefix="ome-fuzzing-"))  # it keeps the input that fails
os.environ["HOME"] = str(scratch)
for name in ("corpus", "work"):
    (scratch / name).mkdir()
for number, sample in enumerate(TARGETS[target]):
    (scratch / "corpus" / str(number)).write_bytes(sample)
words = ("".join(f"\\x{byte:02x}" for byte in token) for token in TOKENS if len(token) < 64)
(scratch / "words").write_text("".join(f'"{word}"\n' for word in words))
options = [f"-dict={scratch}/words", f"-artifact_prefix={scratch}/", "-seed=1", "-timeout=10"]
arguments = [sys.argv[0], str(scratch / "corpus"), *options, *sys.argv[2:]]
atheris.Setup(arguments, lambda data: target(data, str(scratch / "work")))
atheris.Fuzz()
