"""Measuring one process, and reporting figures against their limits."""

import json
import os
import subprocess
import sys

# Started from a small process, because a child's peak counts its parent's size at the fork.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def measured(home, *command):
    """Seconds, peak megabytes, and the JSON that it printed."""
    env = os.environ | {"OME_HOME": str(home)}
    output = subprocess.check_output(
        [sys.executable, "-c", _MEASURE, *command], env=env, text=True, stderr=subprocess.DEVNULL
    )
    printed, _, figures = output.strip().rpartition("\n")
    return *map(float, figures.split()), json.loads(printed)


def missed(results):
    for figure, limit, name in results:
        print(f"{figure:7.3f} (at most {limit}): {name}")
    return any(figure > limit for figure, limit, _ in results)
