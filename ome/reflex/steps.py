"""Reducing a finished call to what may be kept of it."""

import json
import os
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from ome.hosts.event import Call, Event
from ome.recall.commands import effects, is_prefix, program_name
from ome.recall.scope import Place
from ome.recall.shell import parse
from ome.reflex import failures
from ome.reflex.failures import Failure
from ome.reflex.masking import SECRET_CUES, digest, fingerprint, is_opaque, parts
from ome.reflex.programs import IDLE, PROBE, RUN, Invocation, read_invocation
from ome.reflex.records import CHECKS, LOOKS, Step

_TOOLS = {
    "read": ("read", "readfile", "notebookread", "viewimage"),
    "search": ("grep", "glob", "ls", "list", "semanticsearch", "toolsearch"),
    "web": ("webfetch", "websearch"),
    "plan": ("todowrite", "todoread", "updateplan", "taskcreate", "taskupdate", "tasklist"),
    PROBE: ("bashoutput", "taskoutput", "writestdin", "monitor", "wait", "waitagent", "sleep"),
}
_ASKING = {"get", "list", "search", "read", "fetch", "find", "query", "describe", "show", "view"}
_WATCHING = {"status", "wait", "poll", "logs", "checks", "progress", "screenshot", "snapshot"}
_NOT_ARGUMENTS = ("description", "timeout", "timeout_ms", "yield_time_ms", "max_output_tokens")
_GROWING_FILES = (".log", ".out", ".output", ".pid", ".status")
_PRECEDENCE = (*CHECKS, RUN, PROBE, "search", "read", IDLE)
_IMPORTS = ("import ", "from ", "use ", "using ", "#include", "require ")
_MOST_PATHS = 20
_NO_MARKS = str.maketrans("", "", "._-/")


class Reduction:
    def __init__(self, event: Event, call: Call, place: Place) -> None:
        self._event, self._call, self._place = event, call, place
        self.failure: Failure | None = None
        passed = None if call.exit_code is None else call.exit_code == 0
        kept = {name: value for name, value in call.arguments.items() if name not in _NOT_ARGUMENTS}
        step = Step(
            "other",
            event.conversation.agent or (event.conversation.session if event.parent else ""),
            fingerprint(event.folder, event.script or call.tool + json.dumps(kept, sort_keys=True)),
            passed,
            call.seconds,
            len(call.output.encode(errors="replace")),
            outline="a tool" if is_opaque(call.tool) else " ".join(parts(call.tool))[:60],
        )
        step = self._command(step) if event.script else self._tool(step)
        if call.is_unfinished or event.script.rstrip().endswith("&"):
            step = step._replace(passed=None, changes=True, waits=True)
        if step.failed:
            typed = {part for part in parts(event.script[:2000]) if len(part) > 5}
            self.failure = failures.read_failure(call.output, step.outline, typed)
            _, error, cause, gist, nature = self.failure
            self.step = step._replace(error=error, cause=cause, gist=gist, nature=nature)
        else:
            self.step = step._replace(gist=failures.output_digest(call.output))

    def _tool(self, step: Step) -> Step:
        call, done = self._call, not step.failed
        if self._event.files:
            paths = self._inside(self._event.files)
            actions = "\n".join(f"{_edit_verb(call)} {path}" for path in paths) * done
            step = step._replace(category="edit", paths="\n".join(paths), actions=actions)
            return step._replace(changes=done, edits=done and bool(paths))
        said = parts(call.tool.lower())
        category = next((c for c, names in _TOOLS.items() if "".join(said) in names), "other")
        named = [str(call.arguments.get(name, "")) for name in ("file_path", "filePath", "path")]
        if category in LOOKS:
            paths = self._inside(filter(None, named))
            waits = any(name.endswith(_GROWING_FILES) for name in named)
            return step._replace(category=category, paths="\n".join(paths), waits=waits)
        watches = category == PROBE or "ome" in said or not _WATCHING.isdisjoint(said)
        changes = done and category == "other" and not watches and _ASKING.isdisjoint(said)
        waits = watches or failures.is_unsettled(call.output)
        return step._replace(
            category=category, changes=changes, waits=waits, sleeps=category == PROBE
        )

    def _command(self, step: Step) -> Step:
        script, output = self._event.script, self._call.output
        runs, writes = effects(script)
        found = [read_invocation(words, self._project_file) for words in runs[:40]]
        nothing = Invocation(IDLE, "a command", [], "", "")
        main = min(found[::-1], key=lambda e: _PRECEDENCE.index(e.category), default=nothing)
        # `python -m pytest` is found twice: as it stands, and as `pytest`.
        main = next(each for each in [*found, main] if each[::3] == main[::3])
        commands = [command.words for command in parse(script)]
        passed = self._verdict(step.passed, main)
        written = self._inside(path for path in writes if not path.endswith(_GROWING_FILES))
        acting = [e for e in found if e.category in (RUN, "build") and (e != main or passed)]
        acting += [main] if {"--fix", "--write"} & {*main.options} else []
        actions = [self._instruction(each, commands) for each in acting]
        actions += [f"change {path}" for path in written]
        operands = [word for words in runs[:6] for word in words[1:6]]
        sleeps = any(words[0] in ("sleep", "wait") for words in runs)
        waits = sleeps or main.category == PROBE
        waits |= main.category in LOOKS and any(word.endswith(_GROWING_FILES) for word in operands)
        waits |= main.category == RUN and failures.is_unsettled(output)
        folders = [words[-1] for words in runs if words[0] == "cd" and self._inside(words[-1:])]
        return step._replace(
            category="edit" if written and main.category in (*LOOKS, IDLE) else main.category,
            passed=passed,
            paths="\n".join(written or self._inside(filter(self._project_file, operands))),
            outline=main.outline,
            options="\n".join([*self._variables(commands), *main.options]),
            program=digest(main.program),
            target=digest(main.target, *folders) if folders else main.target,
            changes=bool(actions),
            edits=bool(written),
            actions="\n".join(dict.fromkeys(actions)),
            waits=waits,
            sleeps=sleeps,
        )

    def _verdict(self, passed: bool | None, main: Invocation) -> bool | None:
        script, output = self._event.script, self._call.output
        if main.category in LOOKS:  # grep and diff answer with their exit code
            is_answer = self._call.exit_code in (1, None) and "No such file" not in output[:300]
            return True if is_answer else passed
        after = script.rpartition(main.program or " ")[2].strip()
        if output.lstrip().startswith('{"error'):  # curl succeeds whatever the server says
            return False
        is_hidden = passed is None or (passed and any(sign in after for sign in "|;\n"))
        if not is_hidden or main.category not in (*CHECKS, RUN):
            return passed
        if failures.reports_failure(output, main.category in CHECKS):
            return False
        is_quiet = passed and (main.category == RUN or not output.strip())
        return True if is_quiet or failures.reports_success(output) else None

    def _instruction(self, invocation: Invocation, commands: list[list[str]]) -> str:
        first, _, rest = invocation.outline.partition(" ")
        typed = (w[0] for w in commands if w and program_name(w[0]) == first and "/" in w[0])
        outline = f"{next(filter(self._project_file, typed), first)} {rest}".strip()
        if first == "export":
            return f"export {' and '.join(self._variables(commands)) or 'a variable'}"
        return f"run `{outline}`" + f" with {' '.join(invocation.options)}" * bool(
            invocation.options
        )

    def _variables(self, commands: list[list[str]]) -> list[str]:
        """Their names. A value stays only if it names a place in the project."""
        found = []
        for words in commands[:10]:
            for word in words[words[:1] in (["export"], ["env"]) :]:
                name, equals, value = word.partition("=")
                if not is_prefix(word):
                    break
                if equals and len(name) <= 40 and name.isascii() and not is_opaque(name):
                    is_secret = any(cue in name.lower() for cue in SECRET_CUES)
                    found.append(word if not is_secret and self._exists(value) else name)
        return found[:4]

    def _exists(self, word: str) -> bool:
        is_simple = 0 < len(word) < 100 and word.translate(_NO_MARKS).isalnum()
        is_relative = (is_simple or word == ".") and not word.startswith(("/", ".."))
        return is_relative and os.path.exists(os.path.join(self._event.folder, word))

    def _project_file(self, word: str) -> str:
        return word if "." in word[1:] + "." * ("/" in word) and self._is_file(word) else ""

    def _is_file(self, word: str) -> bool:
        is_there = self._exists(word) and os.path.isfile(os.path.join(self._event.folder, word))
        return is_there and bool(self._inside([word]))

    def _inside(self, paths: Iterable[str]) -> list[str]:
        usable = [p for p in dict.fromkeys(paths) if len(p) < 500 and p.isprintable()]
        wholes = (os.path.join(self._event.folder, os.path.expanduser(p)) for p in usable)
        inside = map(self._place.relative, islice(wholes, _MOST_PATHS))
        return [path for path in inside if path and not is_opaque(path) and "$" not in path]


def _edit_verb(call: Call) -> str:
    """What sort of edit it was, without any of its text."""
    old, new = _before_and_after(call.arguments)
    added, removed = new - old, old - new
    if "content" in call.arguments or "*** Add File" in str(call.arguments)[:200]:
        return "write"
    if added and all(line.startswith(_IMPORTS) for line in added):
        return "correct an import in" if removed else "add an import to"
    count = len(added or removed)
    lines = "a line" if count == 1 else f"{count} lines"
    if added and removed:
        return f"change {lines} of"
    return f"add {lines} to" if added else f"remove {lines} from" if removed else "change"


def _before_and_after(arguments: Mapping[str, Any]) -> tuple[set[str], set[str]]:
    def lines(*names: str) -> list[str]:
        return [line for name in names for line in str(arguments.get(name, "")).splitlines()]

    patch = lines("command", "patchText")
    old = lines("old_string", "oldString") + [line[1:] for line in patch if line[:1] == "-"]
    new = lines("new_string", "newString") + [line[1:] for line in patch if line[:1] == "+"]
    return {line.strip() for line in old} - {""}, {line.strip() for line in new} - {""}
