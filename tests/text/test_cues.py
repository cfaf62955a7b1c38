import importlib
import pkgutil

import pytest

import _agy_memory
from _agy_memory.text.cues import Phrases, asks_what_assistant_said, is_about_this_machine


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


@pytest.mark.parametrize(
    ("text", "is_about_it"),
    [
        ("On this Mac, the SDK is in /opt", True),
        ("Auf diesem Rechner läuft kein Docker", True),
        ("On this laptop the desktop app is in /opt/app", True),
        ("this pcap has the leak", False),
        ("This machine learning model needs 8 GB", False),
    ],
)
def test_this_machine_is_meant_only_by_whole_words(text, is_about_it):
    assert is_about_this_machine(text) == is_about_it


def test_each_listed_phrase_is_spelt_so_that_a_text_can_match_it():
    modules = [importlib.import_module(it.name) for it in pkgutil.walk_packages(_agy_memory.__path__, "_agy_memory.")]
    lists = [value for module in modules for value in vars(module).values() if isinstance(value, Phrases)]
    phrases = {" ".join(phrase.split()) for each in lists for phrase in each._listed.split(",")} - {""}
    assert phrases
    assert [phrase for phrase in phrases if "-" in phrase or phrase != phrase.lower()] == []
