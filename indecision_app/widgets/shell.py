"""What every page has around it, and what the three objective pages share."""

from collections.abc import Callable

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

from .. import assets
from ..exports import RuleFile
from ..presets import PRESETS
from ..subject import Subject
from ..views import view_of
from . import board, state, text
from .locker import locker


def plotly_route() -> Route:
    """Plotly's script comes from its wheel, so that no page makes an outside request."""

    async def send(_: Request) -> FileResponse:
        return FileResponse(assets.PLOTLY, media_type="text/javascript", headers={"Cache-Control": "max-age=86400"})

    return Route("/{base:path}plotly.min.js", send)


def style() -> None:
    st.html(f"<style>{assets.text('parts.css', 'app.css')}</style>")


def enter(page: str) -> None:
    """The objective last worked on is the one to sign off."""
    objective = {"error_target": "error", "error_types": "types", "costs": "costs"}.get(page)
    if objective:
        state.change(objective=objective)
        locker().rule = None  # one loaded from a file would hide it


def notices(page: str) -> None:
    with st.container():
        for complaint in st.session_state.pop("complaints", []):
            text.warning(complaint)
        preset = PRESETS.get(state.scenario().preset)
        if preset and preset.page == page:
            text.note(f"What to notice: {preset.notice}")


def title_row(title: str) -> st.delta_generator.DeltaGenerator:
    """The title, with room beside it for the page's options."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title(title, anchor=False, width="stretch")
    return row


def needed_subject() -> Subject:
    if (subject := state.subject()) is None:
        text.note(
            "This scenario is for an uploaded file, and a link never carries data. "
            "Upload the file to go on; every setting is kept."
        )
        st.page_link("pages/your_data.py", label="Upload the file", icon=":material/upload:")
        st.stop()
    return subject


def promise_options(subject: Subject) -> None:
    if not subject.sample:
        return
    state.setting(st.toggle, "Promise it on new data", "promise")
    state.percent_setting("Confidence (%)", "confidence", disabled=not state.scenario().promise)


def choose_limits(alpha: float, beta: float) -> None:
    state.change(alpha=on_grid(alpha, 0.999), beta=on_grid(beta, 0.999), second="beta")


def on_grid(clicked: float, most: float) -> float:
    return min(max(round(clicked, 3), 0.001), most)


@st.fragment
def answer(on_pick: Callable[[float, float], object] | None = None) -> None:
    """The current target's view, and the way on from it. Moving the slider reruns only this."""
    now, subject = state.scenario(), needed_subject()
    if st.session_state.pop("picked", False):  # a click on a chart may have set a widget outside the fragment
        st.rerun()
    state.write_link()
    try:
        target = now.target(subject)
        with st.spinner("Working through the rows…"):
            view = view_of(subject, target, now.words(subject))
    except ValueError as error:
        text.warning(f"This cannot be worked out: {str(error).rstrip('.')}.")
        return
    board.board(view, on_pick=on_pick)
    with st.container(horizontal=True, vertical_alignment="center"):
        if view.point is not None:
            rule = RuleFile.of(subject, target, view.point)
            st.download_button(
                "Download the rule", rule.dumps, "rule.json", "application/json", on_click="ignore", type="primary"
            )
            st.page_link("pages/sign_off.py", label="Check it and sign off", icon=":material/arrow_forward:")
    board.small_print(view)
