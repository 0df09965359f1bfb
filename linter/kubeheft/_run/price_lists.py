"""Keeps prices from one run to the next. Working them out takes half the time of the rules."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from msgspec import to_builtins

from kubeheft._analysis import digest_of_values
from kubeheft._run.survey import Survey
from kubeheft._server import Estimate, Sending, Target, price_list


@contextmanager
def kept_prices(run: Survey, targets: Iterable[Target]) -> Iterator[None]:
    """Fills the price lists of the targets from the cache, and stores those that have grown by the end."""
    store = run.open_cache()
    wanted = (each for target in targets for each in (target, target.current))
    keys = {target: _key(run, target) for target in wanted if store.path and not price_list(target)}
    for target, key in keys.items():
        price_list(target).update(store.get(key, 0, list[tuple[Sending, Estimate]]) or ())
    known = {target: len(price_list(target)) for target in keys}
    yield
    for target, key in keys.items():
        if len(price_list(target)) != known[target]:
            store.put(key, 0, list(price_list(target).items()))
    store.close()


def _key(run: Survey, target: Target) -> str:
    """Each project has lists of its own, so that it reads only the prices that it needs."""
    return f"prices {digest_of_values(run.found.roots, to_builtins(target, order='deterministic'))}"
