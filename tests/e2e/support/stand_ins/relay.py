"""A server between a client and a daemon."""

import json
import queue
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import aneprof
from harness import TIMEOUT_S


class RelayHandler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        self.server.calls.append(call)
        self.server.arrivals.put(call)
        with closing(self.server.behind.connect()) as connection:
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            connection.request(self.command, self.path, body or None, headers)
            response = connection.getresponse()
            content = response.read()
        if content:
            document = self.server.edit(call, json.loads(content))
            if document is None:
                return
            content = json.dumps(document).encode()
        self.send_response(response.status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = relay

    def log_message(self, *_):
        pass


class Relay(ThreadingHTTPServer):
    """Records the requests to a daemon. `edit` may change an answer, or lose it by returning None."""

    def __init__(self, behind):
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.behind, self.calls, self.arrivals = behind, [], queue.Queue()
        self.edit = lambda call, document: document
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.client = aneprof.Client(self.url)
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def sent(self, method, path):
        return [call for call in self.calls if call.method == method and call.path.startswith(path)]

    def await_call(self, method, path):
        while True:
            call = self.arrivals.get(timeout=TIMEOUT_S)
            if call.method == method and call.path.startswith(path):
                return call
