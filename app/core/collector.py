"""Python's cycle collector, set for a process whose modules and routes are some 250,000 lasting objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# With Python's own 700, the start and every busy spell look through them again and again.
_NEW_OBJECTS = 20_000


def collect_less_often() -> None:
    gc.set_threshold(_NEW_OBJECTS)


@contextmanager
def loading_what_lasts() -> Iterator[None]:
    """Importing the server makes almost no garbage, so looking for it is time lost."""
    gc.disable()
    try:
        yield
    finally:
        spare_what_exists()
        gc.enable()


def spare_what_exists() -> None:
    """Once all is loaded, so that no later collection stops every call to look through it again."""
    collect_less_often()
    gc.freeze()
