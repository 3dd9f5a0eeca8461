"""`aneprof mcp` as a child process, spoken to line by line."""

import json
import os
import subprocess
from contextlib import contextmanager

from harness import TIMEOUT_S

STATELESS = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Server:
    def __init__(self, process):
        self.process = process

    def send(self, message):
        line = message if isinstance(message, str) else json.dumps({"jsonrpc": "2.0"} | message)
        print(line, file=self.process.stdin, flush=True)

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        self.send({"id": 1, "method": method, "params": params})
        return self.receive()

    def start_call(self, number, tool, **arguments):
        arguments = json.loads(json.dumps(arguments, default=str))
        self.send(
            {
                "id": number,
                "method": "tools/call",
                "params": {"name": tool, "arguments": arguments, "_meta": STATELESS},
            }
        )

    def call(self, tool, fails=False, **arguments):
        self.start_call(1, tool, **arguments)
        result = self.receive()["result"]
        (content,) = result["content"]
        assert result["isError"] == fails, content
        return content["text"]


@contextmanager
def serving(daemon, **variables):
    environment = os.environ | {"ANEPROF_TOKEN": daemon.token or ""} | variables
    with subprocess.Popen(
        daemon.cli_command("mcp"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            yield Server(process)
            process.stdin.close()
            assert (process.stdout.read(), process.wait(TIMEOUT_S)) == ("", 0)
        finally:
            process.kill()
