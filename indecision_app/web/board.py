"""A view on a page: the live answer, slider and charts (assets/board.js), with its notes and tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from ..present.views.view import Control, Surface, Track, View, to_json
from ..present.words import parse_number
from ..study import pins
from ..study.phase import phase_power
from ..study.scenario import PIN_NAME
from . import pickers, state, text
from .browser import component, refused
from .locker import locker
from .routes import FRAMES, TRACKS

type Choice = dict[str, Any]  # as assets/board.js reports it


def board(view: View, key: str = "board", on_pick: Callable[[float, float], object] | None = None) -> None:
    problem_key, taken_key = f"{key}_problem", f"{key}_taken"
    # The callback outlives this run, and must not keep a view of the visitor's data alive.
    readers = {control.setting: _reader(control) for control in view.controls}

    def on_choice() -> None:
        if not (latest := st.session_state.get(key, {}).get("choice")):  # the board has left the page
            return
        st.session_state.pop(problem_key, None)
        taken, st.session_state[taken_key] = st.session_state.get(taken_key, 0), latest["serial"]
        for choice in [*(own for own in latest.get("earlier", ()) if own["serial"] > taken), latest]:
            try:
                _take(choice, readers, on_pick)
            except ValueError as error:
                st.session_state[problem_key] = f"Not changed: {error}."
                refused()

    if any(chart.grips or chart.click == "pick" for chart in view.charts):
        FRAMES.start()  # so that it is ready by the time that something is grabbed
    if view.controls:
        served: list[Track | Surface] = [control.track for control in view.controls]
        locker().tracks = served = [*served, view.surface] if view.surface else served
        TRACKS.update({own.serial: own for own in served})
    data: dict[str, Any] = view.data() | {
        "link": urlencode(state.scenario().to_query()),
        "problem": st.session_state.get(problem_key, ""),
        "serial": (st.session_state.get(key, {}).get("choice") or {}).get("serial", 0),
    }
    component("indecision_board")(key=key, data={"json": to_json(data)}, on_choice_change=on_choice)


def _reader(control: Control) -> Callable[[str], float]:
    return _exponent if control.is_power else partial(parse_number, in_percent=control.in_percent)


def _exponent(typed: str) -> float:
    """The n of 10⁻ⁿ, typed as n, as −n, or as the power itself."""
    value = parse_number(typed)
    return phase_power(value) if 0 < value < 1 else abs(value)


def _take(
    choice: Choice, readers: dict[str, Callable[[str], float]], on_pick: Callable[[float, float], object] | None
) -> None:
    if "pin" in choice:
        _change_pins(choice["pin"], choice.get("letter", ""), choice.get("name", ""))
    elif "pick" in choice and on_pick:
        on_pick(*map(float, choice["pick"]))
        st.session_state.picked = True  # widgets beyond the board show it
    elif "grip" in choice:
        state.change(mixture=state.scenario().mixture.dragged(choice["grip"], choice["k"], float(choice["value"])))
        st.session_state.picked = True
    else:
        values = choice.get("values") or {choice.get("setting"): choice.get("value")}
        state.change(**{name: readers[name](str(value)) for name, value in values.items() if name in readers})


def _change_pins(action: str, letter: str, name: str) -> None:
    now = state.scenario()
    pin = pins.pins_of(now).get(letter)
    if action == "add" and (subject := state.subject()):
        state.put(pins.with_new_pin(now, subject))
    elif pin and action == "remove":
        state.put(pins.without_pin(now, letter))
    elif pin and action == "name":
        state.put(replace(pin, name=PIN_NAME.read(name)).kept_in(now))
    elif pin and action == "use":
        state.put(pin.over(now))
        st.session_state.picked = True


def standing_boards(text: str, key: str) -> None:
    """Boards that carry all their frames, as a JSON list, and ask nothing more of the server."""
    component("indecision_board")(key=key, data={"boards": text})


def attempt(build: Callable[[], View], key: str) -> list[View]:
    """Show a view, or why it cannot be made; return it for the report."""
    try:
        with st.spinner("Working through the rows…"):
            view = build()
    except ValueError as error:
        text.warning(pickers.problem(error))
        return []
    board(view, key)
    return [view]
