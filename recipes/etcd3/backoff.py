"""Retries a failed range read for as long as it fails, after pauses that double up to 20-40 s and differ by replica.

It needs read access to the prefix. The same loop serves to reopen a watch.
"""

import logging
import random
import time

import etcd3
import grpc


def read_prefix_with_backoff(etcd: etcd3.Etcd3Client, prefix: str) -> dict[bytes, bytes]:
    pause = 0.5
    while True:
        try:
            return {metadata.key: value for value, metadata in etcd.get_prefix(prefix)}
        except (etcd3.Etcd3Exception, grpc.RpcError) as error:  # etcd3 wraps only some of gRPC's errors.
            logging.warning("reading %s: %r", prefix, error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
