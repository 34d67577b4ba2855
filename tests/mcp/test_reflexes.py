from mcp.types import ElicitResult

from tests.mcp.test_server import connected
from tests.reflex.agent import PASS, TASK, Agent, edit, fail


def test_an_agent_gets_advice_declares_its_work_and_explores_the_past(ome):
    worker = Agent(ome)
    worker.work(fail(), edit(), PASS)
    with connected(ome) as agent:
        advice = agent("advise", task=TASK, max_calls=9)
        assert (advice["route"], advice["budget"]["calls"]) == ("test-first", 9)
        assert agent("experience", query="invoice total")["tasks"][0]["files"] == ["billing.py"]
        assert agent("experience", node="route:test-first")["relations"]
        assert agent("experience")["checks"] == ["`pytest`"]
        assert agent("progress", start=TASK)["verdict"] == "continue"
        worker.play("session-1", *[fail()] * 3)
        assert agent("progress", strategy="rubber-duck")["verdict"] == "pivot"
        assert (
            agent("advise")["score"] > 0 and len(agent("experience", node="current")["calls"]) == 3
        )
        worker.work(edit(), task="Add paging to the orders endpoint")
        worker.play("session-1", edit())
        assert "two tasks" in agent.error("progress", outcome="success")
        assert agent("progress", outcome="success", task_id="task:2")["task"]["verified"]
        assert "rubber-duck" in [
            route["strategy"] for route in agent("advise", task=TASK)["routes"]
        ]


def test_observing_and_forgetting_need_the_users_confirmation(ome):
    ome.repo()
    answers = [False, True, False, True]

    async def user(_context, _question):
        return ElicitResult(action="accept", content={"confirm": answers.pop(0)})

    with connected(ome, elicitation_callback=user) as agent:
        assert "did not confirm" in agent.error("observe", action="on")
        assert "not observed" in agent.error("advise", task=TASK)
        assert agent("observe", action="on")["observed"]
        ome.prompt(TASK)
        assert "did not confirm" in agent.error("observe", action="forget")
        assert agent("experience")["tasks"] == 1 and agent("observe", action="forget")["tasks"] == 0
