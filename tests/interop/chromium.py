"""Drives a real Chromium through the WebDriver protocol, and has the fixtures that open the page in it.

The page's tests load it as a plugin after they have imported it, hence PYTEST_DONT_REWRITE.
"""

import base64
import json
import os
import re
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

from tests.support import TOOLS
from tests.web_support import add_work, sample, serving

TAB, ENTER, ESCAPE, UP, DOWN = "\ue004", "\ue007", "\ue00c", "\ue013", "\ue015"
CONTROL = "\ue009"
SELECT_ALL = f"{CONTROL}a\ue000"  # the last lets go of it
PATIENCE = 60  # seconds
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    *["--no-sandbox"] * (os.geteuid() == 0),  # it does not start as root otherwise
]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_FIND = """
    const [selector, text] = arguments;
    // A dialog that is closed and still there has yet to act on its answer.
    if (document.body.inert || document.querySelector("[aria-busy=true], dialog:not([open])")) return null;
    return [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text));
"""


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with started(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def server(memory):
    with serving(memory) as running:
        yield running


@pytest.fixture
def visit(chromium, server, memory):
    """Stores records and opens the page. The browser must have had no complaint by the end of the test."""

    def open_with(records):
        memory.import_records(records)
        chromium.look()
        chromium.open(server.access.address_for_one_visit())
        chromium.find(".digest")
        chromium.go("Memories")
        return chromium

    chromium.send("url", url="about:blank")
    chromium.errors()
    yield open_with
    assert (errors := chromium.errors()) == [], errors


@pytest.fixture
def page(visit):
    return visit(sample())


@pytest.fixture
def work(visit, memory):
    """The page with conversations too."""
    add_work(memory)
    return visit(sample())


@contextmanager
def started(folder):
    """A Browser that keeps its files in `folder`."""
    command, env = (
        [TOOLS / "browser" / "chromedriver", "--port=0"],
        {"HOME": str(folder), "PATH": os.defpath, "TZ": "UTC"},
    )
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as driver:
        try:
            port = next(found[1] for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))
            options = {"binary": str(TOOLS / "browser" / "chromium"), "args": [*FLAGS, f"--user-data-dir={folder}"]}
            wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL"}}
            session = _send(f"http://127.0.0.1:{port}/session", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
            browser = Browser(f"http://127.0.0.1:{port}/session/{session}")
            try:
                yield browser
            finally:
                _send(browser.session, method="DELETE")
        finally:
            driver.terminate()


class Browser:
    def __init__(self, session):
        self.session = session

    def send(self, command, **values):
        return _send(f"{self.session}/{command}", values)

    def open(self, address):
        self.send("url", url="about:blank")
        self.send("url", url=address)

    def run(self, script, *arguments):
        return self.send("execute/sync", script=script, args=arguments)

    def find(self, selector, text=""):
        """Waits until the page is at rest and has such an element."""
        deadline = time.monotonic() + PATIENCE
        while not (element := self.run(_FIND, selector, text)):
            assert time.monotonic() < deadline, f"No {selector} with {text!r} in: {self.texts('body')} {self.errors()}"
            time.sleep(0.02)
        return next(iter(element.values()))

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((it) => it.textContent)", selector)

    def click(self, selector, text=""):
        self.send(f"element/{self.find(selector, text)}/click")

    def go(self, view):
        self.click("nav a", view)
        self.find("nav a[aria-current]", view)

    def values(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((it) => it.value)", selector)

    def refusals(self):
        """The statuses of the calls that were refused since the last look. No other complaint is expected."""
        return [int(re.search(r"status of (\d+)", error)[1]) for error in self.errors()]

    def type(self, selector, keys):
        self.send(f"element/{self.find(selector)}/value", text=keys)

    def press(self, keys):
        """Types wherever the focus is."""
        self.find("body")
        strokes = [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        self.send("actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def look(self, width=1100, height=760, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.send("goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=size)
        self.send("goog/cdp/execute", cmd="Emulation.setEmulatedMedia", params={"features": features})

    def screenshot(self):
        return base64.b64decode(_send(f"{self.session}/screenshot"))

    def errors(self):
        """What the console complained of since the last call."""
        return [entry["message"] for entry in self.send("se/log", type="browser") if entry["level"] == "SEVERE"]


def _send(address, values=None, method=None):
    request = urllib.request.Request(address, None if values is None else json.dumps(values).encode(), method=method)
    try:
        with _DIRECT.open(request, timeout=5 * PATIENCE) as reply:
            return json.load(reply)["value"]
    except urllib.error.HTTPError as error:
        raise AssertionError(json.load(error)["value"]["message"]) from None
