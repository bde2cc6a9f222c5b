"""Start the app and drive it in Chromium; shared by the browser tests, the benchmarks and the screenshot."""

import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from .get_browser import system_browser

ROOT = Path(__file__).parents[1]
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
SETTLED = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState == 'notRunning'
  && document.querySelector('[data-testid=stMain] :is([data-testid=stExpander], .ind-note)')
  && !document.querySelector('[data-testid=stSkeleton]') && !window.indecisionGate?.held
  && !document.querySelector('[data-testid^=stBidiComponent]:not([data-quiet], :has(.ind-board))')
  && [...document.querySelectorAll('.ind-board')].every(board => board.dataset.settled == 'true')"""


@contextmanager
def serving(
    command: Sequence[str] = (*STREAMLIT, str(ROOT / "app.py")), *options: str, cwd: Path = ROOT
) -> Iterator[tuple[str, subprocess.Popen]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, direct = f"http://127.0.0.1:{port}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    server = subprocess.Popen(
        [*command, f"--server.port={port}", "--server.headless=true", *options], cwd=cwd, stdout=subprocess.DEVNULL
    )
    try:
        for _ in range(600):
            with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=5):
                break
            if server.poll() is not None:
                raise RuntimeError("the server stopped")
            time.sleep(0.1)
        yield url, server
    finally:
        server.kill()
        server.wait()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_browser(), args=["--disable-background-networking"])
        yield browser
        browser.close()


def settle(page: Page) -> Page:
    """Wait until Python has answered and the charts are drawn, twice over since one rerun can start another."""
    for _ in range(2):
        page.wait_for_timeout(150)
        page.wait_for_function(SETTLED, timeout=120_000)
    return page


def type_value(page: Page, value: object) -> None:
    page.locator(".ind-typed input").first.fill(str(value))
    page.keyboard.press("Enter")
    settle(page)


def upload(page: Page, path: Path, which: int = 0) -> None:
    with page.expect_response(lambda response: "upload_file" in response.url, timeout=120_000):
        page.locator("input[type=file]").nth(which).set_input_files(path)
    page.wait_for_timeout(300)
    page.wait_for_selector("[data-testid=stFileChip]", state="detached", timeout=120_000)
    settle(page)


def go(page: Page, title: str) -> None:
    page.get_by_test_id("stTopNavLink").get_by_text(title, exact=True).last.click()
    settle(page)


def choose(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).first.scroll_into_view_if_needed()
    settle(page).get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def download(page: Page, name: str) -> Path:
    with page.expect_download() as pending:
        page.get_by_role("button", name=name).click()
    return pending.value.path()


def open_more(page: Page) -> Page:
    page.get_by_text("More charts and tables").first.click()
    return settle(page)


def unfold(page: Page) -> Page:
    """Open every section of Sign off."""
    folds = page.get_by_test_id("stMain").locator("[data-testid=stExpander] > details:not([open]) > summary")
    for fold in reversed(folds.filter(has_not_text="How this is computed").all()):
        fold.dispatch_event("click")
    page.wait_for_timeout(600)  # they slide open
    return settle(page)


def middle(handle: Locator) -> tuple[float, float]:
    box = handle.bounding_box()
    assert box is not None
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def main_text(page: Page) -> str:
    return page.get_by_test_id("stMain").inner_text()
