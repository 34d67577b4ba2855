"""The command tree, and the one place where errors become messages and exit codes."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from ome import __version__
from ome.cli.terminal import Terminal, emit, error_document, note
from ome.errors import OmeError
from ome.library.detach import in_background
from ome.library.home import Home
from ome.memory.healing import healing

# Each module of ome.cli, with its commands. Only the one that is called for gets imported.
MODULES = {
    "setup": ("init", "uninstall"),
    "demo": ("demo",),
    "teach": ("add", "edit"),
    "browse": ("list", "search", "show", "history"),
    "task": ("task",),
    "work": ("term", "decide", "context"),
    "review": ("review",),
    "learn": ("learn", "curate"),
    "evidence": ("evidence",),
    "usage": ("feedback", "stats"),
    "observe": ("observe", "outcome"),
    "explain": ("why", "trace"),
    "report": ("report", "benchmark"),
    "decide": ("approve", "reject", "forget", "pin", "unpin"),
    "transfer": ("import", "export"),
    "recall": ("recall", "eval"),
    "sync": ("sync",),
    "remote": ("remote",),
    "trust": ("trust", "revoke"),
    "share": ("share", "unshare"),
    "contribute": ("contribute", "withdraw"),
    "scrub": ("scrub",),
    "health": ("status", "doctor", "verify", "key"),
    "pool": ("pool",),
    "serve": ("mcp",),
    "settings": ("config",),
}


def build_app(command: str = "") -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(ome)
    app.command()(hook)
    for name in [name for name, commands in MODULES.items() if command in commands] or MODULES:
        app.add_typer(import_module(f"ome.cli.{name}").commands)
    return app


def ome(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A memory for coding agents. Start with `ome demo`, then `ome init`."""
    if version or context.invoked_subcommand is None:
        print(f"ome {__version__}" if version else context.get_help())
        raise typer.Exit


def hook(
    host: Annotated[
        str, typer.Argument(help="claude, codex, opencode, cursor, or auto for the plugin.")
    ],
) -> None:
    """Answer a host's event on stdin. `ome init` has the host call this."""
    raise typer.BadParameter(f"write `ome hook {host}`, with nothing before `hook`")


def run(arguments: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if in_background():  # no one is there to read a traceback
        sys.excepthook = lambda _kind, fault, _trace: _log(fault)
    app = build_app(next(iter(arguments), ""))
    try:
        code = healing(
            Home.locate(), Terminal(), lambda: app(list(arguments), "ome", standalone_mode=False)
        )
        sys.stdout.flush()
    except BrokenPipeError:  # as in `ome list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except typer.TyperException as error:
        advice = f"{error.format_message().rstrip('.')}. See `ome {_command(arguments)}--help`"
        return _fail(arguments, OmeError("usage", advice), 2)
    except typer.Abort:
        return _fail(arguments, OmeError("cancelled", "cancelled; nothing was changed"), 1)
    except OmeError as error:
        return _fail(arguments, error, 1)
    except OSError as error:
        advice = "check that path, its permissions and the disk's free space"
        return _fail(arguments, OmeError("system", f"{error}; {advice}"), 1)
    return code or 0


def _command(arguments: Sequence[str]) -> str:
    known = {"hook"}.union(*MODULES.values())
    return f"{arguments[0]} " if arguments and arguments[0] in known else ""


def _log(fault: BaseException) -> None:
    from ome.library.faults import report

    report(Home.locate(), fault)


def _fail(arguments: Sequence[str], error: OmeError, code: int) -> int:
    if in_background():
        _log(error)
    if "--json" in arguments:
        emit(True, error_document(error), [])
    else:
        note(f"error: {error}")
    return code
