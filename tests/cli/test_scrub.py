import json

import pytest

from tests.support import fake_token


def test_text_comes_back_with_only_the_details_removed(ome):
    ome.git("config", "--global", "user.name", "Dana Whitfield")
    shown = ome.run("scrub", stdin=f"Whitfield used {fake_token()}\r\n用 uv\n".encode()).stdout
    assert shown.endswith(">\r\n用 uv\n") and " used " in shown
    assert "Whitfield" not in shown and fake_token() not in shown


def test_json_lines_give_findings_without_the_secret(ome):
    lines = [{"text": f"use {fake_token()}", "private": fake_token()}, {"text": "plain\u2028text"}]
    typed = "\ufeff" + "\r\n\r\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    shown = ome.run("scrub", "--jsonl", stdin=typed.encode()).stdout
    dirty, clean = map(json.loads, shown.splitlines())
    assert dirty["findings"] == [{"kind": "GitHub token", "start": 4, "end": 44}]
    assert clean == {"text": "plain\u2028text", "findings": []} and fake_token() not in shown


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b'{"text": "a"}\n[1]', "line 2"),
        ("é".encode("latin-1"), "UTF-8"),
        ("a".encode("utf-16-le"), "UTF-16"),
    ],
)
def test_unreadable_input_is_named_and_nothing_is_printed(ome, stdin, cause):
    done = ome.run("scrub", "--jsonl", stdin=stdin, code=1)
    assert cause in done.stderr and not done.stdout
