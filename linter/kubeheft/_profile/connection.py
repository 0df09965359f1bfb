"""Read-only access to a cluster. The official client supplies the address and credentials."""

import logging
import os
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlencode

import msgspec

from kubeheft import __version__
from kubeheft._errors import InputError

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

JSON = "application/json"
NOT_KUBERNETES = "the answer is not what a Kubernetes API sends"
_ATTEMPTS = 8
_LONGEST_PAUSE = 60
_LARGEST_RESPONSE = 100_000_000
_LONGEST_LINE = 10_000_000
Decoded = TypeVar("Decoded")


class RefusedError(Exception):
    """The server is there, and will not answer this one request."""


class Connection:
    def __init__(self, kubeconfig: str | None, context: str | None) -> None:
        try:
            from kubernetes.client.rest import RESTClientObject
        except ImportError:
            raise InputError("profile needs the Kubernetes client: install kubeheft with its [profile] extra") from None
        self._configuration = _load_kubeconfig(kubeconfig, context)
        self._host = str(self._configuration.host).rstrip("/")
        self._pool = RESTClientObject(self._configuration).pool_manager

    def get(self, kind: type[Decoded], path: str, accept: str = JSON, limit: int = 0, token: str = "") -> Decoded:
        try:
            return msgspec.json.decode(self.get_bytes(path, accept, limit, token), type=kind)
        except msgspec.DecodeError:
            raise RefusedError(NOT_KUBERNETES) from None

    def get_bytes(self, path: str, accept: str, limit: int = 0, token: str = "") -> bytes:
        response = self._open(path, accept, {"limit": limit, "continue": token}, patience=70)
        with self._reaching(), response:
            body = response.read(_LARGEST_RESPONSE)
        if len(body) >= _LARGEST_RESPONSE:
            raise RefusedError("the answer is too large")
        return body

    def lines(self, path: str, accept: str, query: Mapping[str, object], seconds: int) -> Iterator[bytes]:
        """Asks at once for an answer that streams for less than `seconds`. Another thread may read it."""
        return _lines(self._open(path, accept, query, patience=seconds), time.monotonic() + seconds)

    def fail(self, problem: str) -> InputError:
        return InputError(f"cannot profile {self._host}: {problem}")

    def _open(self, path: str, accept: str, query: Mapping[str, object], patience: int) -> "BaseHTTPResponse":
        url = f"{path}?{urlencode({name: value for name, value in query.items() if value})}".rstrip("?")
        for attempt in range(_ATTEMPTS):
            response = self._send(url, accept, patience)
            if (status := response.status) == 200:
                return response
            with self._reaching(), response:
                response.read(_LARGEST_RESPONSE)  # which frees the connection for the next request
            if status == 401:
                raise InputError(f"{self._host} does not accept the kubeconfig's credentials")
            if status != 429:
                raise RefusedError("forbidden" if status == 403 else f"HTTP {status}")
            retry_after = response.headers.get("Retry-After", "")
            pause = int(retry_after) if retry_after.isdecimal() else 2**attempt
            if pause > _LONGEST_PAUSE:
                break
            time.sleep(pause)
        raise InputError(f"{self._host} is overloaded (HTTP 429); try again later")

    def _send(self, url: str, accept: str, patience: int) -> "BaseHTTPResponse":
        import urllib3

        headers = {"Accept": accept, "User-Agent": f"kubeheft/{__version__}"}
        # Asked each time, as this renews a token that has expired.
        headers |= {
            each["key"]: each["value"] for each in self._configuration.auth_settings().values() if each["value"]
        }
        timeout = urllib3.Timeout(connect=10, read=patience)
        with self._reaching(), warnings.catch_warnings(action="ignore"):  # a kubeconfig may turn verification off
            return self._pool.request(
                "GET", self._host + url, headers=headers, timeout=timeout, retries=False, preload_content=False
            )

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        import urllib3

        try:
            yield
        except (urllib3.exceptions.HTTPError, OSError) as error:
            cause = error.__cause__ or error
            raise self.fail(_one_line(getattr(cause, "strerror", None) or cause)) from None


def _lines(response: "BaseHTTPResponse", deadline: float) -> Iterator[bytes]:
    import urllib3

    rest = b""
    try:
        with response:
            for chunk in response.stream():
                *whole, rest = (rest + chunk).split(b"\n")
                yield from filter(None, whole)
                if len(rest) > _LONGEST_LINE:
                    raise RefusedError("the answer is too large")
                if time.monotonic() > deadline:
                    return
    except (urllib3.exceptions.HTTPError, OSError):
        raise RefusedError("the connection broke") from None


class _RaiseOnError(logging.Handler):
    """The client only logs a failed credential plugin, and would carry on as an anonymous user."""

    def emit(self, record: logging.LogRecord) -> None:
        raise InputError(_one_line(record.getMessage()))


def _load_kubeconfig(kubeconfig: str | None, context: str | None) -> Any:
    from kubernetes import client, config

    paths = kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
    if not any(os.path.isfile(os.path.expanduser(path)) for path in paths.split(os.pathsep)):
        raise InputError(f"{paths}: no such kubeconfig file; name one with --kubeconfig")
    configuration = client.Configuration()
    handler = _RaiseOnError(logging.ERROR)
    logging.root.addHandler(handler)
    try:
        config.load_kube_config(paths, context, client_configuration=configuration, persist_config=False)  # type: ignore[no-untyped-call]
    except Exception as error:  # a malformed file raises whatever the loader trips on
        # A YAML error quotes the file, which holds credentials.
        problem = "it is not valid YAML" if type(error).__module__.startswith("yaml") else _one_line(error)
        raise InputError(f"{paths}: cannot use this kubeconfig: {problem}") from None
    finally:
        logging.root.removeHandler(handler)
    return configuration


def _one_line(text: object) -> str:
    return " ".join(str(text).split())
