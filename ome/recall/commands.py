"""What a shell script runs and writes, looking through the programs that only start others."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from ome.recall.shell import Command, parse

_MAX_NESTING = 4
_MAX_WRAPPERS = 8
_MAX_SCRIPTS = 32
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "while", "until", "do"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}
# Each wrapper, with its options that take a value.
_WRAPPERS = {
    "sudo": "-u -g -C -D -h -p -R -T --user --group",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "command": "",
    "exec": "-a",
    "nohup": "",
    "time": "-f -o",
    "nice": "-n",
    "timeout": "-k -s --signal --kill-after",
    "stdbuf": "-i -o -e",
    "xargs": "-a -d -E -I -L -n -P -s",
    "watch": "-n",
    "npx": "-p --package",
}


class Effects(NamedTuple):
    runs: list[list[str]]  # each starts with a program's name, without its folder
    writes: list[str]


def effects(script: str) -> Effects:
    found = Effects([], [])
    scripts = [(script, 0)]
    for text, nesting in scripts:
        folder = ""
        for command in parse(text):
            written = list(command.written)
            for words in _layers(command.words):
                found.runs.append(words)
                written += _files_edited(words)
                if words[0] == "cd" and words[1:]:
                    folder = os.path.join(folder, words[-1])
                if nesting < _MAX_NESTING and len(scripts) < _MAX_SCRIPTS:
                    scripts += [(inner, nesting + 1) for inner in _scripts(words, command)]
            found.writes.extend(os.path.join(folder, path) for path in written)
    return found


def program_name(word: str) -> str:
    return word.rpartition("/")[2].removesuffix(".exe")


def _layers(words: list[str]) -> Iterator[list[str]]:
    """`sudo env A=1 pip` runs sudo, env and pip; a guard may name any of them."""
    for _ in range(_MAX_WRAPPERS):
        start = next((at for at, word in enumerate(words) if not _is_prefix(word)), None)
        if start is None:
            return
        words = [program_name(words[start]), *words[start + 1 :]]
        yield words
        words = _wrapped(words)


def _is_prefix(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return word in _KEYWORDS or bool(equals and name.removesuffix("+").isidentifier())


def _wrapped(words: list[str]) -> list[str]:
    program, *rest = words
    if program.rstrip("0123456789.") in ("python", "py"):
        first = next((at for at, word in enumerate(rest) if not word.startswith("-")), 0)
        return rest[first:] if first and rest[first - 1] == "-m" else []
    if program == "find" and "-exec" in rest:
        return rest[rest.index("-exec") + 1 :]
    if program not in _WRAPPERS or (program == "command" and rest[:1] in (["-v"], ["-V"])):
        return []
    at = 0
    while at < len(rest) and rest[at].startswith("-"):
        at += 2 if rest[at] in _WRAPPERS[program].split() else 1
    return rest[at + (program == "timeout") :]  # whose first operand is the duration


def _scripts(words: list[str], command: Command) -> list[str]:
    if words[0] == "eval":
        return [" ".join(words[1:])]
    if words[0] not in _SHELLS:
        return []
    for at, word in enumerate(words):
        if word.startswith("-") and not word.startswith("--") and "c" in word:
            return [word for word in words[at + 1 :] if not word.startswith("-")][:1]
    reads_stdin = "-s" in words or all(word.startswith("-") for word in words[1:])
    return command.stdin if reads_stdin else []


def _files_edited(words: list[str]) -> list[str]:
    operands = [word for word in words[1:] if word and not word.startswith("-")]
    if words[0] == "sed" and any(word.startswith(("-i", "-Ei", "--in-place")) for word in words):
        return operands[1:]
    return operands if words[0] == "tee" else []
