"""On loopback: as much of the Hugging Face Hub as a download needs. Large files come from a second server."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

REPOSITORY = "lab/spotter"
LARGE_BYTES = 1000
PAGE = 2


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        hub, url = self.server.hub, urlsplit(self.path)
        path = unquote(url.path)
        hub.requests.append(
            (self.server is hub.storage, path, self.headers["Authorization"], self.headers["Range"])
        )
        if self.server is hub.storage:
            return self.send_file(hub.blobs[path[1:]])
        if hub.token and self.headers["Authorization"] != f"Bearer {hub.token}":
            return self.answer(401)
        if found := re.fullmatch(f"/api/models/{REPOSITORY}/revision/(.+)", path):
            commit = hub.revisions.get(found[1], found[1])
            if commit in hub.commits:
                siblings = [{"rfilename": name} for name in hub.commits[commit]]
                return self.answer(
                    200, json.dumps({"id": REPOSITORY, "sha": commit, "siblings": siblings}).encode()
                )
        if found := re.fullmatch(f"/api/models/{REPOSITORY}/tree/(.+)", path):
            return self.send_page(hub.commits[found[1]], int(parse_qs(url.query).get("cursor", [0])[0]))
        if found := re.fullmatch(f"/{REPOSITORY}/resolve/(.+?)/(.+)", path):
            contents = hub.commits[found[1]][found[2]]
            digest = hashlib.sha256(contents).hexdigest()
            headers = {"X-Repo-Commit": found[1], "ETag": digest, "X-Linked-Size": len(contents)}
            if len(contents) < LARGE_BYTES:
                return self.answer(200, contents, headers)
            hub.blobs.setdefault(digest, contents)
            return self.answer(
                302, b"", headers | {"Location": f"http://localhost:{hub.storage.server_port}/{digest}"}
            )
        return self.answer(404)

    do_GET = do_HEAD = respond

    def send_page(self, files, start):
        entries = [
            {"type": "file", "path": name, "size": len(contents)}
            | ({"lfs": {"oid": hashlib.sha256(contents).hexdigest()}} if len(contents) >= LARGE_BYTES else {})
            for name, contents in files.items()
        ]
        here = self.server.hub.url + urlsplit(self.path).path
        following = f'<{here}?recursive=true&cursor={start + PAGE}>; rel="next"'
        self.answer(
            200,
            json.dumps(entries[start : start + PAGE]).encode(),
            {"Link": following} if start + PAGE < len(entries) else {},
        )

    def send_file(self, contents):
        hub = self.server.hub
        if self.headers["Range"] and hub.takes_ranges:
            start = int(re.findall(r"\d+", self.headers["Range"])[0])
            return self.answer(
                206, contents[start:], {"Content-Range": f"bytes {start}-{len(contents) - 1}/{len(contents)}"}
            )
        return self.answer(200, contents[: hub.cut_at], {"Content-Length": len(contents)})

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class HubStandIn:
    def __init__(self):
        self.commits, self.revisions, self.blobs, self.requests = {}, {}, {}, []
        self.token, self.cut_at, self.takes_ranges = None, None, True
        self.api, self.storage = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
        self.url = f"http://127.0.0.1:{self.api.server_port}"
        for server in (self.api, self.storage):
            server.hub = self
            threading.Thread(target=server.serve_forever, args=[0.05]).start()

    def push(self, files, revision="main"):
        commit = hashlib.sha1(str(len(self.commits)).encode()).hexdigest()
        self.commits[commit], self.revisions[revision] = files, commit
        return commit

    def close(self):
        for server in (self.api, self.storage):
            server.shutdown()
            server.server_close()
