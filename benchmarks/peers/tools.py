"""How each tool is set up, given cards, and shown to be working."""

import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.libraries import OME
from benchmarks.peers.sandbox import Sandbox, task_for, title_of


def _digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _number(database, query):
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchone()[0]


class Ome(Sandbox):
    def __init__(self, scratch, cards, installs, name, model=None):
        self.installs, self.name, self.model, self.is_warm = installs, name, model, False
        super().__init__(scratch, Path(OME).parent, cards)

    def set_up(self):
        model = ["--model-dir", self.model] if self.model else ["--no-model"]
        digest = _digest([model, self.cards])
        # Encoding the cards is slow, so each home starts as a copy of a kept one.
        store, kept = self.home / ".ome", Path(self.installs, f"ome-library-{digest}")
        if kept.exists():
            shutil.copytree(kept, store)
        else:
            file = self.home / "cards.jsonl"
            file.write_text("\n".join(map(json.dumps, self.cards)), "utf-8")
            self.run("ome", "init", "--no-hosts", *model)
            self.run("ome", "import", file, "--activate")
        self.run("ome", "recall", "bring the index and its vectors up to date")
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=self.installs) as partial:
                shutil.copytree(store, Path(partial, "copy")).rename(kept)
        # Observing is optional, but OpenReflex always does it.
        self.run("ome", "init", "--yes", "--host", "claude", "--observe", *model)

    def loaded(self):
        return len(json.loads(self.run("ome", "list", "--json").stdout))

    def hook(self, event, **fields):
        reply = super().hook(event, **fields)
        self.require("OME: " not in reply.get("systemMessage", ""), f"a fault: {reply}")
        return reply

    def loads_model(self):
        asked = {"prompt": task_for(self.cards[0])}
        return (
            "onnxruntime" in self.call(self.recalls_at, asked, PYTHONPROFILEIMPORTTIME="1").stderr
        )

    @contextmanager
    def serving(self):
        options = {"cwd": self.project, "env": self.env, "stdin": subprocess.PIPE}
        with subprocess.Popen(["ome", "mcp"], stderr=subprocess.DEVNULL, **options):
            deadline, self.is_warm = time.monotonic() + 60, True
            while self.loads_model():
                self.require(time.monotonic() < deadline, "the server never lent its model")
            yield

    def check_after(self, calls):
        is_cold = bool(self.model) and not self.is_warm
        tries = (self.loads_model() == is_cold for _ in range(3))  # a busy server is passed over
        self.require(any(tries), "its hook took another path than the one named")
        if calls:
            seen = _number(self.home / ".ome/journal.db", "SELECT sum(calls) FROM tasks")
            self.require(seen == calls, f"it recorded {seen} of {calls} tool calls")
            reply = self.tool("PreToolUse", "git push --force", calls)
            self.require('"deny"' in json.dumps(reply), "its guard let a command through")

    def choices(self, prompts):
        return [re.findall(r'<ome-card key="(.+?)"', self.recall(each)) for each in prompts]


class Peer(Sandbox):
    package: str
    version: str
    registry = "PyPI"
    most_cards = 1000

    def __init__(self, scratch, cards, installs):
        self.installed = self.folder(installs)
        programs = "node_modules/.bin" if self.registry == "npm" else "venv/bin"
        titled = [card | {"title": title_of(card)} for card in cards]  # the peers need one
        super().__init__(scratch, self.installed / programs, titled)

    @classmethod
    def folder(cls, installs):
        return Path(installs, f"{cls.package}-{cls.version}")


class OhMyExperience(Peer):
    name, package, version, registry = "Oh My Experience", "oh-my-experience", "0.4.0", "npm"

    def set_up(self):
        self.store = self.home / ".oh-my-experience"
        self.run("ome", "init", "--yes", "--provider", "claude")
        # By default it gives up after 4 s, so a slow machine would cost it answers.
        self.run("ome", "config", "set", "retrieval.hookTimeoutMs", "30000")
        self.ask("store", self.cards)

    def ask(self, action, items):
        code = self.installed / "node_modules" / self.package
        return self.drive("node", "oh_my_experience.mjs", action, code, self.store, stdin=items)

    def loaded(self):
        return len(
            json.loads(self.run("ome", "experience", "list", "--json").stdout)["experiences"]
        )

    def check_after(self, calls):
        for event in map(json.loads, (self.store / "events.jsonl").read_bytes().splitlines()):
            if event.get("kind") == "hook":
                stage = event["candidateStage"]
                is_whole = stage["complete"] and stage["count"] == len(self.cards)
                self.require(is_whole, f"a hook gave up: {event['error'] or 'its time limit'}")

    def choices(self, prompts):
        contexts = json.loads(self.ask("recall", prompts))
        return [re.findall(r"experience show (\S+) --", context) for context in contexts]


class KomiLearn(Peer):
    name, package, version = "komi-learn", "komi-learn", "0.5.0"
    recalls_at = "SessionStart"

    def set_up(self):
        # Without a model login it installs only when told to; recall needs none.
        self.run("komi-learn", "install", "--no-wizard", "--allow-incomplete")
        self.drive("python", "komi_learn.py", "store", stdin=self.cards)

    def loaded(self):
        return _number(self.home / ".claude/komi/index.db", "SELECT count(*) FROM learnings")

    def finds(self, card):
        """Its only query is the working path."""
        folder = self.project / "-".join(re.findall(r"\w+", card["title"]))
        folder.mkdir(exist_ok=True)
        return card["title"] in self.recall("", cwd=str(folder))

    def recall(self, prompt, **fields):
        context = super().recall(prompt, **fields)
        self.require(context, "its hook failed open")  # with any cards it always speaks
        return context

    def choices(self, prompts):
        blocks = json.loads(self.drive("python", "komi_learn.py", "recall", stdin=prompts))
        keys = {" ".join(card["title"].split()): card["key"] for card in self.cards}
        titles = [re.findall(r"^- \*\*(.+?)\*\*: ", block, re.MULTILINE) for block in blocks]
        return [[keys[title] for title in each] for each in titles]


class OpenReflex(Peer):
    name, package, version = "OpenReflex", "openreflex", "0.10.0"
    most_cards = 100  # playing 1,000 tasks into it takes over ten minutes

    def set_up(self):
        self.store = self.home / ".openreflex"
        self.run("openreflex", "install", "claude-code")
        # By default it withholds its answer from a fifth of tasks, after doing the work.
        (self.store / "config.toml").write_text("[evaluation]\nholdout_percent = 0\n", "utf-8")
        tasks = [card | {"task": task_for(card)} for card in self.cards]
        kept = self.installed / f"tasks-{_digest(tasks)}.sqlite3"  # playing them is slow
        self.drive("python", "open_reflex.py", kept, stdin=tasks)

    def count(self, condition):
        (database,) = self.store.glob("projects/*/experience.sqlite3")
        return _number(database, f"SELECT count(*) FROM nodes WHERE {condition}")

    def loaded(self):
        return self.count("kind = 'Experience'")

    def finds(self, card):
        """The file is named in the lesson that it drew from this card's task."""
        return f"{card['key']}.py" in self.recall(task_for(card))

    def check_after(self, calls):
        for log in self.store.rglob("errors.log"):
            self.require(not log.stat().st_size, f"a hook failed open: {log.read_text('utf-8')}")
        ours = "json_extract(data, '$.external_id') LIKE 'call-%'"
        seen = self.count(f"{ours} AND json_extract(data, '$.status') = 'success'")
        self.require(seen == calls, f"it recorded {seen} of {calls} tool calls")


PEERS = OhMyExperience, KomiLearn, OpenReflex
