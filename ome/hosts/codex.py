"""Codex."""

import os
import re
from collections.abc import Mapping

from ome.hosts.base import Host, Payload, text_field
from ome.library.disk import read_bytes

_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)"


class Codex(Host):
    name = "codex"
    title = "Codex"
    folder_variable = "CODEX_HOME"
    user_file = project_file = "hooks.json"
    tools = "Bash|Edit|Write"  # Codex reads the last two as apply_patch
    after_install = "Codex skips hooks until you trust them: start it, run /hooks and trust OME's"

    def files_edited(self, tool: str, arguments: Payload) -> tuple[str, ...]:
        if tool not in ("apply_patch", "Bash"):
            return ()
        command = text_field(arguments, "command")
        if tool == "Bash" and "apply_patch" not in command:
            return ()
        return tuple(path.strip() for path in re.findall(_PATCHED, command))

    def why_hooks_are_off(self, path: str, positions: Mapping[str, tuple[int, int]]) -> str:
        import tomllib

        config = os.path.join(self.folder(), "config.toml")
        try:
            settings = tomllib.loads((read_bytes(config) or b"").decode("utf-8-sig"))
        except ValueError as error:
            return f"{config} does not parse ({error}); fix it"
        if settings.get("features", {}).get("hooks") is False:
            return f"features.hooks is false; remove that from {config}"
        saved = settings.get("hooks", {}).get("state", {})
        for event, (group, at) in positions.items():
            name = re.sub(r"\B([A-Z])", r"_\1", event).lower()
            states = [saved.get(f"{p}:{name}:{group}:{at}") for p in (path, os.path.realpath(path))]
            if not any(s and s.get("trusted_hash") and s.get("enabled", True) for s in states):
                return self.after_install
        return ""
