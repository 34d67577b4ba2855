"""Run by OpenReflex's Python: plays each card on stdin through its engine, as a past task."""

import json
import shutil
import sys
import time
from pathlib import Path

from openreflex.engine import Engine
from openreflex.install import install
from openreflex.reflexes import compile_for_experience, families_for_experience
from openreflex.store import Store, database_path

AGENT = "claude-code"


def play(engine, card):
    """It speaks up only about tasks that taught it something, such as a failure and its fix."""
    key, test = card["key"], {"command": "pytest -q"}
    steps = [
        ("Bash", test, f"AssertionError: {card['title']}"),
        ("Edit", {"file_path": f"{key}.py"}, None),
        ("Bash", test, None),
    ]
    engine.prompt(AGENT, key, card["task"])
    for number, (tool, arguments, error) in enumerate(steps):
        engine.tool_start(AGENT, key, f"{key}-{number}", tool, arguments)
        engine.tool_end(AGENT, key, f"{key}-{number}", tool, arguments, not error, error)
    engine.stop(AGENT, key, assistant_completed=True)


def fill():
    engine = Engine(Path.cwd())
    store = engine.store
    with store.transaction():
        # Every task scans all those before it, so each is played alone and then copied in.
        for card in json.load(sys.stdin):
            engine.store = alone = Store(Path(":memory:"))
            play(engine, card)
            for table in ("nodes", "edges"):
                for row in alone.db.execute(f"SELECT * FROM {table}"):
                    marks = ", ".join("?" * len(row))
                    store.db.execute(f"INSERT INTO {table} VALUES ({marks})", tuple(row))
            alone.close()
        tasks = store.list("Experience", limit=5000)
        # Compiling covers a task's whole family, so one task of each will do.
        kinds = {(t.task_mode, family): t for t in tasks for family in families_for_experience(t)}
        for task in {t.id: t for t in kinds.values()}.values():
            compile_for_experience(store, task, time.time())
    store.close()


def main(kept):
    # `openreflex install` does this too, but then removes the hooks again as legacy ones.
    install(AGENT, Path.cwd())
    database = database_path(Path.cwd())
    if kept.exists():
        database.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kept, database)
    else:
        fill()
        shutil.copy(database, kept.with_suffix(".partial")).rename(kept)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
