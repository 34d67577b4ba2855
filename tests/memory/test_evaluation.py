import json

import pytest

from tests.support import RELATED, UNRELATED, files_under


@pytest.fixture
def suite(ome):
    cards = [
        {"key": "uv", "rule": "Use uv add.", "triggers": ["Python dependency"]},
        {"key": "round", "rule": "Round each line.", "triggers": ["invoice totals"]},
    ]
    prompts = [
        {"id": "right", "prompt": RELATED, "expected": ["uv"]},
        {"id": "missed", "prompt": UNRELATED, "expected": ["uv"]},
        {"id": "allowed", "prompt": "invoice totals", "expected": [], "allowed": ["round"]},
        {"id": "wrong", "prompt": "invoice totals", "expected": []},
        {"id": "wrong again", "prompt": RELATED, "expected": []},
    ]
    files = [ome.folder / "c.jsonl", ome.folder / "p.jsonl"]
    for file, lines in zip(files, (cards, prompts), strict=True):
        file.write_text("\n".join(map(json.dumps, lines)))
    return files


def test_scores_follow_the_definitions_and_the_home_is_untouched(ome, suite):
    report = ome.json("eval", *suite)
    scores = [report[name] for name in ("precision", "recall", "f1", "silence")]
    assert scores == [0.3333, 0.5, 0.4, 0.3333]
    assert report["results"][:2] == [
        {"id": "right", "cards": ["uv"]},
        {"id": "missed", "cards": []},
    ]
    assert files_under(ome.user) == {}


def test_compare_fails_only_on_a_regression(ome, suite):
    (baseline := ome.folder / "before.json").write_text(ome.run("eval", *suite, "--json").stdout)
    ome.run("eval", *suite, "--compare", baseline)
    ome.run("config", "set", "recall.min_score", "1")
    assert "f1 fell" in ome.error("eval", *suite, "--compare", baseline)["message"]


def test_a_bad_prompt_is_named_with_its_line(ome, suite):
    suite[1].write_text('{"prompt": "a"}\n{"promt": "b"}')
    assert "p.jsonl:2: no prompt" in ome.error("eval", *suite)["message"]
