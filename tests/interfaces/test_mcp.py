import json
import time

import pytest

from _agy_memory.interfaces.mcp.tools import TOOLS
from tests.support import fact, link, mcp_call, mcp_exchange

META = "io.modelcontextprotocol/"
STATELESS = {"_meta": {f"{META}protocolVersion": "2026-07-28", f"{META}clientCapabilities": {}}}


def request(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method} | ({} if params is None else {"params": params})


def result_of(tool, **arguments):
    text, failed = mcp_call(tool, **arguments)
    assert not failed, text
    return json.loads(text)


def test_the_handshake_echoes_a_known_version_and_offers_the_newest_otherwise():
    asked = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "1999-01-01", ["x"]]
    replies = mcp_exchange(*(request("initialize", {"protocolVersion": version}, id=0) for version in asked))
    assert [reply["result"]["protocolVersion"] for reply in replies] == [*asked[:4], "2025-11-25", "2025-11-25"]
    assert replies[0]["id"] == 0
    assert 200 < len(replies[0]["result"]["instructions"]) < 2048


def test_stateless_results_have_their_fields_and_older_ones_do_not():
    call = {"name": "get_memory", "arguments": {"id": "none"}}
    discover, tools, failed, ping, old_tools = (
        reply["result"]
        for reply in mcp_exchange(
            request("server/discover", STATELESS),
            request("tools/list", STATELESS),
            request("tools/call", STATELESS | call),
            request("ping"),
            request("tools/list", {"_meta": {"progressToken": 1}}),
        )
    )
    assert len(discover["supportedVersions"]) == 5 and discover["instructions"]
    assert (tools["resultType"], tools["ttlMs"], tools["cacheScope"]) == ("complete", 0, "private")
    assert (failed["resultType"], failed["isError"]) == ("complete", True)
    assert (ping, list(old_tools)) == ({}, ["tools"])


def test_no_line_stops_the_server():
    lines_and_codes = [
        (b"{oops", -32700),
        (b"\xff\xfe", -32700),
        (b"[" * 200_000, -32700),
        (b"1" * 5_000, (-32700, -32600)),
        (b"x" * 33_000_000, -32600),
        (b"[]", -32600),
        (b"null", -32600),
        (b'{"id": NaN, "method": "ping"}', -32600),
        ({"id": 1}, -32600),
        (request("nothing"), -32601),
        (request("ping", STATELESS), -32601),
        (request("tools/call", [1]), -32602),
        (request("tools/call", {"name": ["x"]}), -32602),
        (request("tools/call", {"name": "search_memory", "arguments": 5}), -32602),
        (request("tools/list", {"cursor": "x"}), -32602),
        (request("server/discover"), -32602),
        (request("tools/list", {"_meta": {f"{META}protocolVersion": "2099-01-01"}}), -32022),
    ]
    silent = [b"", {"method": "notifications/initialized"}, {"id": 1, "result": {}}, [{"method": "x"}]]
    *errors, last = mcp_exchange(*(line for line, _ in lines_and_codes), *silent, request("ping", id="\u2028"))
    for error, (_, code) in zip(errors, lines_and_codes, strict=True):
        assert error["error"]["code"] in (code if isinstance(code, tuple) else [code])
    assert last == {"jsonrpc": "2.0", "id": "\u2028", "result": {}}


def test_a_batch_gets_a_batch():
    (replies,) = mcp_exchange([request("ping", id=1), {"method": "notifications/x"}, request("ping", id=2)])
    assert [reply["id"] for reply in replies] == [1, 2]


def test_definitions_use_only_portable_schema_and_say_what_they_change():
    tools = {tool["name"]: tool for tool in mcp_exchange(request("tools/list"))[0]["result"]["tools"]}
    for tool in tools.values():
        assert set(tool["inputSchema"]) <= {"type", "properties", "required"}
        for schema in tool["inputSchema"]["properties"].values():
            assert set(schema) <= {"type", "description", "enum", "items"}
    assert tools["search_memory"]["annotations"]["readOnlyHint"]
    assert [name for name, tool in tools.items() if tool["annotations"].get("destructiveHint")] == ["forget_memory"]


def test_the_legacy_tools_keep_their_arguments_and_results():
    episode = {"id": "e", "topic": "infra", "title": "Move", "narrative": "The NAS moves", "stance": "hopeful"}
    assert [
        mcp_call("store_memory", id="f", fact="The NAS is upstairs", category="infra", keywords="synology")[0],
        mcp_call("record_episode", **episode)[0],
        mcp_call("record_learning", id="l", category="ops", insight="Scrub the NAS", context="monthly")[0],
        mcp_call("link_entities_mcp", source_id="e", target_id="f", relation="about")[0],
    ] == [
        "Successfully stored fact 'f'",
        "Successfully recorded narrative episode 'e'",
        "Successfully recorded learning 'l'",
        "Successfully linked 'e' --[about]--> 'f'",
    ]
    listed = result_of("list_memories")
    today = {"date": time.strftime("%Y-%m-%d")}
    assert listed == {
        "facts": [{"id": "f", "category": "infra", "fact": "The NAS is upstairs"} | today],
        "episodes": [episode | {"period": "", "status": "active"} | today],
        "learnings": [{"id": "l", "category": "ops", "insight": "Scrub the NAS", "context": "monthly"} | today],
        "entity_links": [{"source": "e", "target": "f", "relation": "about"}],
    }
    assert result_of("search_memory", query="NAS", limit="5") == listed | {
        "facts": [{"id": "f", "category": "infra", "content": "The NAS is upstairs", "type": "fact"} | today],
        "episodes": [listed["episodes"][0] | {"type": "episode"}],
        "learnings": [listed["learnings"][0] | {"type": "learning"}],
    }


def test_get_and_forget(memory):
    memory.add("f", "Old", keywords="kept")
    mcp_call("store_memory", id="f", fact="New \ud800", keywords="")
    record = result_of("get_memory", id="f", history="true")
    assert (record["text"], record["keywords"], record["revisions"][0]["text"]) == ("New \ufffd", "kept", "Old")
    assert not mcp_call("forget_memory", id="f")[1]
    assert memory.list() == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "Missing query"), ({"query": {}}, "query must be text"), ({"query": "x", "limti": 1}, "'limit'")],
)
def test_bad_arguments_are_a_result_that_corrects(arguments, message):
    text, failed = mcp_call("search_memory", **arguments)
    assert failed and message in text


def test_results_are_bounded_and_say_what_was_cut(memory):
    huge = fact("huge", "walrus é " * 120_000)
    memory.import_records([huge, *(fact(f"k{n}", f"walrus {n} " * 20) for n in range(3_000)), link("k1", "r", "k2")])
    for tool, arguments in [
        ("list_memories", {}),
        ("list_memories", {"limit": 10**9}),
        ("search_memory", {"query": "walrus", "limit": -1}),
        ("search_memory", {"query": "walrus", "limit": 10**9}),
        ("get_memory", {"id": "huge"}),
    ]:
        text, _ = mcp_call(tool, **arguments)
        assert len(text.encode()) <= 24_000 and json.loads(text)["note"]


def test_the_eleven_tools_stay_under_8_kb():
    assert len(TOOLS) == 11
    assert len(json.dumps([tool.definition() for tool in TOOLS])) < 8_000


def test_an_oversized_batch_is_refused():
    served, refused = mcp_exchange([request("ping")] * 100, [request("ping")] * 101)
    assert (len(served), refused["error"]["code"]) == (100, -32600)


def test_an_item_whose_past_has_large_details_is_still_answered(memory):
    memory.add_event("build", "One", id="e", details={f"key{n}": n for n in range(2_500)})
    memory.add_event("build", "Two", id="e")
    assert result_of("get_memory", id="e", history=True)["text"] == "Two"


def test_an_empty_list_counts_as_not_given(memory):
    memory.add("nas", "The NAS is called Tank")
    assert [record["id"] for record in result_of("list_memories", kind=[])["facts"]] == ["nas"]


def test_a_status_that_is_no_outcome_is_refused_before_anything_is_stored(memory):
    _, failed = mcp_call("record_decision", id="queue", context="Jobs", chosen="Redis", status="settled")
    assert failed and memory.list() == []


def test_an_agents_password_is_redacted_if_only_its_key_gives_it_away_and_a_name_is_not(memory):
    assert "left out" in mcp_call("store_memory", id="router.password", fact="Tr0ub4dor3xK9")[0]
    mcp_call("store_memory", id="design.token", fact="color-primary-500")
    assert [record["text"] for record in memory.list()] == ["color-primary-500", "[redacted]"]


def test_a_pause_is_reported_although_nothing_was_there_to_forget(memory):
    answer, _ = mcp_call("forget_memory", id="nope", pause=True)
    assert "no tool stores anything" in answer and "Nothing was forgotten" in answer
