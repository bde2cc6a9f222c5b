"""A class of thirty on loopback, speaking Streamlit's own protocol as a browser does."""

import asyncio
import json
import os
import time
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


async def _rerun(socket: ClientConnection, page: str, query: str, board: str = "", value: float = 0) -> tuple[str, int]:
    """The board's id, and how many errors were shown."""
    message, errors = BackMsg(), 0
    message.rerun_script.page_name, message.rerun_script.query_string = page, query
    if board:
        choice = {"choice": {"value": f"{value:.2f}", "serial": time.time_ns() // 10**6}}
        message.rerun_script.widget_states.widgets.add(id=board, json_value=json.dumps(choice))
    await socket.send(message.SerializeToString())
    moved = not board
    while not (reply := ForwardMsg.FromString(await socket.recv())).HasField("script_finished"):
        element = reply.delta.new_element
        errors += element.HasField("exception")
        if element.HasField("bidi_component"):
            board = element.bidi_component.id
            moved = moved or f'\\"value\\":{round(value, 2)},' in element.bidi_component.json
    return board, errors + (not moved)


async def _visitor(url: str, number: int, seconds: float, laps: list[float], errors: list[int]) -> None:
    (page, query), random = PAGES[number % len(PAGES)], np.random.default_rng(number)
    await asyncio.sleep(random.uniform(0, PAUSE))
    async with connect(f"ws{url[4:]}/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        board, _ = await _rerun(socket, page, query)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            start = time.perf_counter()
            errors.append((await _rerun(socket, page, query, board, round(random.uniform(2, 15), 2)))[1])
            laps.append(time.perf_counter() - start)
            await asyncio.sleep(max(PAUSE * random.uniform(0.75, 1.25) - laps[-1], 0))


async def _measure(url: str, server: psutil.Process) -> None:
    def memory() -> str:
        return f"{server.memory_info().rss / 1e6:,.0f} MB"

    alone, together, errors = [], [], []
    for number in range(len(PAGES)):
        await _visitor(url, number, SECONDS / 15, alone, errors)
    sizes = [memory()]
    crowd = asyncio.gather(*(_visitor(url, 100 + number, SECONDS, together, errors) for number in range(VISITORS)))
    for _ in range(5):
        await asyncio.sleep(SECONDS / 5)
        sizes.append(memory())
    await crowd
    await asyncio.sleep(TTL + 25)
    one, many = np.quantile(alone, 0.9), np.quantile(together, 0.9)
    table(f"{VISITORS} visitors for {SECONDS} s", "measure", "value")
    row("p90 of a rerun: one visitor, all of them, ratio", f"{ms(one)}, {ms(many)}, {times(many / one)}")
    row("errors", f"{sum(errors)} in {len(errors):,} moves")
    row("memory before, and after each fifth", ", ".join(sizes))
    row("memory after they left", memory())


def run(_: Path) -> None:
    with driving.serving((*driving.STREAMLIT, "app.py"), f"--server.disconnectedSessionTTL={TTL}") as (url, server):
        asyncio.run(_measure(url, psutil.Process(server.pid)))
