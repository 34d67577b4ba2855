"""Loop notes and known fixes, in the real clients."""

import pytest

from tests.clients.test_real_clients import Client
from tests.support import fake_token, files_under

# No word betrays its failure, so with Codex the exit code must come from the transcript.
CHECK = 'test -f ready || { echo "schema lags behind $TOKEN"; exit 3; }\n'


@pytest.mark.parametrize("host", ["claude", "codex", "opencode"])
def test_a_loop_gets_a_note_and_its_fix_reaches_a_later_conversation(ome, host):
    client, repo = Client(ome, host), ome.repo()
    (repo / "check.sh").write_text(CHECK)
    (repo / "setup.sh").write_text("touch ready\n")
    ome.run("init", "--host", host, "--no-model", "--observe", "--yes")
    check = {"shell": f"TOKEN={fake_token()} sh check.sh"}
    requests = client.ask(
        "Get the schema check to pass", *[check] * 3, {"shell": "sh setup.sh"}, check
    )
    assert ["like a loop" in request for request in requests[2:4]] == [False, True]
    assert ome.json("trace")["task"]["outcome"] == "success"

    (repo / "ready").unlink()
    first, second = client.ask("Add a discount field to carts", check)
    assert "sh setup.sh" not in first and "What worked: run `sh setup.sh`" in second
    assert fake_token().encode() not in b"".join(files_under(ome.home).values())
