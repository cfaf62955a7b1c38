"""Speak MCP over stdio: one JSON-RPC message a line, in all five revisions. No line can stop the server."""

from __future__ import annotations

import json
from typing import BinaryIO

from ... import VERSION
from ...errors import OUT_OF_MEMORY, AgyMemoryError, notice
from ...item import Record, Value
from ...records import decoded
from .answers import Served
from .tools import INSTRUCTIONS, TOOLS

STATELESS = "2026-07-28"  # it has no handshake: every request names it
WITH_HANDSHAKE = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
MOST_BATCHED = 100
MAX_LINE = 32_000_000  # bytes

PARSE_ERROR, INVALID_REQUEST, UNKNOWN_METHOD, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32601, -32602, -32603
UNSUPPORTED_VERSION = -32022
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "memory", "version": VERSION}
_OFFER = {"capabilities": {"tools": {}}, "instructions": INSTRUCTIONS}
_UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
# We declare neither resources nor prompts, but the legacy server did, and some clients ask regardless.
_EMPTY_LISTS = {
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
    "prompts/list": "prompts",
}


class ProtocolError(Exception):
    def __init__(self, code: int, message: str, **more: Value) -> None:
        self.error = {"code": code, "message": message, **more}


def serve(served: Served, requests: BinaryIO, replies: BinaryIO) -> None:
    while line := requests.readline(MAX_LINE):
        if len(line) == MAX_LINE and not line.endswith(b"\n"):
            while (rest := requests.readline(MAX_LINE)) and not rest.endswith(b"\n"):
                pass
            reply: Value = _failure(INVALID_REQUEST, f"A message may have {MAX_LINE:,} bytes. Send less.")
        else:
            reply = _answer_line(served, line) if line.strip() else None
        if reply:
            # A lone surrogate, even an escaped one, makes some clients fail.
            replies.write(json.dumps(reply, ensure_ascii=False, allow_nan=False).encode(errors="replace") + b"\n")
            replies.flush()


def _answer_line(served: Served, line: bytes) -> Value:
    try:
        message = json.loads(decoded(line, "The line", is_strict=False))
    except (ValueError, RecursionError):
        return _failure(PARSE_ERROR, "This line is not JSON. Send one JSON-RPC message a line.")
    if isinstance(message, list) and len(message) > MOST_BATCHED:
        return _failure(INVALID_REQUEST, f"A batch may have {MOST_BATCHED} messages. Send fewer.")
    if isinstance(message, list) and message:
        return [reply for part in message if (reply := _answer(served, part))]
    return _answer(served, message)


def _answer(served: Served, message: Value) -> Record | None:
    if not isinstance(message, dict) or type(message.get("id", 0)) not in (int, str):
        return _failure(INVALID_REQUEST, "A request is an object whose id is a string or an integer.")
    method, address = message.get("method"), {"id": message["id"]} if "id" in message else {}
    if method is None and ("result" in message or "error" in message):
        return None  # a reply, though we never ask
    if not isinstance(method, str):
        return _failure(INVALID_REQUEST, "A request needs a method.") | address
    if not address:
        return None  # a notification; as requests are served in turn, there is never one to cancel
    try:
        return {"jsonrpc": "2.0", **address, "result": _result(served, method, message.get("params"))}
    except ProtocolError as error:
        return {"jsonrpc": "2.0", "error": error.error} | address
    except Exception as error:
        notice(f"A bug stopped {method!r:.60}: {error!r}. Please report it.")
        return _failure(INTERNAL_ERROR, f"Internal error: {error!r:.300}") | address


def _result(served: Served, method: str, params: Value) -> Record:
    params = _object(params, "params")
    if method == "initialize":
        wanted = params.get("protocolVersion")
        version = wanted if wanted in WITH_HANDSHAKE else WITH_HANDSHAKE[0]
        return {"protocolVersion": version, "serverInfo": _SERVER} | _OFFER
    meta = _object(params.get("_meta"), "_meta")
    if method != "server/discover" and f"{_META}protocolVersion" not in meta:
        return {} if method == "ping" else _dispatched(served, method, params)
    _check_stateless(meta)
    if method == "server/discover":
        result = {"supportedVersions": [STATELESS, *WITH_HANDSHAKE]} | _OFFER
    else:
        result = _dispatched(served, method, params)
    envelope = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}}
    return result | envelope | ({} if method == "tools/call" else _UNCACHED)


def _check_stateless(meta: Record) -> None:
    version = meta.get(f"{_META}protocolVersion")
    if isinstance(version, str) and version not in (STATELESS, *WITH_HANDSHAKE):
        data = {"supported": [STATELESS, *WITH_HANDSHAKE], "requested": version[:60]}
        raise ProtocolError(UNSUPPORTED_VERSION, "This protocol version is not supported.", data=data)
    if not isinstance(version, str) or not isinstance(meta.get(f"{_META}clientCapabilities"), dict):
        raise ProtocolError(INVALID_PARAMS, f"_meta needs {_META}protocolVersion and {_META}clientCapabilities.")


def _dispatched(served: Served, method: str, params: Record) -> Record:
    if method == "tools/call":
        return _call(served, params.get("name"), _object(params.get("arguments"), "arguments"))
    if method != "tools/list" and method not in _EMPTY_LISTS:
        raise ProtocolError(UNKNOWN_METHOD, f"There is no method {method!r:.60}.")
    if params.get("cursor"):
        raise ProtocolError(INVALID_PARAMS, "There is no such cursor: every list has one page.")
    return {"tools": [tool.definition() for tool in TOOLS]} if method == "tools/list" else {_EMPTY_LISTS[method]: []}


def _call(served: Served, name: Value, arguments: Record) -> Record:
    tool = next((tool for tool in TOOLS if tool.name == name), None)
    if tool is None:
        raise ProtocolError(INVALID_PARAMS, f"There is no tool {name!r:.60}. tools/list names them.")
    try:
        text, failed = tool.call(served, arguments), False
    except (AgyMemoryError, OSError, MemoryError) as error:
        text, failed = f"Error: {OUT_OF_MEMORY if isinstance(error, MemoryError) else error}", True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _object(value: Value, name: str) -> Record:
    if value is not None and not isinstance(value, dict):
        raise ProtocolError(INVALID_PARAMS, f"{name} must be an object.")
    return value or {}


def _failure(code: int, message: str) -> Record:
    return {"jsonrpc": "2.0", "error": {"code": code, "message": message}}
