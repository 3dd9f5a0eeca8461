"""Stands between a client and the benchmark's daemon, and counts what the client sends."""

import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def pass_on(source: socket.socket, destination: socket.socket, sizes: list[int]) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 20):
            sizes.append(len(chunk))
            destination.sendall(chunk)
        destination.shutdown(socket.SHUT_WR)


@contextmanager
def counting_relay(address: str, sizes: list[int]) -> Iterator[str]:
    """Yields its own URL, and adds the size of each piece that it is sent to `sizes`."""
    host, _, port = address.partition(":")

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((host, int(port))) as daemon:
                answers = threading.Thread(target=pass_on, args=(daemon, self.request, []))
                answers.start()
                pass_on(self.request, daemon, sizes)
                answers.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as relay:
        threading.Thread(target=relay.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()
