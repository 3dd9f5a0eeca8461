"""On loopback: a server of files, and as much of GitHub's API as a pull request's comments need."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "the-workflows-token"
ISSUES = "/repos/lab/models/issues"


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        self.server.requests.append((self.command, url.path))
        if url.path in self.server.redirects:
            self.answer(302, b"", Location=self.server.redirects[url.path])
        elif url.path in self.server.files:
            self.answer(200, self.server.files[url.path])
        else:
            status, document = self.answer_as_github(url)
            self.answer(status, json.dumps(document).encode())

    do_GET = do_POST = do_PATCH = respond

    def answer_as_github(self, url):
        comments = self.server.comments
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 404, {}
        if (self.command, url.path) == ("GET", f"{ISSUES}/7/comments"):
            size, page = (int(parse_qs(url.query)[name][0]) for name in ("per_page", "page"))
            return 200, comments[(page - 1) * size : page * size]
        if not self.server.may_write or url.path == "/user":
            return 403, {}
        if len(text := json.loads(body)["body"]) > 65536:
            return 422, {}
        if (self.command, url.path) == ("POST", f"{ISSUES}/7/comments"):
            return 201, self.server.add_comment(text, "Bot")
        comment = comments[int(re.fullmatch(rf"{ISSUES}/comments/(\d+)", url.path)[1])]
        comment["body"] = text
        return 200, comment

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class WebStandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.redirects, self.requests, self.comments = {}, {}, [], []
        self.may_write = True
        threading.Thread(target=self.serve_forever, args=[0.05]).start()

    def add_comment(self, body, author_type):
        self.comments.append(
            {"id": len(self.comments), "body": body, "user": {"type": author_type, "login": author_type}}
        )
        return self.comments[-1]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
