"""Time OME's Claude Code hooks beside its peers', on the same cards in one run.

    uv run python -m benchmarks.peers [DIR] [--rounds N] [--quality]

Needs Linux, git, uv, Node with npm, and the model, so run `ome init --no-hosts` first. Only the
installs use the network, and DIR keeps them, with the stores that are slow to build, for the next
run. Exits 1 if a tool cannot be shown to have loaded its cards and answered.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import ome
from benchmarks.libraries import model_folder
from benchmarks.peers.tools import PEERS

OFFLINE = ["unshare", "--map-root-user", "--net"]
MEASURE = "import json, sys, benchmarks.peers.report as r; r.report(**json.loads(sys.argv[1]))"


def parse_options():
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("installs", nargs="?", metavar="DIR", help="keeps the peers' installs")
    parser.add_argument("--rounds", type=int, default=20, metavar="N", help="default: 20")
    parser.add_argument("--quality", action="store_true", help="also score recall on held-out")
    options = parser.parse_args()
    if not 1 <= options.rounds <= 1000:
        parser.error("--rounds must be from 1 to 1000")
    return options


def check_machine():
    try:
        subprocess.run([*OFFLINE, "true"], check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(
            f"`{' '.join(OFFLINE)}` failed, and the peers are never run with a network. "
            "Use Linux, with unprivileged user namespaces allowed."
        )
    if missing := [name for name in ("git", "uv", "node", "npm") if not shutil.which(name)]:
        sys.exit(f"Not on PATH: {', '.join(missing)}.")


def install(peer, installs):
    folder = peer.folder(installs)
    stamp, python = folder / "installed", f"{os.path.realpath(sys.executable)} {sys.version}"
    if stamp.exists() and stamp.read_text("utf-8") == python:
        return
    print(f"Installing {peer.package} {peer.version}", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    if peer.registry == "npm":
        quiet = ["--no-audit", "--no-fund", "--loglevel=error"]
        wanted = f"{peer.package}@{peer.version}"
        steps = [["npm", "install", "--prefix", folder, "--ignore-scripts", *quiet, wanted]]
    else:
        wanted = ["--only-binary=:all:", "--compile-bytecode", f"{peer.package}=={peer.version}"]
        steps = [
            ["uv", "venv", "-q", "--python", sys.executable, folder / "venv"],
            ["uv", "pip", "install", "-q", "--python", folder / "venv/bin/python", *wanted],
        ]
        shutil.rmtree(folder / "venv", ignore_errors=True)
    if any(subprocess.run(step, stdout=sys.stderr).returncode for step in steps):
        sys.exit(f"Could not install {peer.package} {peer.version}.")
    stamp.write_text(python, "utf-8")


def bare_path(scratch):
    """Only git and Node, so that no tool finds a real agent, or the other `ome`."""
    folder = scratch / "bin"
    folder.mkdir()
    node = subprocess.check_output(["node", "-p", "process.execPath"], text=True)  # past any shim
    (folder / "node").symlink_to(node.strip())
    (folder / "git").symlink_to(shutil.which("git"))
    return str(folder)


def main():
    options = parse_options()
    check_machine()
    model = str(model_folder())
    compileall.compile_dir(Path(ome.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        installs = str(Path(options.installs or Path(scratch, "installs")).absolute())
        for peer in PEERS:
            install(peer, installs)
        job = vars(options) | {"installs": installs, "scratch": scratch, "model": model}
        command = [*OFFLINE, sys.executable, "-c", MEASURE, json.dumps(job)]
        return subprocess.run(
            command,
            executable=shutil.which(command[0]),
            cwd=Path(__file__).parents[2],
            env={"PATH": bare_path(Path(scratch)), "HOME": scratch, "LANG": "C.UTF-8"},
        ).returncode


if __name__ == "__main__":
    sys.exit(main())
