"""The names by which this user, machine and their projects could be recognised."""

import getpass
import os
import platform
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dulwich.config import ConfigFile, StackedConfig

from ome.library.checkouts import find_checkout
from ome.library.projects import remote_id

_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "dev.azure.com")


def own_names(folder: str, projects: Iterable[str], account: str) -> dict[str, str]:
    """Each with its kind, as `privacy.scrub` takes them."""
    checkout, configs = find_checkout(folder), StackedConfig.default_backends()
    remotes = list(projects)
    if checkout:
        configs.append(local := ConfigFile.from_path(os.path.join(checkout.git_dir, "config")))
        sections = [section for section in local.sections() if section[0] == b"remote"]
        remotes += [
            remote_id(url) or "" for each in sections for url in _values(local, each, b"url")
        ]
    names = {os.path.basename(checkout.root): "project"} if checkout else {}
    for remote in remotes:
        if "/" in remote:
            host, *path = remote.removeprefix("remote:").split("/")
            names |= dict.fromkeys(path, "project") | ({} if host in _FORGES else {host: "host"})
    names |= dict.fromkeys([platform.node(), platform.node().partition(".")[0]], "host")
    people = [
        account,
        os.path.basename(os.path.expanduser("~")),
        os.environ.get("GIT_AUTHOR_NAME", ""),
    ]
    with suppress(KeyError, OSError):  # a container's user may have no name
        people.append(getpass.getuser())
    for config in configs:
        for name in _values(config, (b"user",), b"name"):
            people += [name, *name.split()]
        people += [email.partition("@")[0] for email in _values(config, (b"user",), b"email")]
    return names | dict.fromkeys(filter(None, people), "user")


def _values(config: ConfigFile, section: tuple[bytes, ...], name: bytes) -> Iterator[str]:
    if config.has_section(section):
        yield from map(os.fsdecode, config.get_multivar(section, name))
