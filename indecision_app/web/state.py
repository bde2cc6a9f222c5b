"""One visitor's scenario, kept in step with the address bar, and widgets that are bound to it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..present.words import as_typed, capital, parse_number
from ..study.presets import OBJECTIVES, without_preset
from ..study.scenario import DEFAULT, Scenario
from ..study.subject import Subject
from .browser import refused, reveal_page
from .locker import locker

type Widget = Callable[..., object]


def scenario() -> Scenario:
    return st.session_state.get("scenario", DEFAULT)


def read_link(page: str) -> None:
    """Take the scenario from the address on arrival, and when Back or Forward has changed it."""
    context, last_page = get_script_run_ctx(), st.session_state.get("page")
    # At any other time the address may lag behind an edit, or have been cleared by the menu.
    arrived = last_page is None or bool(context and context.is_history_navigation)
    if arrived:
        st.session_state.scenario, ignored = Scenario.from_query(st.query_params.to_dict())
        if ignored:
            complain(f"Ignored in this link: {'; '.join(ignored[:20])}.")
    if objective := OBJECTIVES.get(page):  # the objective last worked on is the one to sign off
        change(objective=objective)
    if arrived or page != last_page:
        st.session_state.linked = scenario() if arrived else None
        st.session_state.pop("board_problem", None)
        reveal_page()
    st.session_state.update(page=page, picked=False)


def put(new: Scenario) -> None:
    st.session_state.scenario = new


def change(**changes: object) -> None:
    put(scenario().changed(**changes))


def complain(message: str) -> None:
    """Shown at the top of the page that is about to be drawn."""
    st.session_state.setdefault("complaints", []).append(message)
    refused()


def complaints() -> list[str]:
    """Each is shown once. A run that the browser's ping started is not the visitor's doing, and does not count."""
    still = st.session_state.get("complained", []) if st.session_state.pop("pinged", False) else []
    st.session_state.complained = list(dict.fromkeys([*still, *st.session_state.pop("complaints", [])]))
    return st.session_state.complained


def write_link() -> None:
    if st.session_state.get("linked") != scenario():
        st.session_state.linked = scenario()
        st.query_params.from_dict(scenario().to_query())


def use_source(source: str) -> None:
    """Class names and the population are put by with the source that they were typed for, and come back with it."""
    now, upload = scenario(), locker().upload
    link = upload.link_values() if source == "file" and upload else {}
    kept, names = without_preset(now), st.session_state.setdefault("class_names", {})
    names[now.source, now.file] = kept.names
    populations: dict[str, dict[str, float | None]] = st.session_state.setdefault("populations", {})
    populations[now.source] = {"prevalence": kept.prevalence, "max_weight": kept.max_weight}
    moved = kept.with_source(source, names.get((source, link.get("file", "")), ""))
    put(moved.changed(**link, **populations.get(source, {})))


def subject() -> Subject | None:
    """None while the scenario calls for a file that has not been uploaded."""
    now = scenario()
    return locker().subject if now.source == "file" else now.bundled_subject()


def bound(
    widget: Widget, label: str, key: str, value: object, apply: Callable[[Any], object], **options: object
) -> None:
    """A widget that always shows `value`. If `apply` refuses an edit, the visitor is told and the old value stays."""

    def on_change() -> None:
        try:
            if st.session_state[key] is None:
                raise ValueError("it cannot be blank")
            apply(st.session_state[key])
        except ValueError as error:
            complain(f"{capital(label)} was not changed: {str(error).rstrip('.')}.")

    st.session_state[key] = value
    widget(label, key=key, on_change=on_change, **options)


def setting(widget: Widget, label: str, name: str, **options: object) -> None:
    bound(widget, label, f"set_{name}", getattr(scenario(), name), lambda value: change(**{name: value}), **options)


def choice[T](label: str, name: str, titles: Mapping[T, str], **options: object) -> None:
    """A few options side by side. Their titles are Markdown, so they must not hold users' text."""
    shared = {"required": True, "label_visibility": "collapsed", "wrap": True}
    setting(st.segmented_control, label, name, options=list(titles), format_func=titles.get, **shared | options)


def percent_setting(label: str, name: str, unset: float = 0, **options: object) -> None:
    def apply(percent: float) -> None:
        change(**{name: as_typed(percent / 100)})

    shown = as_typed(100 * (unset if getattr(scenario(), name) is None else getattr(scenario(), name)))
    bound(st.number_input, label, f"set_{name}", shown, apply, **{"step": 1.0, "format": "%g", "width": 150} | options)


def optional_setting(label: str, name: str, *, in_percent: bool = True, **options: object) -> None:
    """A number that may be left blank."""

    def apply(typed: str) -> None:
        change(**{name: parse_number(typed, in_percent=in_percent) if typed.strip() else None})

    value = getattr(scenario(), name)
    shown = "" if value is None else f"{value * (100 if in_percent else 1):.10g}"
    bound(st.text_input, label, f"set_{name}", shown, apply, **{"width": 150} | options)


def reset() -> None:
    put(DEFAULT)
    locker().empty()
    for remembered in ("class_names", "populations", "mixtures", "before_preset"):
        st.session_state.pop(remembered, None)
