import random

import pytest

from benchmarks.faults.full import CAUSES, filled
from benchmarks.faults.kills import Kills
from benchmarks.faults.user import BLOCKED, HARMLESS, PAUSED, RULE, Tally, User


@pytest.fixture
def tally():
    return Tally()


def test_kills_lose_nothing_and_the_trial_notices_when_something_is_lost(tmp_path, tally):
    kills = Kills(tmp_path, tally, random.Random(1))
    main = kills.user.home / "library/refs/heads/main"
    kills.run(2, jobs=("add", "erase"))
    assert tally.failures == [] and tally.figures["kills of erase"] == 1
    before = main.read_bytes()
    kills.user.ok("add", "Mind the gap.", "--key", "gap")
    kills.kept.add("gap")
    main.write_bytes(before)
    kills.expect_nothing_lost(kills.user)
    assert tally.failures == ["after the kills: no acknowledged card is lost"]


def test_when_nothing_can_be_written_cards_are_still_read_and_blocks_hold(tmp_path, tally):
    user = User(tmp_path / "100% #1?", tally).settle_in()
    with filled(user, 0, is_mounted=False):
        assert [user.denies(each) for each in (BLOCKED, PAUSED, HARMLESS)] == [True, False, False]
        assert RULE in user.run("show", "use-uv").stdout
        user.refused(CAUSES, "add", "No room.")
    assert user.recalls() and tally.failures == []
