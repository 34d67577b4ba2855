"""Time the installed `ome` command, as multiples of `python -c pass` in the same run.

    uv run python benchmarks/speed.py

Needs the model, so run `ome init --no-hosts` first. Exits 1 if a target is missed.
"""

import compileall
import itertools
import json
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import ome
from ome.library.config import load_settings
from ome.library.home import Home
from ome.recall.model import find_model

SETS = Path(__file__).parents[1] / "training" / "recall"
OME = shutil.which("ome", path=sysconfig.get_path("scripts"))
ROUNDS = 40
COMMANDS = ["ls -la", "cd api && pytest -q 2>&1 | tail", "git push --force", "git status --short"]
TARGETS = [
    ("tool hook, 10,000 cards", "python", 4),
    ("tool hook that denies, 10,000 cards", "python", 4),
    ("prompt hook on words, 10,000 cards", "python", 5),
    ("prompt hook with the model, cold, 1,000 cards", "python", 22),
    ("add, 10,000 cards", "add, 100 cards", 1.5),
]
sessions = itertools.count()


def lines(pattern):
    files = sorted(SETS.glob(pattern))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def make_cards(count):
    """Real cards, with parts recombined so that each is distinct. One in twenty has a guard."""
    chance, real = random.Random(count), lines("*/cards.jsonl")
    for number in range(count):
        card = dict(real[number % len(real)], key=f"card-{number}")
        if number >= len(real):
            card |= {"rule": f"{chance.choice(real)['rule']} Case {number}."}
        if number % 20 == 0:
            card["guard"] = {
                "commands": ["git push --force" if number == 0 else f"tool{number} run"]
            }
        yield json.dumps(card)


class Library:
    def __init__(self, scratch, count, model=None):
        print(f"Building a library of {count:,} cards", file=sys.stderr)
        self.project = Path(scratch, "project")
        self.env = os.environ | {"OME_HOME": str(Path(scratch, f"home-{count}"))}
        cards = Path(scratch, "cards.jsonl")
        cards.write_text("\n".join(make_cards(count)), "utf-8")
        self.run("init", "--no-hosts", *(["--model-dir", model] if model else ["--no-model"]))
        self.run("import", str(cards), "--activate")

    def run(self, *arguments, stdin=b""):
        options = {"cwd": self.project, "env": self.env, "capture_output": True, "check": True}
        return subprocess.run([OME, *arguments], input=stdin, **options).stdout

    def hook(self, name, **fields):
        event = {"hook_event_name": name, "session_id": str(next(sessions)), **fields}
        reply = self.run("hook", "claude", stdin=json.dumps(event).encode())
        if b"OME: " in reply:  # a hook that fails open is quick, and proves nothing
            sys.exit(f"The hook reported a fault: {reply}")
        return reply

    def prompt(self, text):
        return self.hook("UserPromptSubmit", prompt=text)

    def tool(self, command):
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def add(self, rule):
        return self.run("add", rule)


def measure(scratch, model):
    project = Path(scratch, "project")
    subprocess.run(["git", "init", "-q", project], check=True)
    subprocess.run(
        ["git", "remote", "add", "origin", "git@example.com:a/b"], cwd=project, check=True
    )
    small, large = Library(scratch, 100), Library(scratch, 10_000)
    with_model = Library(scratch, 1000, model)
    prompts = random.Random(0).sample([p["prompt"] for p in lines("*/prompts.jsonl")], ROUNDS + 1)
    jobs = {
        "python": lambda _: (
            subprocess.run([sys.executable, "-c", "pass"], capture_output=True).stdout
        ),
        TARGETS[0][0]: lambda at: large.tool(COMMANDS[at % len(COMMANDS)]),
        TARGETS[1][0]: lambda _: large.tool("git push origin main --force"),
        TARGETS[2][0]: lambda at: large.prompt(prompts[at]),
        TARGETS[3][0]: lambda at: with_model.prompt(prompts[at]),
        "add, 10,000 cards": lambda at: large.add(f"Restart worker {at} after changing its queue."),
        "add, 100 cards": lambda at: small.add(f"Restart worker {at} after changing its queue."),
    }
    print(f"Timing {ROUNDS} rounds", file=sys.stderr)
    seconds, answered = {name: [] for name in jobs}, dict.fromkeys(jobs, 0)
    for at in range(ROUNDS + 1):  # interleaved, so that a busy spell slows every job alike
        for name, job in jobs.items():
            start = time.perf_counter()
            output = job(at)
            if at:  # the first round only warms the file cache
                seconds[name].append(time.perf_counter() - start)
                answered[name] += bool(output)
    return {name: statistics.median(each) for name, each in seconds.items()}, answered


def main():
    home = Home.locate()
    model = find_model(home, load_settings(home)) or sys.exit(
        "No model. Run `ome init --no-hosts`."
    )
    compileall.compile_dir(Path(ome.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        medians, answered = measure(scratch, model.folder)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}: {medians['python'] * 1000:.1f} ms")
    missed = False
    for name, base, limit in TARGETS:
        ratio = medians[name] / medians[base]
        missed |= ratio > limit or not answered[name]
        print(f"{ratio:5.2f} x {base} (at most {limit}): {name}; {answered[name]} answered")
    return missed


if __name__ == "__main__":
    sys.exit(main())
