"""A class of thirty on loopback, speaking Streamlit's own protocol as a browser does."""

import asyncio
import json
import os
import time
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from scripts import driving

from .common import ms, row, table, times

VISITORS, PAUSE, TTL = 30, 2, 20
SECONDS = int(os.environ.get("CROWD_SECONDS", "300"))
PAGES = [("error_target", ""), ("error_target", "source=adult"), ("error_types", ""), ("costs", ""), ("", "")]

SETTINGS = {"error_target": "delta", "error_types": "alpha", "costs": "price", "": "start"}


@dataclass
class Waits:
    reruns: list[float] = field(default_factory=list)
    frames: list[float] = field(default_factory=list)


@dataclass
class Tab:
    """What a browser remembers between reruns."""

    socket: ClientConnection
    page: str
    query: str
    board: str = ""
    fragment: str = ""
    tracks: list[str] = field(default_factory=list)
    held: set[str] = field(default_factory=set)

    async def rerun(self, value: float | None = None) -> bool:
        """Whether the answer to `value` came back, with no error."""
        message = BackMsg()
        request = message.rerun_script
        request.page_name, request.query_string, request.fragment_id = self.page, self.query, self.fragment
        request.cached_message_hashes.extend(self.held)
        if value is not None:
            choice = {
                "choice": {"setting": SETTINGS[self.page], "value": str(value), "serial": time.time_ns() // 10**6}
            }
            request.widget_states.widgets.add(id=self.board, json_value=json.dumps(choice))
        await self.socket.send(message.SerializeToString())
        answered, failed = False, False
        while not (reply := ForwardMsg.FromString(await self.socket.recv())).HasField("script_finished"):
            element = reply.delta.new_element
            failed |= element.HasField("exception")
            if reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            if element.bidi_component.id.endswith("board"):
                self.board, self.fragment = element.bidi_component.id, reply.delta.fragment_id
                answered = f'\\"value\\":{value},' in element.bidi_component.json
                self.tracks = _fetched_ahead(json.loads(json.loads(element.bidi_component.json)["json"]))
            elif reply.metadata.cacheable:
                self.held.add(reply.hash)
        return answered and not failed


def _fetched_ahead(board: dict) -> list[str]:
    """The sliders whose frames the page's script fetches at once. Those on the map ask for one frame at a time."""
    on_map = board["surface"]["settings"] if board["surface"] else ()
    return [control["track"] for control in board["controls"] if control["setting"] not in on_map]


def _fetch(url: str) -> bool:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as reply:
        return json.load(reply) is not None


def _drag(url: str, random: np.random.Generator, waits: list[float]) -> bool:
    """A short drag of a class, to places that nobody else has asked for."""
    first, fetched = random.uniform(1.5, 3), []
    for value in first + 0.05 * np.arange(5):
        start = time.perf_counter()
        fetched.append(_fetch(f"{url}/indecision-frame?grip=centres&k=1&value={value:.4f}&low=-2.7&high=4.7"))
        waits.append(time.perf_counter() - start)
    return all(fetched)


async def _visitor(url: str, number: int, seconds: float, waits: Waits, errors: list[int]) -> None:
    (page, query), random = PAGES[number % len(PAGES)], np.random.default_rng(number)
    await asyncio.sleep(random.uniform(0, PAUSE))
    async with connect(f"ws{url[4:]}/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        tab = Tab(socket, page, query)
        await tab.rerun()
        seen = set()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            start = time.perf_counter()
            errors.append(not await tab.rerun(round(random.uniform(2, 15), 2)))
            waits.reruns.append(time.perf_counter() - start)
            for track in set(tab.tracks) - seen:
                seen.add(track)
                errors[-1] |= not await asyncio.to_thread(_fetch, f"{url}/indecision-track?serial={track}")
            errors[-1] |= not await asyncio.to_thread(_drag, url, random, waits.frames)
            await asyncio.sleep(max(PAUSE * random.uniform(0.75, 1.25) - waits.reruns[-1], 0))


async def _measure(url: str, server: psutil.Process) -> None:
    def memory() -> str:
        return f"{sum(own.memory_info().rss for own in (server, *server.children())) / 1e6:,.0f} MB"

    alone, together, errors = Waits(), Waits(), []
    for number in range(len(PAGES)):
        await _visitor(url, number, SECONDS / 15, alone, errors)
    sizes = [memory()]
    crowd = asyncio.gather(*(_visitor(url, 100 + number, SECONDS, together, errors) for number in range(VISITORS)))
    for _ in range(5):
        await asyncio.sleep(SECONDS / 5)
        sizes.append(memory())
    await crowd
    await asyncio.sleep(TTL + 25)
    table(f"{VISITORS} visitors for {SECONDS} s", "measure", "value")
    for name, kind in (("a rerun", "reruns"), ("a dragged class's frame", "frames")):
        one, many = (np.quantile(getattr(waits, kind), 0.9) for waits in (alone, together))
        row(f"p90 of {name}: one visitor, all of them, ratio", f"{ms(one)}, {ms(many)}, {times(many / one)}")
    row("errors", f"{sum(errors)} in {len(errors):,} moves")
    row("memory before, and after each fifth", ", ".join(sizes))
    row("memory after they left", memory())


def run(_: Path) -> None:
    with driving.serving((*driving.STREAMLIT, "app.py"), f"--server.disconnectedSessionTTL={TTL}") as (url, server):
        asyncio.run(_measure(url, psutil.Process(server.pid)))
