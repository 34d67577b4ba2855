"""The hosts, by name."""

from ome.hosts.base import Host
from ome.hosts.claude import Claude
from ome.hosts.codex import Codex

HOSTS: dict[str, Host] = {host.name: host for host in (Claude(), Codex())}
