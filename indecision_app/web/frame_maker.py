"""The frames of a class that is being dragged, made in a process of their own.

A classroom drags many at once. On one interpreter they would hold up every visitor's page.
"""

import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote

from ..present.views.dragged import mixture_frame, phase_frame
from ..present.views.view import to_json
from ..study.scenario import Scenario

WIDEST_WINDOW = 1e6


def frame_json(query: str) -> str:
    """The query is a link, then what is being dragged. It can name no upload."""
    asked = dict(parse_qsl(query, keep_blank_values=True))
    grip = asked.pop("grip")
    moved = [asked.pop(name) for name in ("k", "value", "low", "high")] if grip not in ("power", "cell") else []
    scenario, ignored = Scenario.from_query(asked)
    if ignored:
        raise ValueError(ignored)
    if not moved:
        return to_json(vars(phase_frame(scenario, diagram=grip == "power")))
    k, value, low, high = map(float, moved)
    if not 0 < high - low < (2000 if scenario.mixture.families[0].discrete else WIDEST_WINDOW):
        raise ValueError("the window is too wide")
    return to_json(vars(mixture_frame(scenario, grip, int(k) if abs(k) < 99 else -1, value, (low, high))))


class FrameMaker:
    """Writes a query to the other process as one line, and reads one line back. That process ends when this does."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._starting, self._turn = threading.Lock(), threading.Lock()
        self.frame = lru_cache(maxsize=1024)(self._ask)  # students follow the same links, and drag to the same stops

    def start(self) -> subprocess.Popen[str]:
        with self._starting:
            if self._process is None or self._process.poll() is not None:
                command, pipe, home = [sys.executable, "-m", __name__], subprocess.PIPE, Path(__file__).parents[2]
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=home, encoding="ascii")
            return self._process

    def _ask(self, query: str) -> str:
        """Raises ValueError if there is no such frame."""
        with self._turn:
            process = self.start()
            assert process.stdin is not None and process.stdout is not None
            print(quote(query), file=process.stdin, flush=True)
            if answer := process.stdout.readline().strip():
                return answer
        raise ValueError(query)


def _serve() -> None:
    for line in sys.stdin:
        answer = ""
        with suppress(ValueError, KeyError):
            answer = frame_json(unquote(line.strip()))
        print(answer, flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
