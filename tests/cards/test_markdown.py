import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ome.cards.markdown import card_id, read_card, write_card
from ome.cards.schema import build_card
from ome.errors import FormatError, NewerFormatError

EXAMPLE = b"""---
format: 1
key: "use-uv"
kind: "lesson"
title: "Add Python packages with uv"
use_when: ["adding or upgrading a Python dependency"]
guard: {"commands": ["pip install"], "action": "pause"}
---
Run `uv add NAME`. pip leaves uv.lock behind, and CI then fails.
"""
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=40)
awkward = st.sampled_from(["---", "a\n---\nb", "```sh\nls\n```", "a | b", "no", "\x85x\u2028y"])


def test_the_writer_gives_the_documented_bytes():
    fields = yaml.safe_load(EXAMPLE.split(b"---")[1]) | {"guard": {"commands": "pip install"}}
    shuffled = dict(reversed(fields.items())) | {"rule": EXAMPLE.split(b"---")[2].decode()}
    assert write_card(build_card(shuffled)) == EXAMPLE


@given((texts | awkward).filter(str.strip), texts | awkward, st.lists(texts | awkward))
def test_any_text_comes_back_intact(rule, title, triggers):
    card = build_card({"rule": rule, "title": title, "triggers": triggers})
    assert read_card(write_card(card)) == card


def test_line_endings_and_unicode_form_do_not_change_the_id():
    one, other = ({"rule": rule} for rule in ("caf\u00e9\nau lait", "cafe\u0301\r\nau lait\r\n"))
    assert card_id(build_card(one)) == card_id(build_card(other))


def test_unknown_fields_are_kept_with_their_types():
    data = EXAMPLE.replace(b"\n---\nRun", b'\nlater: {"n": 3, "on": true, "s": "3"}\n---\nRun')
    assert write_card(read_card(data)) == data


def test_a_newer_format_is_not_guessed_at():
    with pytest.raises(NewerFormatError):
        read_card(EXAMPLE.replace(b"format: 1", b"format: 2"))


def test_the_size_limit_counts_bytes():
    with pytest.raises(FormatError, match="32 KiB"):
        write_card(build_card({"rule": "字" * 11_000}))


@pytest.mark.parametrize(("kind", "always"), [("lesson", False), ("constraint", True)])
def test_always_depends_on_the_kind_unless_stated(kind, always):
    assert build_card({"rule": "x", "kind": kind}).always is always
    flipped = build_card({"rule": "x", "kind": kind, "always": not always})
    assert read_card(write_card(flipped)).always is not always
