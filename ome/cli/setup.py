"""Commands that connect OME to agents: init and uninstall."""

import os
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from ome.cli.offers import offer_imports
from ome.cli.settings import model_dir_setting
from ome.cli.terminal import (
    Json,
    Yes,
    ask,
    emit,
    fail_with,
    interactive,
    note,
    opened,
    require_consent,
)
from ome.errors import ModelError, OmeError
from ome.hosts import installer
from ome.hosts.base import Host
from ome.hosts.hooks_file import HooksFile
from ome.hosts.proof import prove
from ome.hosts.registry import HOSTS
from ome.learn.transcripts.reading import usual_places
from ome.library.checkouts import current_repo
from ome.library.config import load_settings, save_setting
from ome.library.home import Home
from ome.recall.download import download_model, is_intact

commands = typer.Typer()
Hosts = Annotated[
    list[str] | None, typer.Option("--host", metavar="H", help=f"{' or '.join(HOSTS)}. Repeatable.")
]


@commands.command()
def init(
    host: Hosts = None,
    no_hosts: Annotated[bool, typer.Option("--no-hosts", help="Install no hooks.")] = False,
    no_model: Annotated[bool, typer.Option("--no-model", help="Recall on words alone.")] = False,
    model_dir: Annotated[str, typer.Option(metavar="DIR", help="Use the model kept here.")] = "",
    project: Annotated[bool, typer.Option("--project", help="Hooks for this repo only.")] = False,
    distill: Annotated[
        bool | None,
        typer.Option("--distill/--no-distill", help="Let your agent's model draft lessons."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Change nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Set OME up for the agents on this machine. Safe to run again."""
    if (host and no_hosts) or (model_dir and no_model):
        raise typer.BadParameter("--no-hosts excludes --host, and --no-model excludes --model-dir")
    home, folder = Home.locate(), model_dir_setting(model_dir)
    hosts = [] if no_hosts else _named(host) or installer.found_hosts()
    root = current_repo() if project else None
    if project and not root:
        raise OmeError("no_project", "--project needs a git repo; run it inside one")
    plans = [installer.plan_install(each, home, root) for each in hosts]
    settings = load_settings(home)
    chosen: dict[str, object] = {"recall.semantic": False} if no_model else {}
    if folder:
        chosen = {"recall.semantic": True, "recall.model_dir": folder}
    wanted = {**settings, **chosen}
    fetch = (
        wanted["recall.semantic"] and not wanted["recall.model_dir"] and not is_intact(home.model)
    )
    if dry_run:
        lines = [f"Would add {p.host.title}'s hooks to {p.file.path}." for p in plans if p.changes]
        lines += ["Would download the model (23 MB)."] if fetch else []
        document = {"dry_run": True, "hosts": list(map(_plan_json, plans)), "download": fetch}
        emit(as_json, document, lines or ["Would change no agent's settings."])
        return

    if interactive() and not yes:
        plans = [plan for plan in plans if not plan.changes or _agrees_to(plan)]
        if fetch and not ask("Download a 23 MB model, to match on meaning too?", default=True):
            fetch, chosen = False, {"recall.semantic": False}
        if plans and distill is None and not settings["learn.distill"]:
            distill = _agrees_to_distilling(settings["learn.daily_calls"])
    elif edited := [plan.file.path for plan in plans if plan.changes]:
        require_consent(f"add hooks to {' and '.join(edited)}", yes)
    # --yes is not enough for this: it spends the user's quota, and scripts may not expect that.
    chosen |= {} if distill is None else {"learn.distill": distill}
    semantic = _set_up_home(home, chosen, fetch)
    distilling = load_settings(home)["learn.distill"]
    for plan in plans:
        prove(plan.command)  # first, so that a command that does not work is never left behind
        installer.install(home, plan)
    document = {"home": home.root, "semantic": semantic, "hosts": list(map(_plan_json, plans))}
    found = offer_imports(current_repo(), interactive() and not yes)
    report = _init_lines(home, semantic, distilling, plans, bool(hosts or no_hosts))
    emit(as_json, document | {"distill": distilling, "found": found}, report)


@commands.command()
def uninstall(
    host: Hosts = None,
    purge: Annotated[bool, typer.Option("--purge", help="Delete the cards and key too.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Take OME's hooks out again. The cards stay."""
    if host and purge:
        raise typer.BadParameter("--purge removes OME from every host, so leave out --host")
    home = Home.locate()
    files, unreadable = [], []
    for each in _named(host) or HOSTS.values():
        for path in installer.possible_files(each, home, current_repo()):
            try:
                files.append(HooksFile(path))
            except OmeError as fault:
                unreadable.append(fault)
    purge = purge and not unreadable  # the receipts are needed to finish the job
    holding = [file.path for file in files if file.ours()]
    actions = [f"remove OME's hooks from {' and '.join(holding)}"] if holding else []
    actions += [f"delete every card and the key in {home.root}"] if purge else []
    if actions:
        require_consent(", and ".join(actions), yes)
    for file in files:
        installer.uninstall(home, file)
    if purge:
        home.purge()
    lines = [f"Removed OME's hooks from {path}." for path in holding] or [
        "No hooks were installed."
    ]
    lines.append("Deleted the cards and the key." if purge else f"Your cards stay in {home.root}.")
    document = {"removed": holding, "purged": purge}
    if unreadable:
        fail_with(as_json, document, lines, unreadable[0])
    emit(as_json, document, lines)


def _agrees_to(plan: installer.Plan) -> bool:
    return ask(f"Connect {plan.host.title}, by adding hooks to {plan.file.path}?", default=True)


def _agrees_to_distilling(daily_calls: int) -> bool:
    note(
        "After a session, OME can have your own Claude Code or Codex login draft its lessons.\n"
        "That sends the turns that look like corrections, less home paths and the credentials\n"
        f"that OME recognises, in at most {daily_calls} calls a day."
    )
    return ask("Do that?", default=False)


def _set_up_home(home: Home, chosen: dict[str, object], fetch: bool) -> bool:
    """True if recall can use meaning."""
    for name, value in chosen.items():
        save_setting(home, name, value)
    if fetch:
        note("Downloading the model (23 MB)…")
        try:
            download_model(home)
        except ModelError as error:
            note(f"warning: {error}")
    with opened() as memory:
        os.chmod(home.root, 0o700)
        return memory.complete_vectors()


def _init_lines(
    home: Home,
    semantic: bool,
    distilling: bool,
    plans: Sequence[installer.Plan],
    hosts_settled: bool,
) -> Iterator[str]:
    yield f"Your cards live in {home.root}."
    yield f"Recall matches on {'words and meaning' if semantic else 'words alone'}."
    for plan in plans:
        yield f"{plan.host.title}: hooks are in {plan.file.path}, and recalled a test card."
        if plan.file.path != plan.host.hooks_file():
            yield "  That file holds a path of this machine, so keep it out of git."
        if plan.host.after_install:
            yield f"  {plan.host.after_install}."
    if not hosts_settled:
        yield "Found no agent. Name one with `ome init --host claude` or `--host codex`."
    if plans and not distilling:
        yield "To have your agent's model draft lessons after a session: ome init --distill"
    if usual_places():
        yield "To find the lessons in your past conversations: ome learn"
    yield 'Next, teach a lesson: ome add "Run the tests with make test, not pytest."'


def _plan_json(plan: installer.Plan) -> dict[str, Any]:
    where = {"host": plan.host.name, "path": plan.file.path, "command": plan.command}
    return where | {"changed": plan.changes, "next": plan.host.after_install}


def _named(names: Sequence[str] | None) -> list[Host]:
    if unknown := [name for name in names or () if name not in HOSTS]:
        raise typer.BadParameter(f"there is no host {unknown[0]!r}; use {' or '.join(HOSTS)}")
    return [HOSTS[name] for name in dict.fromkeys(names or ())]
