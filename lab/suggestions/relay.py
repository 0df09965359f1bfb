"""Stands on loopback between one program and a server, records what passes, and brings faults about on demand."""

import json
import select
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPException, HTTPSConnection
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Any, Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from msgspec import Struct, field

from lab.cluster import Cluster

Fault = Literal["broken reply", "unavailable"]
_UNAVAILABLE = {"apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure", "code": 503}


class Exchange(Struct):
    path: str
    query: dict[str, str]
    arrived: float = field(default_factory=time.monotonic)
    status: int = 0  # until the server answers
    reply: bytes = b""  # so far, and never compressed

    @property
    def is_watch(self) -> bool:
        return self.query.get("watch", "").lower() in ("true", "1")


class Relay(ThreadingTCPServer):
    """Passes bytes to etcd, and counts connections."""

    daemon_threads = True

    def __init__(self, cluster: Cluster, handler: type[BaseRequestHandler] | None = None) -> None:
        super().__init__(("127.0.0.1", 0), handler or _Bytes)
        self.cluster = cluster
        self.port = self.server_address[1]
        self.connections: list[socket.socket] = []

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connections.append(self.secured(connection))
        return self.connections[-1], address

    def secured(self, connection: socket.socket) -> socket.socket:
        return connection

    def cut(self) -> None:
        """Break every connection, in the middle of whatever it carries."""
        for connection in list(self.connections):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)  # Beneath TLS, which another thread is using.

    @contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
            self.cut()
            self.server_close()


class ApiRelay(Relay):
    """Passes reads to kube-apiserver, and keeps each with its reply."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster, _Requests)
        self.exchanges: list[Exchange] = []
        # Sees each request for Pods before the server does, and may change it, hold it back or fail it.
        self.intercept: Callable[[Exchange], Fault | None] = lambda _: None
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(cluster.certificate, cluster.folder / "server.key")

    def secured(self, connection: socket.socket) -> socket.socket:
        return self._tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)

    def reads(self, plural: str = "pods") -> list[Exchange]:
        return [each for each in self.exchanges if plural in each.path.split("/")]

    def lists(self) -> list[Exchange]:
        return [each for each in self.reads() if not each.is_watch]

    def watches(self) -> list[Exchange]:
        return [each for each in self.reads() if each.is_watch]


class _Bytes(BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        address = "127.0.0.1", urlsplit(self.server.cluster.etcd_url).port
        with suppress(OSError), socket.create_connection(address) as etcd:
            peers = {self.request: etcd, etcd: self.request}
            while True:
                [source, *_], _, _ = select.select(list(peers), [], [])
                if not (data := source.recv(1 << 16)):
                    return
                peers[source].sendall(data)


class _Requests(BaseHTTPRequestHandler):
    server: ApiRelay
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        with suppress(OSError, HTTPException):  # Programs are killed, and servers restarted, in mid-reply.
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        exchange = Exchange(url.path, dict(parse_qsl(url.query)))
        self.server.exchanges.append(exchange)
        fault = self.server.intercept(exchange) if url.path.endswith("/pods") else None
        if fault == "unavailable":
            self._start(503, "application/json")
            self._send(json.dumps(_UNAVAILABLE | {"reason": "ServiceUnavailable", "message": "restarting"}).encode())
            self._send(b"")
        elif fault == "broken reply":
            self._start(200, "application/json")
            self._send(b'{"items": [')
            self.close_connection = True
        else:
            self._forward(exchange)

    def _forward(self, exchange: Exchange) -> None:
        cluster = self.server.cluster
        headers = {name: value for name, value in self.headers.items() if name.lower() != "accept-encoding"}
        tls = ssl.create_default_context(cafile=cluster.certificate)
        with closing(HTTPSConnection("127.0.0.1", cluster.port, context=tls)) as server:
            server.request("GET", f"{exchange.path}?{urlencode(exchange.query)}", headers=headers)
            response = server.getresponse()
            exchange.status = response.status
            self._start(response.status, response.getheader("Content-Type", ""))
            while chunk := response.read1():
                exchange.reply += chunk
                self._send(chunk)
            self._send(b"")

    def _start(self, status: int, content_type: str) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def _send(self, chunk: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
