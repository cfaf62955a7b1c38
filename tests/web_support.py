"""A running page, and an invented store that has something for each of its views."""

import http.client
import json
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from _agy_memory.interfaces.web.server import Server
from tests.support import fact, link, message


@contextmanager
def serving(memory):
    with Server(memory.path, memory._scope(None)) as server:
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


def sample():
    def ago(days):
        return time.time() - days * 86_400

    def item(kind, key, text, days, **fields):
        return {"kind": kind, "id": key, "text": text, "at": ago(days), **fields}

    moved = {"source": "conversation", "confidence": 0.9, "details": {"_message": "said.1"}}
    proposed = [{"text": "Backups run every night at 03:30 with restic", "source": "model", "at": ago(1)}]
    choice = {"alternatives": ["Keep SQLite", "MariaDB"], "reasoning": "The photo index outgrew one writer."}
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
        fact("tests.command", "Run the tests with make check", project="example.org/shop", at=ago(9)),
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
