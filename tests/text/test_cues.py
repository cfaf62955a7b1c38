import pytest

from _agy_memory.text.cues import asks_what_assistant_said


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("you told me a port", True),
        ("can you tell me a port", False),
        ("you suggested a port so repeat it if you can", True),
    ],
)
def test_a_request_is_no_question_about_what_the_assistant_said(prompt, expected):
    assert asks_what_assistant_said(prompt.split()) is expected
