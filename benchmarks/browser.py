"""Through Chromium: from an input to the frame that shows its result."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page

from indecision_app.present.words import power_of_ten
from indecision_app.study.families import FAMILIES, MixtureSpec
from scripts import driving

from .common import ms, row, scores_file, table, times

MOVES = 15
STOCK = (*driving.STREAMLIT, str(Path(__file__).with_name("stock_page.py")))
BARE = (*driving.STREAMLIT, str(Path(__file__).with_name("bare_page.py")))
# The clock starts at the key press, and stops after the first painted frame in which `done` holds.
STOPWATCH = """(done) => {
  const finished = new Function(`return ${done}`);
  window.lap = new Promise(resolve => addEventListener('keydown', () => {
    const start = performance.now();
    const look = () => finished() ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, {once: true, capture: true}));
}"""
# One move a frame; the cost is from the event to the end of that frame's style, layout and paint.
DRAG = """async () => {
  const slider = document.querySelector('input[type=range]'), laps = [], channel = new MessageChannel();
  for (let i = 0; i < 180; i++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    slider.value = +slider.min + (slider.max - slider.min) * Math.abs((i % 120) / 60 - 1);
    slider.dispatchEvent(new Event('input'));
    await new Promise(resolve => { channel.port1.onmessage = resolve; channel.port2.postMessage(0); });
    laps.push([start, performance.now() - start]);
  }
  return laps;
}"""

GRAB_WATCH = """() => {
  const curve = () => [...document.querySelectorAll('.ind-main [data-trace]')].at(-1).getAttribute('d');
  const before = curve();
  window.lap = new Promise(resolve => addEventListener('pointermove', () => {
    const start = performance.now();
    const look = () => curve() != before ? setTimeout(() => resolve(performance.now() - start))
      : performance.now() - start > 300 ? resolve(0) : requestAnimationFrame(look);  // a move within one step
    requestAnimationFrame(look);
  }, {once: true, capture: true}));
}"""
MAP_WATCH = GRAB_WATCH.replace(
    "[...document.querySelectorAll('.ind-main [data-trace]')].at(-1).getAttribute('d')",
    "document.querySelector('[data-chart=map] .ind-point').innerHTML",
)
FIRST_WATCH = """window.seen = new Promise(resolve => {
  const look = () => document.body?.textContent.includes('TEXT') ? resolve(performance.now()) : setTimeout(look, 10);
  look();
})"""


@contextmanager
def _pages() -> Iterator[tuple[Callable[[str], Page], str, str]]:
    with driving.serving() as (ours, _), driving.serving(STOCK) as (stock, _), driving.chromium() as browser:

        def visit(url: str) -> Page:
            for context in browser.contexts:
                context.close()
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(url)
            return driving.settle(page)

        yield visit, ours, stock


def _lap(page: Page, key: str, done: str) -> float:
    page.evaluate(STOPWATCH, done)
    page.keyboard.press(key)
    lap = page.evaluate("window.lap") / 1000
    driving.settle(page)
    return lap


def _stock_laps(page: Page) -> list[float]:
    page.wait_for_selector(".gtitle")
    charts = page.locator(".js-plotly-plot").count()
    page.get_by_role("slider").focus()
    shown = "[...document.querySelectorAll('.gtitle')].filter(title => title.textContent == 'at {}').length == {}"
    laps = []
    for value in range(6, 6 + MOVES):
        # The stock slider waits before it reports. That is not drawing, so the clock restarts when it sends.
        page.evaluate("""() => { const send = WebSocket.prototype.send;
          WebSocket.prototype.send = function (data) {
            WebSocket.prototype.send = send;
            window.waited = performance.now() - window.pressed; send.call(this, data); };
          addEventListener('keydown', () => window.pressed = performance.now(), {once: true, capture: true}); }""")
        laps.append(_lap(page, "ArrowRight", shown.format(value, charts)) - page.evaluate("window.waited") / 1000)
    return laps


def _typed_laps(page: Page, box: str, values: list[float]) -> list[float]:
    laps = []
    for value in values:
        page.locator(box).last.fill(f"{value:g}")
        page.evaluate("window.before = document.querySelector('.ind-board').dataset.turn")
        laps.append(_lap(page, "Enter", "document.querySelector('.ind-board').dataset.turn != window.before"))
    return laps


def run_drag(_: Path) -> None:
    table("A drag, at the 90th percentile", "page", "work in a frame", "frame to frame", "stock `st.slider`", "ratio")
    pages = {"start": "", "error": "error_target", "types": "error_types", "costs": "costs"}
    with _pages() as (visit, ours, stock):
        for name, path in pages.items():
            starts, laps = np.transpose(visit(f"{ours}/{path}").evaluate(DRAG)) / 1000
            own, peer = np.quantile(laps, 0.9), np.quantile(_stock_laps(visit(f"{stock}/?page={name}")), 0.9)
            row(path or "start", ms(own), ms(np.quantile(np.diff(starts), 0.9)), ms(peer), times(peer / own))


def _grab_laps(page: Page, grip: str, along: int) -> list[float]:
    """Real pointer moves, each to a new value, timed in the page until the frame with the new curve is painted."""
    start, laps = np.array(driving.middle(page.locator(f"[data-grip={grip}]").last)), []
    page.mouse.move(*start)
    page.mouse.down()
    for step in range(1, 2 * MOVES):
        page.evaluate(GRAB_WATCH)
        page.mouse.move(*(start + np.eye(2)[along] * step * (-6, 2.2)[along] * (0.6 if grip == "spreads" else 1)))
        laps.append(page.evaluate("window.lap"))
    page.mouse.up()
    driving.settle(page)
    return [lap / 1000 for lap in laps if lap]


def run_grab(_: Path) -> None:
    table("Dragging a class: pointer to paint", "mixture and page", "median", "90th percentile", "a typed value")
    cases = [(name, size, "error_target") for size in (2, 5) for name in FAMILIES]
    with _pages() as (visit, ours, _):
        for name, size, path in [
            *cases,
            ("gaussian", 2, "error_types"),
            ("gaussian", 2, "costs"),
            ("student", 5, "costs"),
        ]:
            spec, family = MixtureSpec.first(name, size), FAMILIES[name]
            page = visit(f"{ours}/{path}?mixture={spec}&delta=0.15")
            laps = _grab_laps(page, "priors", 1) + _grab_laps(page, "centres", 0)
            values = [spec.centres[-1] * (1 + 0.011 * k) for k in range(1, 6)]
            typed = np.median(_typed_laps(page, f"input[aria-label='{family.centre.label}']", values))
            row(f"{family.title}, {size} classes, {path}", *map(ms, np.quantile(laps, [0.5, 0.9])), ms(typed))
        page = visit(f"{ours}/phase?power=3")
        page.get_by_role("slider").focus()
        shown = "document.querySelector('.ind-headline').textContent.includes('{}:')"
        laps = [_lap(page, "ArrowRight", shown.format(power_of_ten(10.0**-power))) for power in range(4, 4 + MOVES)]
        row("phase diagram, a step of δ", *map(ms, np.quantile(laps, [0.5, 0.9])), "")


def run_map(folder: Path) -> None:
    table("Dragging the point on the map: pointer to paint", "source", "median", "90th percentile")
    links = {
        "Figure 1, α and β": "",
        "Taiwan credit, PPV and NPV": "source=credit&second=usual",
        "Adult income, PPV and NPV within each sex": "source=adult&second=usual&each_group=sex",
        "an upload of 1,000,000 rows, PPV and NPV": "second=usual",
    }
    with _pages() as (visit, ours, _):
        for name, link in links.items():
            page = visit(f"{ours}/{'your_data' if 'upload' in name else 'error_types'}?{link}")
            if "upload" in name:
                driving.upload(page, scores_file(folder, 10**6))
                driving.go(page, "Two errors")
            row(name, *map(ms, np.quantile(_map_laps(page), [0.5, 0.9])))


def _map_laps(page: Page) -> list[float]:
    """Real pointer moves round a loop, each to a new pair of limits, until the point and the words are painted."""
    centre, laps = np.array(driving.middle(page.locator("[data-chart=map] .ind-stage"))), []
    page.mouse.move(*centre)
    page.mouse.down()
    for angle in np.linspace(0, 2 * np.pi, 4 * MOVES):
        page.evaluate(MAP_WATCH)
        page.mouse.move(*(centre + (50 + 5 * angle) * np.array([np.cos(angle), np.sin(angle)])))
        laps.append(page.evaluate("window.lap"))
    page.mouse.up()
    return [lap / 1000 for lap in laps if lap]


def run_first(_: Path) -> None:
    table("A new visitor's first sentence (median)", "page", "a bare Streamlit page", "ours", "ratio")
    with driving.serving() as (ours, _), driving.serving(BARE) as (stock, _), driving.chromium() as browser:

        def wait(url: str, text: str) -> float:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.add_init_script(FIRST_WATCH.replace("TEXT", text))
            page.goto(url)
            seen = page.evaluate("window.seen") / 1000
            page.wait_for_timeout(500)
            page.context.close()
            return seen

        for path, text in (("", "fewer mistakes,"), ("error_target", "To keep"), ("learn", "When should")):
            pairs = [(wait(stock, "A sentence"), wait(f"{ours}/{path}", text)) for _ in range(4)]
            bare, own = np.median(pairs[1:], axis=0)
            row(path or "start", ms(bare), ms(own), times(own / bare))


def _controls(page: Page, sent: list[int]) -> dict[str, tuple[float, float]]:
    """For each control, the median time and the most bytes that one change sent."""
    found = {}
    for name, link, box in (
        ("δ", "Error target", ""),
        ("γ", "", ""),
        ("α", "Two errors", ""),
        ("β", "", "Misses"),
    ):
        if link:
            driving.go(page, link)
        elif not box:
            page.get_by_text("Limit the reviews").click()
        driving.settle(page)
        selector, laps, sizes = f"input[aria-label^='{box}']" if box else ".ind-control:first-child [type=text]", [], []
        for value in 8 + 0.37 * np.arange(MOVES):
            sent.clear()
            laps += _typed_laps(page, selector, [value])
            sizes.append(sum(sent))
        found[name] = (float(np.median(laps)), max(sizes))
    return found


def run_rows(folder: Path) -> None:
    results, loading = [], []
    serving = driving.serving((*driving.STREAMLIT, "app.py"), "--server.disconnectedSessionTTL=20")
    with serving as (url, server), driving.chromium() as browser:
        memory, sizes = psutil.Process(server.pid).memory_info, []
        for rows in (10**3, 10**7):
            page, sent, path = browser.new_page(viewport={"width": 1280, "height": 720}), [], scores_file(folder, rows)
            page.on(
                "websocket", lambda socket, sent=sent: socket.on("framereceived", lambda data: sent.append(len(data)))
            )
            page.goto(f"{url}/your_data")
            driving.settle(page)
            start = time.perf_counter()
            driving.upload(page, path)
            driving.go(page, "Error target")
            loading.append(f"{time.perf_counter() - start:.1f} s")
            results.append(_controls(page, sent))
            held = memory().rss
            page.close()
            time.sleep(25)
            sizes.append(f"{held / 1e6:,.0f} MB, then {memory().rss / 1e6:,.0f} MB")
    table("A typed value to repaint (median)", "control", "1,000 rows", "10,000,000 rows", "ratio", "most sent")
    for name, (large, size) in results[1].items():
        row(name, ms(results[0][name][0]), ms(large), times(large / results[0][name][0]), f"{size / 1000:,.0f} kB")
    row("upload to first answer", *loading, "", "")
    row("server memory, and after the visitor left", *sizes, "", "")
