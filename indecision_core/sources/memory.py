"""Work that does not depend on the target is done once, so that moving the target is instant."""

from collections.abc import Callable, Hashable
from typing import Any


class Memory:
    """The most recently used results. Unlike a global cache, it goes when its owner does."""

    def __init__(self, slots: int) -> None:
        self._slots = slots
        self._results: dict[Hashable, Any] = {}

    def recall[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        known = self._results
        value = known[key] if key in known else compute()
        # Replaced, never edited, so that threads may share it.
        others = [item for item in self._results.items() if item[0] != key]
        self._results = dict([*others, (key, value)][-self._slots :])
        return value
