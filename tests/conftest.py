import pytest
from filelock import FileLock
from hypothesis import settings

from tests.support import Machine, need

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture
def ome(tmp_path):
    return Machine(tmp_path)


@pytest.fixture(scope="session")
def model(request):
    """The real model, fetched once by the real `ome init` and kept in pytest's cache."""
    machine = Machine(request.config.cache.mkdir("model"))
    with FileLock(machine.folder / "lock"):
        fetched = machine.json("init", "--no-hosts")["semantic"]
    need(fetched, "the model, which could not be downloaded")
    return machine.home / "model"


@pytest.fixture
def with_model(ome, model):
    ome.run("init", "--no-hosts", "--model-dir", model)
    return ome


@pytest.fixture(params=["words", "meaning"])
def either_way(request):
    return request.getfixturevalue("ome" if request.param == "words" else "with_model")
