import pytest

from ome.errors import OmeError
from ome.reflex.budget import Budget
from tests.reflex.agent import PASS, edit, read, run


def test_a_long_search_stalls_a_change_but_not_a_question(agent):
    reads = [read(f"file{at}.py") for at in range(35)]
    (note,) = filter(None, agent.work(*reads))
    assert "stalled" in note and "Pivot:" in note
    assert not any(agent.work(*reads, task="Explain how requests reach the ledger service"))


def test_large_output_gets_one_note(agent):
    (note,) = filter(None, agent.work(*(read(f"{at}.py", "x" * 90_000) for at in range(5))))
    assert "tokens" in note and "Continue" in note


def test_an_overrun_continues_with_progress_and_stops_without(agent, monkeypatch):
    monkeypatch.setenv("OME_BUDGET", " Calls = 5 , minutes=20,")
    heard = agent.work(*(edit(new=str(at)) for at in range(8)), PASS)
    assert [at for at, told in enumerate(heard) if told] == [6] and "Continue" in heard[6]
    reads = [read(f"{at}.py") for at in range(6)]
    assert "Stop:" in agent.work(*reads, task="Add paging to the orders endpoint")[-1]
    assert not any(agent.work(*[run("gh run view 1", "queued")] * 8, task="Ship the release now"))


@pytest.mark.parametrize("text", ["calls", "calls=many", "dollars=4", "calls=0", "calls=-1"])
def test_a_misspelt_budget_is_refused(text):
    with pytest.raises(OmeError, match="calls=40"):
        Budget.parse(text)


def test_a_tiny_limit_can_be_stored_and_read_back():
    assert Budget.parse(str(Budget.parse("minutes=0.04"))).minutes == 0.1
