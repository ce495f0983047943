"""Loading what a first reply needs while the user is still typing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_FOR_A_TURN = ("memarch.graphs.turn", "memarch.stores.saver")
_FOR_A_MODEL = ("memarch.llm.client",)


@contextmanager
def preloading(has_model: bool) -> Iterator[None]:
    """The block must not need these modules: two threads inside one cycle of imports can see them half made."""
    names = _FOR_A_TURN + (_FOR_A_MODEL if has_model else ())
    loader = threading.Thread(target=lambda: list(map(import_module, names)), name="memarch-preload")
    loader.start()
    try:
        yield
    finally:
        loader.join()
