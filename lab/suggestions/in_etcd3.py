"""Each suggestion before and after, for python-etcd3."""

import os
from contextlib import suppress
from importlib import import_module
from typing import Any

from lab.suggestions.job import CALLS, Job, report


def main(job: Job) -> None:
    # Its last release was generated for protobuf 3, and later ones load that only in pure Python.
    os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = "python"
    etcd3 = import_module("etcd3")
    address = "127.0.0.1", int(os.environ["PORT"])
    values: list[bytes] = []

    def as_reader() -> Any:
        etcd = etcd3.client(*address, user="reader", password="reader")
        etcd.call_credentials = None  # gRPC refuses these without TLS, and the token is sent beside them anyway.
        return etcd

    match job.recipe, job.form:
        case "etcd3/backoff", "before":
            etcd = as_reader()
            while not values:
                with suppress(Exception):
                    values = [value for value, _ in etcd.get_prefix(job.argument)]
        case "etcd3/backoff", "after":
            etcd = as_reader()
            values += job.load().read_prefix_with_backoff(etcd, job.argument).values()
        case "etcd3/reuse", "before":
            for _ in range(CALLS):
                with etcd3.client(*address) as etcd:
                    values.append(etcd.get(job.argument)[0])
        case "etcd3/reuse", "after":
            store = job.load().Store(*address)
            values += (store.read(job.argument) for _ in range(CALLS))
            store.close()
    report([value.decode() for value in values])
