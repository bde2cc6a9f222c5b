"""The app on data from a notebook."""

import os
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Self, Unpack
from urllib.parse import urlencode

import pyarrow as pa
lazy import pyarrow.parquet as pq

from indecision_app.study.uploads import Upload
from indecision_app.tables import InputError, read_scores
lazy from indecision_app.study.scenario import DEFAULT  # brings in scipy.stats

from .inputs import Given
from .keywords import Column, Data, ReadingKeywords, known
from .refusals import brief_refusals

SERVE = "from indecision_app.web.lending import serve; serve()"
HOST, PATIENCE = "127.0.0.1", 120
_running: list[App] = []  # an app lives until it is stopped, whether or not its handle is kept


class App:
    """The running app. It stops with `stop`, at the end of a `with` block, or when this Python process ends."""

    def __init__(self, url: str, server: subprocess.Popen) -> None:
        self.url, self._server = url, server
        _running.append(self)

    def wait(self) -> None:
        """Keep a script running until Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            self._server.wait()

    def stop(self) -> None:
        self._server.kill()
        self._server.communicate()
        _running[:] = [app for app in _running if app is not self]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Indecision is at {self.url}"

    def _repr_html_(self) -> str:
        return f'<a href="{escape(self.url)}" target="_blank">Open Indecision on this data</a>'


@brief_refusals
def explore(
    data: Data, label: Column | None = None, *, port: int = 0, browser: bool = True, **keywords: Unpack[ReadingKeywords]
) -> App:
    """Open the app on some data. Only this machine can reach it, and no copy of the data is written to disk.

    Parameters
    ----------
    data, label, **keywords
        As for `calibrate`, with no target. The app asks about whatever is in doubt.
    port : int
        By default, any that is free.
    browser : bool
        Whether to open a tab.

    Returns
    -------
    App

    Examples
    --------
    >>> app = explore(frame)  # doctest: +SKIP
    """
    given = Given.of(data, known(keywords, ReadingKeywords) | {"label": label})
    upload, page = Upload(given.name, _bytes(given), None, given.choices, **given.opening).opened(), "your_data"
    with suppress(InputError):
        assert upload.table is not None
        page = "error_target" if read_scores(upload.table, upload.choices) else page
    with socket.socket() as probe:
        probe.bind((HOST, port))
        port = probe.getsockname()[1]
    options = [f"--server.address={HOST}", f"--server.port={port}", "--server.headless=true"]
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
    server = subprocess.Popen(
        [sys.executable, "-P", "-c", SERVE, *options],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": paths},
        start_new_session=True,  # interrupting a notebook's cell must not stop it
    )
    query = urlencode(DEFAULT.with_source("file").changed(**upload.link_values()).to_query())
    app = App(f"http://{HOST}:{port}/{page}?{query}", server)
    try:
        assert server.stdin is not None
        server.stdin.writelines([f"{len(upload.data)} {' '.join(upload.name.split())}\n".encode(), upload.data])
        server.stdin.flush()
        _await(server, port)
    except BaseException:
        app.stop()
        raise
    if browser:
        webbrowser.open(app.url)
    return app


def _bytes(given: Given) -> bytes:
    source = given.source
    if isinstance(source, Path) and source.is_dir():
        source = pq.read_table(source)
    if isinstance(source, pa.Table):
        pq.write_table(source, stream := pa.BufferOutputStream())
        return stream.getvalue().to_pybytes()
    return source if isinstance(source, bytes) else source.read_bytes()


def _await(server: subprocess.Popen, port: int) -> None:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((HOST, port), timeout=1):
            return
        time.sleep(0.1)
    raise RuntimeError("The app did not start.")
