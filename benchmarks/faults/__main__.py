"""Put the installed command through kills, crowds, full and read-only disks, damage and limits.

    uv run python -m benchmarks.faults [PART]... [--seed N] [--model-dir DIR]

It needs git and a POSIX system, works in a temporary folder, and exits 1 if any check fails.
"""

import argparse
import random
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.faults.user import Tally

PARTS = ("kills", "crowd", "full", "read_only", "damage", "limits")


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--model-dir", help="a copy of the model; without it, one is downloaded")
    parser.add_argument("--no-mount", action="store_true", help="do as where mounting is refused")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    failed = False
    for part in options.parts or PARTS:
        tally, started = Tally(), time.monotonic()
        with tempfile.TemporaryDirectory(prefix="ome-faults-") as scratch:
            trial = import_module(f"benchmarks.faults.{part}").trial
            trial(Path(scratch).resolve(), tally, random.Random(f"{part} {options.seed}"), options)
        seconds = time.monotonic() - started
        print(f"{part}: {len(tally.failures)} of {tally.checks:,} checks failed, {seconds:.0f} s")
        for name, figure in tally.figures.items():
            print(f"  {figure:8,} {name}", flush=True)
        failed |= bool(tally.failures)
    return failed


if __name__ == "__main__":
    sys.exit(main())
