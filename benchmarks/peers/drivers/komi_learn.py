"""Run by komi-learn's Python: `store` takes cards on stdin, and `recall` takes prompts."""

import json
import sys
import time

from komi.adapters import hooklib
from komi.adapters.claude_code import paths
from komi.engine.model import Learning
from komi.engine.store import Store


def entry(card):
    learning = Learning(
        type="semantic",
        category="pitfall",
        title=card["title"],
        body=f"{card['rule']} {card.get('summary', '')}".strip(),
        trigger="; ".join(card.get("use_when", []) + card.get("triggers", [])),
        tags=card.get("topics", []),
        confidence=0.7,
    )
    learning.finalize()
    record = json.dumps(learning.to_dict(), indent=2, ensure_ascii=False)
    heading = f"<!-- komi:{learning.id} -->\n### {learning.title}"
    return f"{heading}\n{learning.body}\n```komi\n{record}\n```"


def store(cards):
    # The personal store is its quicker one: a project's is indexed again at every start.
    root = paths.personal_root()
    (root / "MEMORY.md").write_text("\n§\n".join(map(entry, cards)) + "\n", "utf-8")
    Store(root, index_path=paths.index_path()).reindex()
    # Or its weekly curator would start in the background, in the middle of the timing.
    paths.update_state(lambda state: state.update(last_curated=time.time()))


def recall(prompts):
    blocks = [hooklib.build_recall_block(paths, cwd="", prompt_hint=each) for each in prompts]
    json.dump(blocks, sys.stdout)


if __name__ == "__main__":
    {"store": store, "recall": recall}[sys.argv[1]](json.load(sys.stdin))
