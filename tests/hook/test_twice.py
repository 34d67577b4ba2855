"""OME installed twice: the host runs two hooks for each event."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from ome.hosts.sender import sender_of
from tests.support import FIXTURES, RELATED, UV_CARD, Reply

pytestmark = pytest.mark.parametrize("host", ["claude", "codex"])


def twice(ome, host, capture, **changes):
    event = json.loads((FIXTURES / f"captures/{host}/{capture}.json").read_text())
    stdin = json.dumps(event | {"cwd": str(ome.cwd)} | changes).encode()
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda name: ome.run("hook", name, stdin=stdin), [host, "auto"])
    return [reply for reply in (Reply(run.stdout) for run in runs) if reply.raw]


def test_auto_knows_the_sender_of_every_captured_event(host):
    for file in (FIXTURES / "captures" / host).iterdir():
        assert sender_of(json.loads(file.read_text())).name == host, file


def test_a_prompt_is_answered_counted_and_learned_from_once(ome, host):
    ome.add(*UV_CARD)
    assert len(twice(ome, host, "prompt", prompt=RELATED)) == 1
    assert len(twice(ome, host, "prompt", prompt="remember: tabs")) == 1  # typed in the same turn
    assert ome.json("stats")["prompts"] == 2


def test_each_compaction_brings_the_cards_back_once(ome, host):
    ome.add("Answer in British English.", "--always")
    ome.add(*UV_CARD)
    assert len(twice(ome, host, "session-start-compact")) == 1
    twice(ome, host, "prompt", prompt=RELATED)
    assert len(twice(ome, host, "session-start-compact")) == 1


def test_a_call_is_paused_once_and_a_block_is_counted_once(ome, host):
    ome.add("No unittest.", "--guard-command", "python3 -m unittest")
    assert [bool(reply.denial) for reply in twice(ome, host, "pre-tool")] == [True]
    assert not twice(ome, host, "pre-tool", tool_use_id="retry")
    ome.add("No Python.", "--guard-command", "python3", "--guard-action", "block")
    replies = twice(ome, host, "pre-tool", tool_use_id="third")
    assert sorted(bool(reply.notice) for reply in replies if reply.denial) == [False, True]
    assert ome.json("status")["delivered_this_week"] == 2
