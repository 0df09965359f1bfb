"""Builds one etcd client at startup and keeps it, so that all calls share one connection.

Build it after any fork, as a gRPC channel does not survive one, and close it once, at shutdown.
"""

import etcd3


class Store:
    def __init__(self, host: str, port: int = 2379) -> None:
        self._etcd = etcd3.client(host, port, timeout=30)

    def read(self, key: str) -> bytes | None:
        value, _metadata = self._etcd.get(key)
        return value

    def close(self) -> None:
        self._etcd.close()
