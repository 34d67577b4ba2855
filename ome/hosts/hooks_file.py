"""A host's hooks file: finding, adding and removing our entries, and touching nothing else."""

import json
import os
import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from ome.errors import OmeError
from ome.hosts import splice
from ome.hosts.registry import AUTO, HOSTS
from ome.library.disk import read_bytes


class Hook(NamedTuple):
    event: str
    group: int
    position: int
    command: str

    @property
    def route(self) -> splice.Route:
        return ["hooks", self.event, self.group, "hooks", self.position]

    @property
    def ome_arguments(self) -> list[str]:
        """What follows `ome hook`, whichever tool named ome that is."""
        try:
            words = shlex.split(self.command)
        except ValueError:  # so it is no line that we wrote
            return []
        for at, word in enumerate(words):
            if os.path.basename(word) in ("ome", "ome.exe") and words[at + 1 : at + 2] == ["hook"]:
                return words[at + 2 :]
        return []

    @property
    def is_ours(self) -> bool:
        return any(word in (*HOSTS, AUTO) for word in self.ome_arguments[:1])


class HooksFile:
    def __init__(self, path: str) -> None:
        self.path = path
        data = read_bytes(path)
        self.exists = data is not None
        try:
            self.original = (data or b"").decode()
            self.text = self.original if self.original.strip("\ufeff \t\r\n") else "{}\n"
            list(self.hooks())
        except (ValueError, AttributeError, TypeError) as error:
            cause = error if isinstance(error, ValueError) else "its hooks have an unknown shape"
            raise OmeError(
                "bad_host_settings", f"cannot read {path} ({cause}), so it is left alone; fix it"
            ) from None

    @property
    def content(self) -> dict[str, Any]:
        parsed: dict[str, Any] = json.loads(self.text.removeprefix("\ufeff"))
        return parsed

    def hooks(self) -> Iterator[Hook]:
        for event, groups in self.content.get("hooks", {}).items():
            if not isinstance(groups, list):
                raise ValueError(f"hooks.{event} is not a list")
            for group_at, group in enumerate(groups):
                for at, hook in enumerate(group.get("hooks", [])):
                    yield Hook(event, group_at, at, str(hook.get("command", "")))

    def ours(self) -> list[Hook]:
        return [hook for hook in self.hooks() if hook.is_ours]

    def empty_containers(self) -> list[str]:
        """Those that are the user's own, and so stay when our entries go."""
        if self.content.get("hooks") == {}:
            return ["hooks"]
        return [name for name, groups in self.content.get("hooks", {}).items() if not groups]

    def add(self, groups: Mapping[str, Any], command: str) -> None:
        """An entry that is there keeps its place, because Codex's trust depends on places."""
        if "hooks" not in self.content:
            self.text = splice.append(self.text, [], {}, "hooks")
        for event, group in groups.items():
            present = [hook for hook in self.ours() if hook.event == event]
            for hook in present:
                if hook.command != command:
                    self.text = splice.replace(self.text, [*hook.route, "command"], command)
            if event not in self.content["hooks"]:
                self.text = splice.append(self.text, ["hooks"], [group], event)
            elif not present:
                self.text = splice.append(self.text, ["hooks", event], group)

    def remove_ours(self, keep: Collection[str]) -> None:
        """Also removes each container that this empties, except those named in `keep`."""
        for hook in reversed(self.ours()):
            events, route = self.content["hooks"], hook.route
            if len(events[hook.event][hook.group]["hooks"]) == 1:
                route = route[:3]
                if len(events[hook.event]) == 1 and hook.event not in keep:
                    route = route[: 1 if len(events) == 1 and "hooks" not in keep else 2]
            self.text = splice.remove(self.text, route)
