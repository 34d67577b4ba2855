"""What `ome doctor` looks at in syncing, trust, erasures and the team's folder."""

from ome.cli.present import name_of
from ome.cli.remote import link_line
from ome.cli.terminal import counted, opened
from ome.hosts.wiring import Findings
from ome.library.checkouts import TEAM_FOLDER
from ome.library.home import Home
from ome.library.link import load_link
from ome.memory.erasing import is_unswept, sweep
from ome.memory.trusting import key_warnings, waiting_keys

_NAMED = 10


def check_sync(home: Home, repair: bool) -> Findings:
    with opened() as memory:
        if repair:
            sweep(memory)
        elif is_unswept(memory):
            yield "fault", "an erasure was cut short; `ome doctor --repair` finishes it"
        for key in waiting_keys(memory)[:_NAMED]:
            cure = f"if it is a machine of yours, run `ome trust {key.fingerprint}`"
            yield "warning", f"an unknown key wrote to the library; {cure}"
        for warning in key_warnings(memory):
            yield "warning", warning
    if link := load_link(home):
        yield "warning" if link.fault else "ok", link_line(link)


def check_team(_home: Home, _repair: bool) -> Findings:
    with opened() as memory:
        if not (team := memory.team()):
            return
        team.check()
        for problem in team.problems()[:_NAMED]:
            yield "warning", f"skipped {TEAM_FOLDER}/{problem}"
        if waiting := len(team.waiting()):
            yield "warning", f"{counted(waiting, 'team card')} not yet trusted; run `ome review`"
        for entry in team.retiring()[:_NAMED]:
            ref = f"team:{entry.short_id}"
            cure = f"`ome unshare {ref}` confirms that, and `ome share {ref}` undoes it"
            yield "warning", f"a key that you do not trust retired {name_of(entry)}; {cure}"
        yield "ok", f"{counted(team.recallable_count(), 'team card')} in use"
