"""One tool in a throwaway home, called as Claude Code would call it."""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from functools import cached_property
from pathlib import Path


class Sandbox:
    """Subclasses give `set_up`, and `loaded`: the number of cards by the tool's own count."""

    name: str
    recalls_at = "UserPromptSubmit"

    def __init__(self, scratch, programs, cards):
        root = Path(tempfile.mkdtemp(dir=scratch))
        self.home, self.project, self.cards = root / "home", root / "shop", cards
        self.session = uuid.uuid4().hex
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(root),
            "PATH": f"{programs}:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "CLAUDE_PROJECT_DIR": str(self.project),
        }
        self.home.mkdir()
        self.project.mkdir()
        self.run("git", "init", "-q")
        self.run("git", "remote", "add", "origin", "git@example.com:a/shop")
        print(f"Setting up {self.name} with {len(cards):,} cards", file=sys.stderr)
        self.set_up()

    def require(self, holds, fault):
        if not holds:
            sys.exit(f"{self.name} with {len(self.cards):,} cards: {fault}")

    def run(self, *command, stdin=None, **variables):
        options = {"cwd": self.project, "env": self.env | variables, "capture_output": True}
        done = subprocess.run(command, input=json.dumps(stdin), encoding="utf-8", **options)
        self.require(not done.returncode, f"{command} failed\n{done.stdout}{done.stderr}")
        return done

    def drive(self, program, script, *arguments, stdin):
        """For what a peer's command cannot do: a script of ours that calls the peer's library."""
        file = Path(__file__).parent / "drivers" / script
        return self.run(program, file, *arguments, stdin=stdin).stdout

    @cached_property
    def hooks(self):
        """Each event's command, as the tool's own installer wrote it."""
        found = {}
        for folder in (self.home, self.project):
            for file in folder.glob(".claude/settings*.json"):
                for event, groups in json.loads(file.read_bytes()).get("hooks", {}).items():
                    ((hook,),) = (group["hooks"] for group in groups)
                    found[event] = hook["command"]
        return found

    def call(self, event, fields, **variables):
        payload = {
            "hook_event_name": event,
            "session_id": uuid.uuid4().hex,  # a new one, since a tool may not repeat itself in one
            "transcript_path": str(self.home / "transcript.jsonl"),
            "cwd": str(self.project),
        }
        return self.run("/bin/sh", "-c", self.hooks[event], stdin=payload | fields, **variables)

    def hook(self, event, **fields):
        return json.loads(self.call(event, fields).stdout or "{}")

    def recall(self, prompt, **fields):
        asked = {"source": "startup"} if self.recalls_at == "SessionStart" else {"prompt": prompt}
        reply = self.hook(self.recalls_at, **asked, **fields)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def tool(self, event, command, number):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        if event == "PostToolUse":
            call["tool_response"] = {"stdout": "3 passed", "stderr": "", "interrupted": False}
        return self.hook(event, session_id=self.session, tool_use_id=f"call-{number}", **call)

    def prove(self):
        """A hook that fails open is quick, so each must be seen to answer from its store."""
        self.require((count := self.loaded()) == len(self.cards), f"it loaded {count}")
        self.require(any(map(self.finds, self.cards[-10:])), "its hook recalled no card")

    def finds(self, card):
        return title_of(card) in self.recall(task_for(card))

    def check_after(self, calls):
        """Looks for faults that the timed hooks kept quiet about. `calls` tool calls were sent."""


def title_of(card):
    return card.get("title") or card["rule"]


def task_for(card):
    return ". ".join([title_of(card), *card.get("use_when", []), *card.get("triggers", [])])
