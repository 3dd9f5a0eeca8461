"""Answering under load."""

import re
import tempfile
import urllib.request
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .commands import BenchError, output_of
from .daemon import BRIEF, new_daemon
from .figures import Figure, at_least, compare
from .peers import free_port, serving
from .places import EXAMPLE

# It logs each request, as the daemon does.
NGINX_CONFIGURATION = """
daemon off;
user {user} {group};
worker_processes auto;
pid nginx.pid;
events {{}}
http {{
  access_log access.log;
  client_body_temp_path temporary; proxy_temp_path temporary; fastcgi_temp_path temporary;
  uwsgi_temp_path temporary; scgi_temp_path temporary;
  server {{ listen 127.0.0.1:{port}; root .; }}
}}
"""


def requests_a_second(url: str) -> float:
    report = output_of(["wrk", "--threads=1", "--connections=32", "--duration=3s", url])
    rate = re.search(r"Requests/sec:\s*(\S+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise BenchError(f"Not every request was answered:\n{report}")
    return float(rate[1])


def beside_nginx() -> Iterator[Figure]:
    with new_daemon() as daemon, tempfile.TemporaryDirectory() as name:
        target = "/v1/jobs/" + daemon.submit(daemon.add_model(EXAMPLE), BRIEF | {"launches": 3})["id"]
        content, folder, port = daemon.fetch("GET", target), Path(name), free_port()
        (folder / "job.json").write_bytes(content)
        (folder / "nginx.conf").write_text(
            NGINX_CONFIGURATION.format(port=port, user=folder.owner(), group=folder.group())
        )
        with serving(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port) as url:
            with urllib.request.urlopen(f"{url}/job.json") as response:
                if response.read() != content:
                    raise BenchError("nginx serves other bytes.")
            sides = compare(
                partial(requests_a_second, f"http://{daemon.address}{target}"),
                partial(requests_a_second, f"{url}/job.json"),
            )
    detail = f"{sides.medians('a second')}, of {len(content):,} bytes"
    yield Figure("`GET` of a finished job, requests a second", "nginx", at_least(0.6), sides.ratios(), detail)
