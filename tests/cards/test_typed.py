import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ome.cards.typed import read_fields, read_json_object, read_markdown
from ome.errors import FormatError


def typed(front):
    return read_markdown(f"---\nkey: k\n{front}\n---\nThe rule.\n").card


@pytest.mark.parametrize("text", ["no", "null", "3.10", "0123", "12:30", "2026-13-45", "修复 C#"])
def test_values_stay_text(text):
    assert typed(f"title: {text}").title == text


@pytest.mark.parametrize(
    "front",
    ["use_when: [a b]", "use_when: a b", "Use When:\n  - a b", "use-when:\ta b  # a comment"],
)
def test_a_list_may_be_typed_in_several_ways(front):
    assert typed(front).use_when == ["a b"]


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("title: Fix: it", "quotes"),
        ("title: *.py", "quotes"),
        ("title: 修复 use #1 first", "drops what follows #"),
        ('title: "C:\\new"', "single quotes"),
        ("key: again", "given twice"),
        ("topics: &a [x]", "quotes"),
        ("trigger: x", "did you mean 'triggers'"),
        ("kind: idea", "use one of"),
        ("always: maybe", "true or false"),
        ("expires: 01/02/2027", "YYYY-MM-DD"),
        ("guard: {command: ls}", "would match nothing"),
        ("topics: " + "[" * 20 + "]" * 20, "deep"),
    ],
)
def test_a_slip_is_named_with_its_line(front, cause):
    with pytest.raises(FormatError, match=cause) as caught:
        typed(front)
    assert caught.value.line == 3


def test_front_matter_must_end():
    with pytest.raises(FormatError, match="never ends"):
        read_markdown("---\nkey: k\nThe rule.")


@pytest.mark.parametrize("line", ['{"rule": "a"', "[1]", '{"rule": "a", "rule": "b"}', "[" * 9000])
def test_a_bad_json_line_is_refused(line):
    with pytest.raises(FormatError):
        read_json_object(line)


@given(st.lists(st.sampled_from([*"[]{}:,-?&*!|>'\"#\n \t\x01", "title", "guard", "scope", "..."])))
def test_any_front_matter_gives_a_card_or_a_message(pieces):
    try:
        assert typed("".join(pieces)).rule == "The rule." or "---" in "".join(pieces)
    except FormatError as error:
        assert error.line >= 1


def test_a_json_card_may_nest_as_deep_as_a_stored_one_and_no_deeper():
    def nested(depth):
        return read_fields([("rule", "Do."), ("later", json.loads("[" * depth + "]" * depth))])

    assert nested(8).card.extra
    for depth in (9, 600):
        with pytest.raises(FormatError, match="more than 8 deep"):
            nested(depth)
