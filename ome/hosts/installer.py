"""Installing and removing hooks, for every host."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

from ome.errors import OmeError
from ome.hosts.base import Host
from ome.hosts.hooks_file import HooksFile
from ome.hosts.registry import HOSTS
from ome.library.disk import read_bytes, replace_file
from ome.library.home import Home
from ome.library.lock import writing


class Plan(NamedTuple):
    host: Host
    file: HooksFile  # with the new text
    command: str
    receipt: dict[str, Any]  # what uninstalling needs to know about how things were

    @property
    def changes(self) -> bool:
        return self.file.text != self.file.original


def found_hosts() -> list[Host]:
    return [h for h in HOSTS.values() if os.path.isdir(h.folder()) or shutil.which(h.name)]


def hook_command(host: Host, home: Home) -> str:
    """Whole paths, because a host started from a launcher has neither our PATH nor OME_HOME."""
    running = Path(sys.argv[0])
    beside_python = shutil.which("ome", path=sysconfig.get_path("scripts"))
    program = os.path.abspath(running) if running.name in ("ome", "ome.exe") else beside_python
    if not program:
        raise OmeError("not_installed", "the ome command is not installed; see the README")
    where = [] if home.root == Home.default().root else ["--home", Path(home.root).as_posix()]
    return shlex.join([Path(program).as_posix(), "hook", host.name, *where])


def plan_install(host: Host, home: Home, project_root: str | None) -> Plan:
    file, command = HooksFile(host.hooks_file(project_root)), hook_command(host, home)
    receipt = {
        "host": host.name,
        "made_folder": not os.path.isdir(os.path.dirname(file.path)),
        "made_file": not file.exists,
        "blank": file.original if file.exists and file.text != file.original else None,
        "keep": file.empty_containers(),
    }
    if file.ours():  # then the first install's receipt is the one that tells the truth
        receipt = _receipts(home).get(_portable(file.path), receipt)
    file.add(host.hook_groups(command), command)
    return Plan(host, file, command, receipt)


def install(home: Home, plan: Plan) -> None:
    with writing(home):
        if (read_bytes(plan.file.path) or b"").decode() != plan.file.original:
            raise OmeError("busy", f"{plan.file.path} changed just now; run `ome init` again")
        _save_receipts(home, _receipts(home) | {_portable(plan.file.path): plan.receipt})
        if plan.changes:
            replace_file(plan.file.path, plan.file.text.encode())


def possible_files(host: Host, home: Home, project_root: str | None) -> list[str]:
    """Every file that may hold this host's hooks."""
    noted = [path for path, receipt in _receipts(home).items() if receipt["host"] == host.name]
    paths = [host.hooks_file(), host.hooks_file(project_root), *map(os.path.expanduser, noted)]
    return list({os.path.realpath(path): path for path in reversed(paths)}.values())[::-1]


def was_installed(home: Home, path: str) -> bool:
    return _portable(path) in _receipts(home)


def uninstall(home: Home, file: HooksFile) -> None:
    receipts = _receipts(home)
    receipt = receipts.pop(_portable(file.path), {})
    if file.ours():
        file.remove_ours(receipt.get("keep", []))
        if receipt.get("made_file") and not file.content:
            os.remove(os.path.realpath(file.path))
            folder = os.path.dirname(file.path)
            if receipt["made_folder"] and not os.listdir(folder):
                os.rmdir(folder)
        else:
            was_blank = receipt.get("blank") is not None and not file.content
            replace_file(file.path, (receipt["blank"] if was_blank else file.text).encode())
    if receipt:
        _save_receipts(home, receipts)


def _receipts(home: Home) -> dict[str, dict[str, Any]]:
    try:
        receipts = json.loads(read_bytes(home.installs) or b"{}")
        return {path: receipt for path, receipt in receipts.items() if receipt["host"]}
    except (ValueError, AttributeError, TypeError, KeyError):
        raise OmeError("damaged", f"{home.installs} is damaged; delete it") from None


def _save_receipts(home: Home, receipts: dict[str, dict[str, Any]]) -> None:
    if receipts:
        replace_file(home.installs, json.dumps(receipts, indent=2).encode())
    else:
        os.remove(home.installs)


def _portable(path: str) -> str:
    whole, user = Path(path), Path.home()
    return f"~/{whole.relative_to(user).as_posix()}" if whole.is_relative_to(user) else path
