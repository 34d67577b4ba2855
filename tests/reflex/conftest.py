import pytest

from tests.reflex.agent import Agent


@pytest.fixture
def agent(ome):
    return Agent(ome)
