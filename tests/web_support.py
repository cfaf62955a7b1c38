"""A running page, and an invented store that has something for each of its views."""

import http.client
import json
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from _agy_memory.interfaces.web.server import Server
from _agy_memory.store import usage
from tests.support import fact, link, message

SHOP, BLOG = "example.org/shop", "example.org/blog"


@contextmanager
def serving(memory):
    with Server(memory.path, memory._caller.project()) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Client:
    """Asks as the page does, from the address that `ui` prints. A header that is None is not sent."""

    def __init__(self, address):
        self.host, self.token = urlsplit(address).netloc, address.strip().partition("#token=")[2]

    def request(self, method, path, body=None, **headers):
        usual = {"Host": self.host, "Origin": f"http://{self.host}", "Authorization": f"Bearer {self.token}"}
        connection = http.client.HTTPConnection(self.host, timeout=120)
        connection.putrequest(method, path, skip_host=True)
        for name, value in (usual | {"Content_Length": len(body or b"")} | headers).items():
            if value is not None:
                connection.putheader(name.replace("_", "-"), value)
        connection.endheaders(body)
        reply = connection.getresponse()
        reply.text = reply.read().decode()
        connection.close()
        return reply

    def __call__(self, name, code=200, **values):
        reply = self.request("POST", f"/api/{name}", json.dumps(values).encode())
        assert reply.status == code, reply.text
        return json.loads(reply.text)


def ago(days):
    return time.time() - days * 86_400


def sample():
    def item(kind, key, text, days, **fields):
        return {"kind": kind, "id": key, "text": text, "at": ago(days), **fields}

    moved = {"source": "conversation", "confidence": 0.9, "details": {"_message": "said.1"}, "origin": "user"}
    proposed = [{"text": "Backups run every night at 03:30 with restic", "source": "model", "at": ago(1)}]
    choice = {
        "context": "Which database should hold the photo index?",
        "alternatives": ["Keep SQLite", "MariaDB"],
        "reasoning": "The photo index outgrew one writer.",
    }
    return [
        message("said.1", "By the way, the NAS moved to 10.0.0.42 after the router swap.", at=ago(2)),
        fact("nas.ip", "The NAS is at 10.0.0.5 in the hall cupboard", category="infra", at=ago(140)),
        fact("nas.ip", "The NAS is at 10.0.0.5 in the basement rack", at=ago(60)),
        fact("nas.ip", "The NAS is at 10.0.0.42 in the basement rack", at=ago(2), **moved),
        fact("immich.port", "Immich serves the family photos on port 2283", category="infra", at=ago(34)),
        fact("jellyfin.port", "Jellyfin listens on port 8096", category="infra", at=ago(90)),
        fact(
            "backup.time",
            "Backups run every night at 02:00 with restic",
            category="infra",
            at=ago(21),
            conflicts=proposed,
        ),
        fact("style.answers", "Answer briefly, and show the command first", category="preference", at=ago(75)),
        fact("family.sister", "Mira's birthday is on 12 March", category="family", source="model", at=ago(4)),
        fact("tests.command", "Run the tests with make check", project=SHOP, at=ago(9)),
        item("learning", "photos.import", "Pause backups while Immich imports photos, or the disk fills", 6),
        item("episode", "nas.upgrade", "Two of the four disks are swapped.", 12, title="Larger disks for the NAS"),
        item("decision", "photos.database", "Move the photo index to Postgres", 5, details=choice),
        item(
            "procedure",
            "restore",
            "# Restore\n1. Stop the service.\n2. Run restic restore.",
            48,
            title="Restoring a backup",
        ),
        item("event", "event.1", "The nightly backup failed: no space left on the device", 6.2, category="error"),
        item("event", "event.2", "Pruned old snapshots and freed 410 GB", 6.1, category="task_complete"),
        item("event", "event.3", "All 48,000 photos are imported", 3, category="milestone"),
        link("immich.port", "hosted_on", "nas.ip"),
        link("jellyfin.port", "hosted_on", "nas.ip"),
        link("nas.upgrade", "concerns", "nas.ip"),
        link("nas.ip", "saved_by", "backup.time"),
        link("nas.ip", "behind", "router"),
        link("photos.database", "concerns", "immich.port"),
    ]


def add_work(memory):
    """Two conversations in the shop and one in the blog. In the last, the agent was given two memories at each turn."""
    start = ago(1)

    def said(session, project, at, *texts):
        common = {"session": session, "project": project, "agent": "claude"}
        return [
            message(f"{session}.{n}", text, speaker=("user", "assistant")[n % 2], at=at + 300 * n, **common)
            for n, text in enumerate(texts)
        ]

    def did(seconds, text, outcome="success", **details):
        logged = {"kind": "event", "category": "action", "source": "log", "session": "checkout", "project": SHOP}
        fields = {"id": f"action.{seconds}", "text": text, "at": start + seconds, "agent": "claude"}
        return logged | fields | {"details": {"outcome": outcome, **details}}

    turns = (
        "The checkout rounds the VAT wrongly for mixed baskets. Find out why.",
        "The VAT was rounded for each line and not for each rate. I now sum by rate first, in cart/tax.py.",
        "Deploy the VAT fix to staging",
        "The deploy failed, because the staging host refuses our key. Next, the key has to be renewed.",
    )
    missing = "Ran make check, which failed: ModuleNotFoundError: No module named 'babel'"
    memory.import_records(
        [
            fact("tests.command", "Run the tests with make check", project=SHOP, at=ago(9)),
            fact("staging.host", "Staging runs on stage.example.org", project=SHOP, at=ago(30)),
            fact("blog.deploy", "The blog is published with hugo deploy", project=BLOG, at=ago(20)),
            *said("theme", BLOG, ago(3), "Give the blog a dark theme", "It follows the system's scheme now."),
            *said("rates", SHOP, ago(8), "Which VAT rates do we charge?", "19% on most goods, and 7% on books."),
            *said("checkout", SHOP, start, *turns),
            did(20, missing, "failure", resolution="ran `pip install babel`"),
            did(40, "Ran pip install babel"),
            did(60, "Edited cart/tax.py", files=["/work/shop/cart/tax.py"]),
            did(80, "Ran make check"),
            did(640, "Ran make deploy, which failed: Permission denied (publickey)", "failure"),
        ]
    )
    handed = {start - 1: ("tests.command", "rates.1"), start + 599: ("staging.host", "tests.command")}
    with memory._store.writing() as store:
        for at, keys in handed.items():
            usage.note_handed(store, "checkout", [memory._caller.item(key, SHOP) for key in keys], at)
