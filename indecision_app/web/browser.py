"""Our scripts in the browser, as Streamlit components."""

from collections.abc import Callable

import streamlit as st
from streamlit.components.v2 import get_bidi_component_manager

from ..present import assets

SCRIPTS = {"indecision_board": (*assets.BOARD, "mount.js"), "indecision_shell": ("shell.js",)}
_mounts: dict[str, Callable[..., object]] = {}


def component(name: str) -> Callable[..., object]:
    """Registered once for each Streamlit runtime."""
    if name not in _mounts or get_bidi_component_manager().get(name) is None:
        _mounts[name] = st.components.v2.component(name, js=assets.text(*SCRIPTS[name]), isolate_styles=False)
    return _mounts[name]


def report_stage(stage: str) -> None:
    """Tell assets/shell.js that a run has reached its "start" or "end", with the last ping that it took in."""
    state = st.session_state
    data = {"stage": stage, "ping": state.get("shell_start", {}).get("ping") or 0}
    data |= {count: state.get(count, 0) for count in ("news", "refusals")}
    component("indecision_shell")(key=f"shell_{stage}", data=data, on_ping_change=lambda: state.update(pinged=True))


def refused() -> None:
    """An edit was refused, so a click that waited for it must not go ahead."""
    st.session_state.refusals = st.session_state.get("refusals", 0) + 1
    reveal_page()


def reveal_page() -> None:
    """Close a phone's drawer, since there is something to see behind it."""
    st.session_state.news = st.session_state.get("news", 0) + 1
