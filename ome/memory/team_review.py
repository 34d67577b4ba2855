"""The user's own verdicts on their team's cards. They go in the library, never in the repo."""

from collections.abc import Sequence

from ome.errors import OmeError
from ome.library.checkouts import TEAM_FOLDER
from ome.memory.change import changing
from ome.memory.core import Memory
from ome.recall.entering import statements
from ome.recall.index import Entry, Index
from ome.team.index import TeamIndex
from ome.team.indexer import standing_rejections


def team_index(memory: Memory) -> TeamIndex:
    if team := memory.team():
        return team
    cure = "in a team's repo, `ome share REF` starts one"
    raise OmeError("not_found", f"there is no {TEAM_FOLDER} folder here; {cure}")


def index_holding(memory: Memory, entry: Entry) -> Index:
    return team_index(memory) if entry.is_team else memory.index


def accept(memory: Memory, entries: Sequence[Entry]) -> list[Entry]:
    """An acceptance is of these exact bytes, so a teammate's revision needs another."""
    projects = memory.place.projects
    with changing(memory, "Accept from a team") as change:
        for entry in _current(memory, entries):
            if not entry.latest:
                cure = f"`ome share team:{entry.short_id}` puts it to use for the team"
                raise OmeError("not_in_use", f"the team does not use {entry.short_id}; {cure}")
            if entry.status != "active":
                said = statements(memory.index, "card = ?", entry.id)
                parents = sorted(each.id for each in standing_rejections(said, projects))
                change.say("accept", parents, card=entry.id, project=projects[0])
    return _current(memory, entries)


def reject(memory: Memory, entries: Sequence[Entry]) -> list[Entry]:
    """For this user alone, whoever has signed it."""
    with changing(memory, "Reject from a team") as change:
        for entry in _current(memory, entries):
            if entry.status != "archived":
                fields = {"reason": "rejected", "project": memory.place.projects[0]}
                change.continue_thread(change.new_thread(), "archive", entry.id, **fields)
    return _current(memory, entries)


def _current(memory: Memory, entries: Sequence[Entry]) -> list[Entry]:
    team = team_index(memory)
    found = [team.by_id(card_id) for card_id in dict.fromkeys(entry.id for entry in entries)]
    if not all(found):
        raise OmeError("not_found", f"a card has just left {TEAM_FOLDER}; look again")
    return list(filter(None, found))
