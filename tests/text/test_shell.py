import pytest

from _agy_memory.text import advice, sentences, shell


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (
            "b.py:3: ImportError: cannot import name Markup",
            "/c.py:88: ImportError: cannot import name Markup",
            True,
        ),
        (
            "error: left-pad@1.2.0 requires a missing peer",
            "error: left-pad@1.3.1 requires a missing peer",
            True,
        ),
        ("error TS2307: cannot find the module named", "error TS2304: cannot find the module named", False),
        ("ModuleNotFoundError: No module named yaml", "ModuleNotFoundError: No module named numpy", False),
        ("error: script exited with code 1", "error: script exited with code 1", False),
    ],
)
def test_an_error_is_the_same_across_paths_lines_and_versions(one, other, is_same):
    assert shell.is_same_error(one, other) == is_same


def test_the_steps_of_a_command_are_those_that_do_something():
    assert shell.steps("cd web && pnpm build 2>&1 | tail -3; git status; git push") == ["pnpm build", "git push"]


def test_a_long_output_is_cut_down_to_the_lines_that_name_the_error():
    assert shell.error_summary("compiling\n" * 99 + "ld: cannot find the ssl library\n" + "cleaning\n" * 99) == (
        "ld: cannot find the ssl library"
    )


def test_sentences_end_at_their_marks_and_not_inside_names():
    assert sentences.split("Use v1.2 of app.py. Is it 10.0.0.5? Yes!\nNext line") == [
        "Use v1.2 of app.py.",
        "Is it 10.0.0.5?",
        "Yes!",
        "Next line",
    ]


@pytest.mark.parametrize(
    ("prompt", "rules"),
    [
        ("Looks good. Please never push to main.", {"Please never push to main.": True}),
        ("Don't add comments.", {"Don't add comments.": False}),
        ("The service never starts.", {}),
        ("Never mind.", {}),
        ("Should we always squash?", {}),
        ("```\nalways restart\n```", {}),
    ],
)
def test_an_order_opens_its_clause(prompt, rules):
    assert advice.rules_in(prompt) == rules


def test_asking_a_command_for_help_serves_no_purpose():
    assert [shell.serves(step, "deploy") for step in ("npm publish", "npm publish --help")] == [True, False]
