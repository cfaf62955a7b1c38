"""Runs OpenClaw's gateway in a network namespace of its own, with stand-ins for its model and for Telegram."""

import json
import queue
import subprocess
import sys
import threading
import time
from http.server import ThreadingHTTPServer

from tests.interop.agents import PORT, Model

PATIENCE = 240  # seconds


class ModelAndTelegram(Model):
    def do_POST(self):
        if not self.path.startswith("/bot"):
            return super().do_POST()
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        method, result = self.path.partition("?")[0].rpartition("/")[2], True
        if method == "getMe":
            result = {"id": 7, "is_bot": True, "first_name": "Bot", "username": "test_bot"}
        elif method == "getWebhookInfo":
            result = {"url": "", "pending_update_count": 0}
        elif method == "getUpdates":
            time.sleep(0.3)
            result = [] if self.server.updates.empty() else [self.server.updates.get()]
        elif method == "sendMessage":
            result = {"message_id": int(time.monotonic() * 10), "date": int(time.time()), "chat": {"id": 1}}
            self.server.sent.put(True)
        return self.answer("application/json", json.dumps({"ok": True, "result": result}))

    do_GET = do_POST

    def log_message(self, *_):
        pass


def main():
    """Print the model's requests for each of the job's messages."""
    job, seen = json.load(sys.stdin), []
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), ModelAndTelegram)
    server.requests, server.answers, server.updates, server.sent = [], [], queue.Queue(), queue.Queue()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    options = {"env": job["environment"], "stdin": subprocess.DEVNULL, "stdout": sys.stderr}
    gateway = subprocess.Popen([*job["command"], "gateway", "run"], **options)
    try:
        for number, (sender, text, *answers) in enumerate(job["messages"], 1):
            server.requests, server.answers = [], answers
            if isinstance(sender, list):  # a command, which takes the text
                subprocess.run([*job["command"], *sender, text], **options, check=True, timeout=PATIENCE)
                deadline = time.monotonic() + PATIENCE
                while server.answers and time.monotonic() < deadline:
                    time.sleep(0.2)
            else:
                server.sent = queue.Queue()
                person = {"id": sender, "first_name": f"Person {sender}"}
                message = {"message_id": number, "date": int(time.time()), "text": text}
                message |= {"from": person | {"is_bot": False}, "chat": person | {"type": "private"}}
                server.updates.put({"update_id": number, "message": message})
                server.sent.get(timeout=PATIENCE)
            time.sleep(2)  # or the next message would join this turn
            seen.append([json.dumps(request, ensure_ascii=False) for request in server.requests])
    finally:
        gateway.terminate()
        gateway.wait(60)
    json.dump(seen, sys.stdout)


if __name__ == "__main__":
    main()
