import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from _agy_memory.errors import notice
from _agy_memory.interfaces.web.server import ROUTES
from tests.support import ROOT
from tests.web_support import Client, serving

STATIC = ROOT / "_agy_memory/interfaces/web/static"
FORGET = b'{"id": "pin", "project": ""}'


@pytest.fixture
def server(memory):
    memory.add("pin", "The door code is 4711")
    with serving(memory) as running:
        yield running


@pytest.fixture
def page(server):
    return Client(server.access.address())


@contextmanager
def command(program, *words, **settings):
    """The real `ui`, which must end quietly on Ctrl+C."""
    with subprocess.Popen(
        [sys.executable, program, "ui", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | settings,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            yield Client(process.stdout.readline())
            process.send_signal(signal.SIGINT)
            rest, notices = process.communicate(timeout=60)
            assert (process.returncode, rest, notices.count("\n")) == (0, "", 1)
        finally:
            process.kill()


def test_it_listens_on_loopback_only(server):
    assert server.socket.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": "Bearer \xfc"}, 401),
        ({"Host": "site.example", "Origin": "http://site.example"}, 403),
        ({"Host": None}, 403),
        ({"Origin": "http://site.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": None}, 403),
    ],
)
def test_a_stranger_neither_reads_nor_changes(page, memory, headers, code):
    for name, body in (("enter", b"{}"), ("search", b"{}"), ("forget", FORGET)):
        reply = page.request("POST", f"/api/{name}", body, **headers)
        assert reply.status == code
        assert "door code" not in reply.text and page.token not in reply.text
    assert memory.show("pin")["text"] == "The door code is 4711"


def test_localhost_is_this_host_too(page):
    host = page.host.replace("127.0.0.1", "localhost")
    assert "4711" in page.request("POST", "/api/search", b"{}", Host=host, Origin=f"http://{host}").text


def test_each_run_has_its_own_token(page, memory):
    with serving(memory) as other:
        stale = Client(other.access.address())
        stale.token = page.token
        assert "earlier run" in stale("search", code=401)["error"]


def test_the_browser_is_started_with_a_ticket_that_serves_once(server, page):
    visitor = Client(server.access.address_for_one_visit())
    visitor("search", code=401)
    assert visitor("enter") == {"token": page.token}
    visitor("enter", code=401)


def test_every_reply_carries_the_policy(page):
    requests = [("GET", "/"), ("GET", "/none.js"), ("POST", "/api/search", b"{}"), ("OPTIONS", "/api/search")]
    for request in requests:
        headers = page.request(*request).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert (headers["Cache-Control"], headers["Access-Control-Allow-Origin"]) == ("no-store", None)


@pytest.mark.parametrize("path", ["/../server.py", "/%2e%2e/server.py", "/static/main.js", "/none.js", "/api/search"])
def test_only_the_pages_own_files_are_served(page, path):
    assert page.request("GET", path).status == 404


def test_the_files_need_the_right_host(page):
    assert page.request("GET", "/", Host="site.example").status == 403


def test_the_files_name_nothing_on_the_network():
    addresses = {found for file in STATIC.iterdir() for found in re.findall(r"https?://[^\"'\s]+", file.read_text())}
    assert addresses == {"http://www.w3.org/2000/svg"}  # a namespace, which is never fetched


@pytest.mark.parametrize(
    ("name", "body", "complaint"),
    [
        ("search", b"{", "not a JSON object"),
        ("search", b"[]", "not a JSON object"),
        ("search", b"\xff", "not a JSON object"),
        pytest.param("search", b"[" * 100_000, "not a JSON object", id="deep"),
        ("search", b'{"querry": ""}', "Did you mean 'query'?"),
        ("search", b'{"offset": -1}', "offset cannot be"),
        ("search", b'{"kind": "rumour"}', "is unknown"),
        ("events", b'{"until": "soon"}', "is not a time"),
        ("item", b"{}", "Missing n"),
        ("item", b'{"n": 1e30}', "n cannot be"),
        ("preview", b'{"prompt": "door", "budget": 0}', "1 or more"),
        ("update", b'{"id": "pin", "project": "", "fields": {"text": " "}}', "it is empty"),
        ("update", b'{"id": "pin", "project": "", "fields": {"id": "other"}}', "cannot be changed"),
    ],
)
def test_a_bad_request_is_told_why(page, name, body, complaint):
    reply = page.request("POST", f"/api/{name}", body)
    assert reply.status == 400 and complaint in reply.text


@pytest.mark.parametrize("length", [None, "-1", "many", 10**9])
def test_a_request_needs_a_sound_length(page, length):
    assert "at most 64,000,000 bytes" in page.request("POST", "/api/search", Content_Length=length).text


def test_a_notice_reaches_the_page_and_the_terminal(page, capsys):
    fields = {"text": "The password is hunter2-Xk93jd8s"}
    reply = page.request("POST", "/api/update", json.dumps({"id": "pin", "project": "", "fields": fields}).encode())
    (told,) = json.loads(reply.headers["Notices"])
    assert "seems to hold a secret" in told and capsys.readouterr().err == f"agy-memory: {told}\n"
    assert page.request("POST", "/api/search", b"{}").headers["Notices"] is None


def test_a_call_hears_only_its_own_notices(page, monkeypatch):
    def ours(visit):
        notice("Ours")
        heard.append(page.request("POST", "/api/theirs", b"{}").headers["Notices"])

    heard = []
    monkeypatch.setitem(ROUTES, "ours", ours)
    monkeypatch.setitem(ROUTES, "theirs", lambda visit: notice("Theirs"))
    heard.append(page.request("POST", "/api/ours", b"{}").headers["Notices"])
    assert heard == ['["Theirs"]', '["Ours"]']


def test_the_single_file_serves_the_whole_page(tmp_path, memory):
    memory.add("pin", "The door code is 4711")
    subprocess.run([sys.executable, ROOT / "scripts/build-single-file", built := tmp_path / "agy-memory"], check=True)
    with command(built, "--no-browser") as page:
        for file in STATIC.iterdir():
            assert page.request("GET", f"/{file.name}").text == file.read_text()
        assert page.request("GET", "/none.js").status == 404
        assert page("search")["items"][0]["id"] == "pin"


def test_the_command_opens_a_browser_and_creates_no_file(tmp_path, db):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.new" && mv "{opened}.new" "{opened}"\n')
    browser.chmod(0o700)
    with command(ROOT / "agy_memory.py", BROWSER=str(browser)) as page:
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert page.token not in opened.read_text()
        assert Client(opened.read_text())("enter") == {"token": page.token}
        for name in ("search", "choices", "events", "settings", "review", "waiting", "nodes", "status"):
            page(name)
        page("conversations"), page("projects"), page("update", code=409, id="pin", project="", fields={})
    assert not db.parent.exists()


def test_a_port_or_file_that_cannot_be_used_is_named(server, cli, tmp_path):
    assert "Choose another --port" in cli("ui", "--port", str(server.server_address[1]), code=1).stderr
    assert "1024 to 65535" in cli("ui", "--port", "70000", code=2).stderr
    (notes := tmp_path / "notes.txt").write_text("This is no database. " * 50)
    assert "is not a database" in cli("ui", "--db", notes, code=1).stderr
