"""`ome demo`: the real commands and the real hook, in a throwaway home."""

import os
import shlex
import subprocess
import tempfile
import textwrap
from typing import Any

import typer
from dulwich.repo import Repo

from ome.cli.terminal import Json, emit
from ome.errors import OmeError
from ome.hosts.installer import hook_command
from ome.hosts.proof import call_hook, isolated_environment
from ome.hosts.registry import HOSTS
from ome.library.config import load_settings, save_setting
from ome.library.home import Home
from ome.recall.model import find_model

commands = typer.Typer()
_LESSON = [
    "Add Python packages with `uv add NAME`. pip leaves uv.lock behind, and CI then fails.",
    *("--key", "use-uv"),
    *("--use-when", "adding or upgrading a Python dependency"),
    *("--guard-command", "pip install"),
]


@commands.command()
def demo(as_json: Json = False) -> None:
    """Show the whole loop in a throwaway home. Nothing of yours is touched."""
    real = Home.locate()
    model = find_model(real, load_settings(real))
    with tempfile.TemporaryDirectory(prefix="ome-demo-") as scratch:
        stage = _Stage(scratch, as_json)
        if model:
            save_setting(stage.home, "recall.model_dir", model.folder)
        stage.run("Teach a lesson, once.", "add", *_LESSON)
        related = "add httpx as a Python dependency"
        stage.prompt("A prompt that it applies to brings it to the model.", "monday", related)
        stage.prompt("Any other prompt brings nothing.", "tuesday", "rename the Cart class")
        install = "cd api && pip install httpx"
        stage.tool("Its guard acts even when no prompt mentioned it.", "tuesday", install)
        stage.tool("A guard is a reminder, so a second try goes ahead.", "tuesday", install)
        stage.run("The card is addressed by its hash and signed, in a git repo.", "verify")
    emit(as_json, stage.steps, ["To use it for real, run `ome init`."])


class _Stage:
    def __init__(self, scratch: str, quiet: bool) -> None:
        self.home, self.project = Home(os.path.join(scratch, "home")), os.path.join(scratch, "shop")
        self.hook, self.quiet = hook_command(HOSTS["claude"], self.home), quiet
        self.steps: list[dict[str, str]] = []
        with Repo.init(self.project, mkdir=True) as repo:
            config = repo.get_config()
            config.set((b"remote", b"origin"), b"url", b"https://example.com/acme/shop.git")
            config.write_to_path()

    def run(self, caption: str, *arguments: str) -> None:
        done = subprocess.run(
            [shlex.split(self.hook)[0], *arguments],
            cwd=self.project,
            env=isolated_environment(self.home),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode:
            raise OmeError("demo", f"`ome {arguments[0]}` failed: {done.stderr}; run `ome doctor`")
        typed = f"$ ome {shlex.join(arguments)}".replace(" --", " \\\n    --")
        self.show(caption, typed, done.stdout)

    def prompt(self, caption: str, session: str, text: str) -> None:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": text}
        self.show(caption, f"you type: {text}", self.answer(event))

    def tool(self, caption: str, session: str, command: str) -> None:
        event = {"hook_event_name": "PreToolUse", "session_id": session, "tool_name": "Bash"}
        answer = self.answer(event | {"tool_input": {"command": command}})
        self.show(caption, f"the agent tries: {command}", answer)

    def answer(self, event: dict[str, Any]) -> str:
        reply = call_hook(self.hook, self.home, self.project, event)
        said = reply.get("hookSpecificOutput", {})
        text = said.get("additionalContext") or said.get("permissionDecisionReason")
        lines = [f"you see: {reply['systemMessage']}"] if "systemMessage" in reply else []
        lines += ["the model gets:", textwrap.indent(text, "  ")] if text else []
        return "\n".join(lines) or "(OME says nothing)"

    def show(self, caption: str, action: str, result: str) -> None:
        self.steps.append({"step": caption, "input": action, "output": result.strip()})
        if not self.quiet:
            body = textwrap.indent(f"{action}\n{result.strip()}", "   ")
            emit(False, None, [f"{len(self.steps)}. {caption}", body, ""])
