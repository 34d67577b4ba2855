"""Registering the MCP server, in files that are not ours."""

import json
import tomllib

import pytest

from ome.hosts.registry import HOSTS
from tests.support import OME

FILES = {
    "claude": ".claude.json",
    "codex": ".codex/config.toml",
    "opencode": ".config/opencode/opencode.jsonc",
    "cursor": ".cursor/mcp.json",
}
ORIGINALS = [
    ("claude", '{"mcpServers":{}}'),
    ("claude", '{"url": "http://a//b", "mcpServers": {"x": {"command": "x"}}}\n'),
    ("codex", '# mine\nmodel = "x"'),
    ("codex", '\ufeff[mcp_servers.x] # é\r\ncommand = "x"\r\n\r\n# the end\r\n'),
    ("codex", "[mcp_servers]\n\n[features]\nhooks = true\n"),
    ("codex", 'mcp_servers = {x = {command = "x"}}\n'),
    ("opencode", '// a\n{\n  "mcp": {\n    "x": {"enabled": false}, // b, "c\n  }, /* } */\n}\n'),
    ("opencode", "{ // nothing yet\n}"),
    ("cursor", '{"mcpServers": { /* none */ }}'),
]


def write(ome, host, text):
    (path := ome.user / FILES[host]).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(("host", "original"), ORIGINALS)
def test_adding_moving_and_removing_the_server_restores_every_byte(ome, host, original):
    file = HOSTS[host].open_servers(str(write(ome, host, original)))
    notes = file.notes()
    for words in (["/old/ome", "mcp"], ['/new "é"/ome', "mcp", "--home", "/h"]):
        file.add(words)
        assert file.command() == words
    file.remove_ours(notes)
    assert file.text == original


def test_every_host_is_found_and_later_comments_survive_uninstall(ome):
    ome.env["OME_HOME"] = home = str(ome.folder / "home")
    paths = {host: write(ome, host, "" if host == "codex" else "{}") for host in FILES}
    (ome.user / ".claude").mkdir()
    told = ome.run("init", "--dry-run").stdout, ome.error("init")["message"]
    assert all(str(path) in text for path in paths.values() for text in told)
    ome.run("init", "--no-model", "--yes")
    server = tomllib.loads(paths["codex"].read_text())["mcp_servers"]["ome"]
    assert [server["command"], *server["args"]] == [OME, "mcp", "--home", home]
    assert server.keys() == {"command", "args", "env_vars"}

    paths["codex"].write_text(paths["codex"].read_text() + (later := "\n# mine\n[tui]\na = 1\n"))
    paths["opencode"].write_text(paths["opencode"].read_text().replace("{", "{ // mine", 1))
    assert len(ome.json("uninstall", "--yes")["removed_mcp"]) == 4
    assert paths["codex"].read_text() == later and paths["claude"].read_text() == "{}"
    left = HOSTS["opencode"].open_servers(str(paths["opencode"]))
    assert "// mine" in left.text and left.content == {}


def test_a_broken_file_is_named_and_only_its_host_is_left_out(ome):
    broken = write(ome, "codex", "[mcp_servers")
    done = ome.json("init", "--host", "codex", "--host", "cursor", "--no-model", "--yes", code=1)
    assert str(broken) in done["error"]["message"]
    assert list(broken.parent.iterdir()) == [broken] and broken.read_text() == "[mcp_servers"
    assert ome.json("status")["hosts"] == ["cursor"]


def test_the_users_own_server_named_ome_stays(ome):
    own = json.dumps({"mcpServers": {"ome": {"command": "uvx", "args": ["other"]}}})
    path = write(ome, "claude", own)
    assert "named ome" in ome.run("init", "--host", "claude", "--no-model", "--yes").stdout
    ome.run("uninstall", "--yes")
    assert path.read_text() == own


def test_hooks_from_before_there_was_a_server_pass_doctor_and_keep_their_bytes(ome):
    ome.run("init", "--host", "codex", "--no-model", "--yes")
    (ome.user / FILES["codex"]).unlink()
    receipt = {"host": "codex", "made_folder": True, "made_file": True, "blank": None, "keep": []}
    (ome.home / "installs.json").write_text(json.dumps({"~/.codex/hooks.json": receipt}))
    hooks = (ome.user / ".codex/hooks.json").read_bytes()
    assert "lacks OME's MCP server" in ome.run("doctor").stdout
    assert ome.json("init", "--yes")["hosts"][0]["changed"]
    assert (ome.user / ".codex/hooks.json").read_bytes() == hooks
    ome.run("uninstall", "--yes")
    assert not (ome.user / ".codex").exists()


def test_a_plugin_file_that_is_not_ours_is_left_alone(ome):
    (path := ome.user / ".config/opencode/plugins/ome.js").parent.mkdir(parents=True)
    path.write_text("// mine")
    assert str(path) in ome.error("init", "--no-model", "--yes")["message"]
    ome.run("uninstall", "--yes")
    assert path.read_text() == "// mine"


def test_a_server_that_the_user_wrote_with_a_whole_path_stays_theirs(ome):
    (path := ome.user / ".codex/config.toml").parent.mkdir()
    path.write_text(theirs := '[mcp_servers.ome]\ncommand = "/opt/bin/ome"\nargs = ["mcp"]\n')
    for command in (["init", "--host", "codex", "--no-model"], ["uninstall"]):
        ome.run(*command, "--yes")
        assert path.read_text() == theirs


def test_comments_added_beside_our_entries_survive_uninstall(ome):
    ome.run("init", "--host", "cursor", "--host", "codex", "--no-model", "--yes")
    edits = {
        ".cursor/mcp.json": ('"mcpServers": {', '"mcpServers": {\n// mine', ""),
        ".cursor/hooks.json": ('"preToolUse": [', '"preToolUse": [\n// mine', ""),
        ".codex/config.toml": ("[mcp_servers", "  [mcp_servers", "\n# mine\n[projects.a]\n"),
    }
    for name, (old, new, more) in edits.items():
        (ome.user / name).write_text((ome.user / name).read_text().replace(old, new) + more)
    ome.run("uninstall", "--yes")
    for name in edits:
        left = (ome.user / name).read_text()
        assert " mine" in left and "/ome" not in left
