import json

import pytest

from ome.learn.detector import AT_THE_PROMPT, durability
from tests.learn.conversations import converse
from tests.support import ROOT


def test_unseen_turns_reach_the_stated_quality(either_way):
    lines = (ROOT / "training/turns/held-out.jsonl").read_text("utf-8").splitlines()
    turns = list(map(json.loads, lines))
    converse(either_way, *(turn["text"] for turn in turns))
    cards = either_way.json("learn", "--no-llm", "--dry-run")
    flagged = {said["text"] for card in cards for said in card["evidence"]}
    durable = {turn["text"] for turn in turns if turn["durable"]}
    assert len(flagged & durable) / len(flagged) >= 0.75
    assert 2 * len(flagged & durable) / (len(flagged) + len(durable)) >= 0.75


@pytest.mark.parametrize(
    "text",
    [
        "why do we never use pip here?",
        "don't push yet",
        "the linter is broken again, it never works",
        "never use pip here\n" * 9,
        '<ome-card key="x">Never use pip here, we use uv.</ome-card>',
    ],
)
def test_questions_one_offs_complaints_and_pastes_teach_nothing(text):
    assert durability(text) < AT_THE_PROMPT
