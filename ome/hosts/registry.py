"""The hosts, by name."""

import os

from ome.hosts.base import Host, Payload, text_field
from ome.hosts.claude import Claude
from ome.hosts.codex import Codex

HOSTS: dict[str, Host] = {host.name: host for host in (Claude(), Codex())}
AUTO = "auto"  # in the plugin, whose one hooks file both Claude Code and Codex run


def sender_of(payload: Payload) -> Host:
    """From the event alone: one host inherits the other's variables when started from it."""
    if "prompt_id" in payload or "cursor_version" in payload:
        return HOSTS["claude"]
    is_codex = (
        "turn_id" in payload
        or payload.get("tool_name") == "apply_patch"
        or payload.get("transcript_path", "") is None  # an ephemeral session
        or os.path.basename(text_field(payload, "transcript_path")).startswith("rollout-")
    )
    return HOSTS["codex" if is_codex else "claude"]
