import pytest

from ome.learn.sameness import adds_nothing, same_lesson


@pytest.mark.parametrize(
    ("rule", "other"),
    [
        ("Always run the linter before you commit.", "Always run the tests before you commit."),
        ("Never edit the generated files by hand", "Never edit the migration files by hand"),
        ("Indent the YAML files with 2 spaces", "Indent the YAML files with 4 spaces"),
        ("Always use merge over rebase", "Always use rebase over merge"),
        ("Use pnpm, not yarn", "Use yarn, not pnpm"),
        ("提交之前先跑测试", "提交之前先跑格式化"),
    ],
)
def test_rules_that_differ_where_it_matters_stay_apart(rule, other):
    assert not same_lesson(rule, other) and not adds_nothing(rule, other)


@pytest.mark.parametrize(
    "again",
    [
        "I told you: uv, not pip",
        "stop using pip, we use uv in this project",
        "Don't pip install, use uv add",
    ],
)
def test_a_paraphrase_is_the_same_lesson(again):
    assert same_lesson("Never use pip here, we use uv", again)
