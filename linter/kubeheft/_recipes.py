"""The code to paste for each suggestion. It is in `recipes/<library>/<name>`, and is tested against a real server."""

from functools import cache
from pathlib import Path

from kubeheft._package_data import package_data

# They are listed so that a file which an install has lost is an error, and not a suggestion that its library lacks.
_BY_LIBRARY = {
    "client-go.go": "backoff cache count follow forward get metadata once page reuse scope select share stream",
    "controller-runtime.go": "backoff cache count follow get metadata once page reuse scope select stream uncached",
    "etcd.go": "backoff reuse",
    "etcd3.py": "backoff reuse",
    "hikaru.py": "backoff cache get once page select",
    "http.py": "backoff cache count follow get metadata once page select",
    "kopf.py": "follow page scope select stream",
    "kr8s.py": "backoff get once select",
    "kubectl.sh": "backoff page select",
    "kubernetes.py": "backoff cache count follow get once page reuse scope select share",
    "kubernetes.dynamic.py": "backoff cache count follow get once page reuse select",
    "kubernetes_asyncio.py": "backoff cache count follow get once page reuse select",
    "lightkube.py": "backoff follow get once page select",
    "pykube.py": "backoff cache count follow get once page select",
}


@cache
def recipes() -> dict[str, Path]:
    """The file of each recipe by its id, such as `client-go/page`."""
    rows = (
        (*key.rsplit(".", 1), suggestion)
        for key, suggestions in _BY_LIBRARY.items()
        for suggestion in suggestions.split()
    )
    return {
        f"{library}/{suggestion}": package_data(f"recipes/{library}/{suggestion}.{suffix}")
        for library, suffix, suggestion in rows
    }
