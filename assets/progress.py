"""Tell whoever is waiting how far long work has got."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

progress = logging.getLogger("wattcast")
_EVERY_SECONDS = 10


def with_progress(
    items: Iterable[Item], total: int, doing: str, say: Callable[[str], None] = progress.info
) -> Iterator[Item]:
    reported = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - reported > _EVERY_SECONDS:
            say(f"{doing}: {done} of {total}")
            reported = time.monotonic()
