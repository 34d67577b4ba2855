import json
import sqlite3
from contextlib import closing

from tests.reflex.agent import PASS, TASK, edit, fail, read, run
from tests.support import fake_token, files_under


def stored(ome):
    return b"".join(files_under(ome.home).values()).decode(errors="ignore")


def test_nothing_is_recorded_until_the_user_says_so_nor_when_ome_is_disabled(ome):
    ome.repo()
    ome.run("init", "--no-hosts", "--no-model")
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest"}, "error": "Exit code 1"}

    def tasks_after_work(**options):
        ome.prompt(TASK, **options)
        ome.hook("PostToolUseFailure", **call, **options)
        return ome.json("status")["observing"]["tasks"]

    assert tasks_after_work() == 0 and ome.json("observe", "on")["observed"]
    assert tasks_after_work(env={"OME_DISABLE": "1"}) == 0
    assert tasks_after_work() == 1 and not ome.json("observe", "off")["observed"]
    assert tasks_after_work() == 1
    assert ome.error("observe", "on", cwd=ome.user)["code"] == "no_project"


def test_init_asks_about_this_project(ome):
    ome.repo()
    ome.on_terminal("init", "--host", "claude", "--no-model", answers=["y", "n", "y"])
    assert ome.json("observe")["observed"]
    assert not ome.json("init", "--no-hosts", "--no-observe")["observed"]


def test_an_install_without_result_hooks_works_until_observing_needs_them(ome):
    ome.repo()
    ome.run("init", "--host", "claude", "--no-model", "--yes")
    settings = json.loads((path := ome.user / ".claude/settings.json").read_text())
    del settings["hooks"]["PostToolUse"], settings["hooks"]["PostToolUseFailure"]
    path.write_text(json.dumps(settings))
    assert ome.json("doctor")["ok"] and "ome init" in ome.run("observe", "on").stderr
    assert "PostToolUse" in ome.run("doctor", code=1).stdout


def test_no_secret_content_output_or_outside_path_is_in_any_file(ome, agent):
    secrets = [fake_token(), "swordfish", "hunter2", "DUMMY_TOKEN_VALUE", "sk-test-4f9a8b7c6d5e"]
    for secret in secrets * 2:  # twice, so that a fix becomes a card
        commands = [
            f"curl -H 'Authorization: Bearer {secret}' -X POST https://example.com/{secret}",
            f"API_TOKEN={secret} npm test -- --token {secret}",
            f"./deploy.sh {secret}",
            f"mysql -p{secret}",
            f"npm run activate {secret}",
            f"php artisan user:create bob {secret}",
            f"npm config set authToken {secret}",
        ]
        failures = [fail(each, f"Error: bad credentials given: {secret}") for each in commands]
        cure = run(f"export KEY={secret}; docker login -p {secret}", secret)
        passes = [run(each, f"ok {secret}") for each in commands]
        agent.work(*failures, cure, *passes, task=f"Deploy it with {fake_token()} to the cloud")
    outside = ome.user / "diary" / "plans.txt"
    steps = read(str(outside), "FILE-TEXT"), edit(new="NEW-TEXT"), run(f"cat a > {outside}")
    agent.work(*steps, run("pytest -k narrow_case", "OUTPUT-TEXT"), task=f"Copy {outside} in here")
    kept = stored(ome) + ome.run("list", "--status", "all", "--json").stdout
    absent = [*secrets, "diary", "FILE-TEXT", "NEW-TEXT", "OUTPUT-TEXT", "narrow_case"]
    assert [text for text in absent if text in kept] == []
    assert "billing.py" in kept and "bad credentials" in kept and ome.json("review")


def test_a_description_is_cut_at_a_thousand_characters(ome, agent):
    agent.work(task="Tidy the code. " * 500)
    assert len(ome.json("trace")["task"]["description"]) == 1000


def test_forgetting_needs_consent_and_removes_the_bytes(ome, agent):
    agent.work(edit("zebra.py"), PASS, task="Teach the zebra module to count stripes")
    agent.work(edit(), task="Teach the zebra module to count hooves")
    assert ome.error("observe", "forget")["code"] == "needs_consent"
    assert ome.json("observe", "forget", "task:1", "--yes")["tasks"] == 1
    assert "stripe" not in stored(ome) and "hooves" in stored(ome)
    assert ome.json("observe", "forget", "--yes")["forgotten"] == 1 and "zebra" not in stored(ome)


def test_old_tasks_expire_at_a_sessions_start(ome, agent):
    agent.work(edit("zebra.py"))
    agent.work(edit())
    with closing(sqlite3.connect(ome.home / "journal.db")) as journal, journal:
        journal.execute("UPDATE tasks SET updated = updated - 91 * 86400 WHERE number = 1")
    ome.session_start()
    assert ome.json("observe")["tasks"] == 1 and "zebra" not in stored(ome)
