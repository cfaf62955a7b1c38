import json
import subprocess
import sys

import pytest

from _agy_memory import quick_json
from tests.support import ROOT

VALUES = [None, True, 0, -1.5e300, 10**30, "", 'ü🧠\ud800\0\x1b"\\/\n', [], {}, {"a": [1, {"b": None}], "": 0.1}]
BROKEN = ["", " ", "{", '{"a" 1}', '"\n"', '"\\x"', "[1,]", "1 2", "{}x", "\ufeff{}", "\x0c1", "nul"]


@pytest.fixture(params=["with the C module", "without"])
def either_way(request, monkeypatch):
    if request.param == "without":
        monkeypatch.setitem(sys.modules, "_json", None)


@pytest.mark.parametrize("value", VALUES, ids=ascii)
def test_it_writes_and_reads_what_json_does(either_way, value):
    assert quick_json.dumps(value) == json.dumps(value)
    for text in (json.dumps(value), f" \r\n{json.dumps(value, indent=1, ensure_ascii=False)}\t\n"):
        assert repr(quick_json.loads(text)) == repr(value)


def test_what_is_no_plain_data_gets_the_error_of_json(either_way):
    with pytest.raises(TypeError, match="set is not JSON serializable"):
        quick_json.dumps([{1}])
    with pytest.raises(RecursionError):
        quick_json.loads("[" * 10_000_000)


@pytest.mark.parametrize("text", BROKEN, ids=ascii)
def test_broken_text_gets_the_error_of_json_also_before_that_is_loaded(text):
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(text)
    code = f"from _agy_memory.quick_json import loads; loads({text!a})"
    done = subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stderr.endswith(f"JSONDecodeError: {expected.value}\n")
