import pytest

from ome.learn.wording import as_rule, commands_warned_of


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("never use pip here", ["pip"]),
        ("Use pnpm, not npm", ["npm"]),
        ("do not run `git push --force` on main", ["git push --force"]),
        ("run make lint before git commit", ["git commit"]),
        ("不要用 yarn，用 pnpm", ["yarn"]),
        ("always use uv", []),
        ("never run npm test without --runInBand", []),
        ("don't forget pytest", []),
        ("never use `any` or mocks", []),
    ],
)
def test_only_a_command_that_is_warned_of_is_guarded(text, commands):
    assert commands_warned_of(text) == commands


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("no, never use pip here", "Never use pip here"),
        ("no mocks in these tests", "No mocks in these tests"),
        ("No, keep it short. Now drop the users table.", "Keep it short."),
        ("ugh, actually pnpm only", "pnpm only"),
    ],
)
def test_a_rule_loses_only_its_lead_in_and_the_next_task(text, rule):
    assert as_rule(text) == rule
