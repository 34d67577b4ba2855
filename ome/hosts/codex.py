"""Codex."""

import json
import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ome.hosts.base import Host, Payload, text_field
from ome.library.disk import read_bytes

if TYPE_CHECKING:
    from ome.hosts.settings_file import ServerHolder


class Codex(Host):
    name = "codex"
    title = "Codex"
    folder_variable = "CODEX_HOME"
    user_file = project_file = "hooks.json"
    tools = "Bash|Edit|Write"  # Codex reads the last two as apply_patch
    after_install = "Codex skips hooks until you trust them: start it, run /hooks and trust OME's"

    def servers_file(self, project_root: str | None = None) -> str:
        return os.path.join(os.path.dirname(self.hooks_file(project_root)), "config.toml")

    def open_servers(self, path: str) -> "ServerHolder":
        from ome.hosts.toml_servers import TomlServers

        return TomlServers(path)

    def has_plugin(self) -> bool:
        enabled = rb'\[plugins\."ome@[^"]+"\]\s*enabled\s*=\s*true'
        return bool(re.search(enabled, read_bytes(self.servers_file()) or b""))

    def files_edited(self, tool: str, arguments: Payload) -> tuple[str, ...]:
        from ome.recall.commands import patched_files

        return (
            tuple(patched_files(text_field(arguments, "command"))) if tool == "apply_patch" else ()
        )

    def why_hooks_are_off(self, path: str, positions: Mapping[str, tuple[int, int]]) -> str:
        import tomllib

        if unknown := json.loads(read_bytes(path) or b"{}").keys() - {"hooks", "description"}:
            return f"Codex ignores {path} while it has the key {min(unknown)!r}; remove that"
        config = self.servers_file()
        try:
            settings = tomllib.loads((read_bytes(config) or b"").decode("utf-8-sig"))
            enabled = settings.get("features", {}).get("hooks", True)
            saved = settings.get("hooks", {}).get("state", {})
        except (ValueError, AttributeError) as error:
            return f"cannot read {config} ({error}); fix it"
        if not enabled:
            return f"features.hooks is false; remove that from {config}"
        for event, (group, at) in positions.items():
            name = re.sub(r"\B([A-Z])", r"_\1", event).lower()
            states = [saved.get(f"{p}:{name}:{group}:{at}") for p in (path, os.path.realpath(path))]
            if not any(s and s.get("trusted_hash") and s.get("enabled", True) for s in states):
                return self.after_install
        return ""


HOST = Codex()
