"""One visitor's scenario, kept in step with the address bar, and widgets that are bound to it."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ..scenario import DEFAULT, Scenario
from ..subject import Subject, example_subject, mixture_subject
from ..words import as_typed, capital
from .locker import locker


def scenario() -> Scenario:
    return st.session_state.get("scenario", DEFAULT)


def read_link(page: str) -> None:
    """Take the scenario from the address on arrival, and when Back or Forward has changed it."""
    query, last, last_page = (
        st.query_params.to_dict(),
        st.session_state.get("linked"),
        st.session_state.get("page", page),
    )
    st.session_state.update(page=page, picked=False)
    untouched = last is None or last == scenario()
    navigated = page != last_page and not query  # the menu clears the address
    if untouched and not navigated and (last is None or query != last.to_query()):
        st.session_state.scenario, ignored = Scenario.from_query(query)
        if ignored:
            complain(f"Ignored in this link: {'; '.join(ignored[:20])}.")


def put(new: Scenario) -> None:
    st.session_state.scenario = new


def change(**changes: Any) -> None:
    put(scenario().changed(**changes))


def complain(message: str) -> None:
    """Shown at the top of the page that is about to be drawn."""
    st.session_state.setdefault("complaints", []).append(message)


def write_link() -> None:
    st.session_state.linked = scenario()
    if (query := scenario().to_query()) != st.query_params.to_dict():
        st.query_params.from_dict(query)


def subject() -> Subject | None:
    """None while the scenario calls for a file that has not been uploaded."""
    now = scenario()
    if now.source == "file":
        return locker().subject
    return mixture_subject(now.mixture) if now.source == "mixture" else example_subject(now.source)


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, apply: Callable[[Any], object], **options: Any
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


def setting(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
    bound(widget, label, f"set_{name}", getattr(scenario(), name), lambda value: change(**{name: value}), **options)


def choice(label: str, name: str, titles: Mapping[Any, str], **options: Any) -> None:
    """A few options side by side. Their titles are Markdown, so they must not hold users' text."""
    shared = {"required": True, "label_visibility": "collapsed", "wrap": True}
    setting(st.segmented_control, label, name, options=list(titles), format_func=titles.get, **shared | options)


def percent_setting(label: str, name: str, **options: Any) -> None:
    def apply(percent: float) -> None:
        change(**{name: as_typed(percent / 100)})

    shown = as_typed(100 * getattr(scenario(), name))
    bound(st.number_input, label, f"set_{name}", shown, apply, **{"step": 1.0, "format": "%g", "width": 150} | options)


def reset() -> None:
    put(DEFAULT)
    locker().rule = locker().second = locker().pending = None
