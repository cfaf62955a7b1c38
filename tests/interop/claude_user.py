"""Runs Claude Code as a user who gives one answer to each question, and one reason for refusing any other tool."""

import json
import subprocess
import sys

program, answer, reason = sys.argv[1:]
flags = "-p --verbose --input-format=stream-json --output-format=stream-json --permission-prompt-tool=stdio"
# Here the client words a refusal. The terminal's dialog puts this before the reason.
refusal = f"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n{reason}"

with subprocess.Popen(
    [program, *flags.split(), "--permission-mode=default"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
) as claude:

    def send(message):
        print(json.dumps(message), file=claude.stdin, flush=True)

    send({"type": "user", "message": {"role": "user", "content": sys.stdin.read()}})
    for message in map(json.loads, claude.stdout):
        if message["type"] == "result":
            claude.stdin.close()
        elif message["type"] == "control_request":
            given, decision = message["request"]["input"], {"behavior": "deny", "message": refusal}
            if answers := {asked["question"]: answer for asked in given.get("questions", [])}:
                decision = {"behavior": "allow", "updatedInput": given | {"answers": answers}}
            response = {"subtype": "success", "request_id": message["request_id"], "response": decision}
            send({"type": "control_response", "response": response})
sys.exit(claude.returncode)
