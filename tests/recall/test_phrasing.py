import pytest

from ome.recall.phrasing import cues_of, tokens_of
from ome.recall.words import Prompt


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Don’t push yet, fix the typo", {"push", "yet"}),
        ("commit without tests but tag it", {"test"}),
        ("never push to main. push to my fork", {"main"}),
        ("先不部署，看一下日志", {"deploy"}),
        ("push the tag", set()),
    ],
)
def test_a_negation_reaches_to_the_end_of_its_clause(text, negated):
    assert Prompt(text).negated == negated


def test_cues_do_not_tell_one_uncommon_word_from_another():
    one, other = (cues_of(tokens_of(f"what is {x}?"), {"what", "is"}.__contains__) for x in "ab")
    assert one == other
    assert "<start> what" in one


def test_asking_about_a_thing_needs_a_card_less_than_doing_it():
    assert Prompt("what is a squash merge?").need < Prompt("squash and merge my branch").need
