"""What every page has around it, and what the three objective pages share."""

import streamlit as st

from ..exports import RuleFile
from ..present import assets
from ..present.audience import words_for
from ..present.views import view_of
from ..present.views.options import with_options
from ..study.calibration import calibrate
from ..study.pins import options_of
from ..study.presets import OBJECTIVES, PRESETS, without_preset
from ..study.scenario import DEFAULT
from ..study.subject import Subject
from ..study.target import Target
from ..study.uploads import Changes
from ..tables import Ambiguous
from . import board, downloads, pickers, state, text, upload

PAGES = {objective: page for page, objective in OBJECTIVES.items()}
UNUSED = {
    "prevalence": "the real share of positives. It needs labelled data of two classes, with no sampling weights.",
    "max_weight": "the largest weight. It is a condition of a promise on weighted rows.",
    "each_group": "limits within each group. They need their column, and do not go with costs.",
    "amount": "the cost of each miss. This data lacks its column.",
    "each_class": "limits within each decided class. They go with a limit on all errors.",
}


def style() -> None:
    st.html(f"<style>{assets.text('parts.css', 'app.css')}</style>")


class PageEndedError(Exception):
    """Ends a page early. Unlike `st.stop`, it lets the shell finish its own part."""


def notices(page: str) -> None:
    with st.container():
        for complaint in state.complaints():
            text.warning(complaint)
        preset = PRESETS.get(state.scenario().preset)
        if preset and preset.page == page and "before_preset" in st.session_state:
            st.button("Back to my own settings", on_click=_leave_preset, icon=":material/undo:")


def open_preset(name: str) -> None:
    """Whatever it replaces can be had back."""
    now, own = state.scenario(), without_preset(state.scenario())
    opened = PRESETS[name].over(now)
    if any(getattr(DEFAULT, setting) != value != getattr(opened, setting) for setting, value in vars(own).items()):
        st.session_state.before_preset = now
    state.put(opened)
    st.switch_page(f"pages/{PRESETS[name].page}.py")


def _leave_preset() -> None:
    state.put(st.session_state.pop("before_preset", state.scenario()))


def title_row(title: str, *, quiet: bool = False) -> st.delta_generator.DeltaGenerator:
    """The title, with room beside it for the page's options. It is `quiet` above a headline."""
    row = st.container(horizontal=True, vertical_alignment="center", key="quiet_title" if quiet else None)
    row.title(title, anchor=False, width="stretch")
    return row


def needed_subject() -> Subject:
    if (subject := state.subject()) is None:
        text.note(
            "This scenario is for an uploaded file, and a link never carries data. "
            "Upload the file to go on; every setting is kept."
        )
        st.page_link("pages/your_data.py", label="Upload the file", icon=":material/upload:")
        raise PageEndedError
    return subject


def target_of(subject: Subject) -> Target | None:
    """None while the settings make no target for this subject."""
    try:
        return state.scenario().target(subject)
    except ValueError:
        return None


def not_in_force(subject: Subject) -> list[str]:
    """A page keeps a setting that it cannot use, for when it can again. It must not seem to be in force."""
    return [f"Not in force here: {UNUSED[name]}" for name in state.scenario().not_in_force(subject)]


def two_classes_needed(subject: Subject, *, exactly: bool = True) -> None:
    """Ends a page whose target does not fit the subject, and points to one that does."""
    if subject.layout.accepts:
        text.note("Here an answer is accepted or escalated, so there is only one kind of mistake.")
        st.page_link("pages/error_target.py", label="Limit the wrong answers", icon=":material/arrow_forward:")
    elif exactly and subject.n_classes > 2:
        text.note(
            f"False alarms and misses need two classes, and this source has {subject.n_classes}. Costs can weigh each."
        )
        st.page_link("pages/costs.py", label="Set costs instead", icon=":material/arrow_forward:")
    else:
        return
    raise PageEndedError


def show_error(error: ValueError, lead: str) -> None:
    """Why there is no answer; a question about the file can be answered on the spot."""
    if isinstance(error, Ambiguous) and error.field == "unit":
        text.warning(error.question)
        pickers.question(error, _answer_for_file, "target")
    else:
        text.warning(f"{lead} {pickers.problem(error)}")


def _answer_for_file(changes: Changes) -> None:
    upload.choose(changes)
    st.session_state.picked = True  # the sidebar describes the file too


def on_grid(clicked: float, most: float) -> float:
    return min(max(round(clicked, 3), 0.001), most)


@st.fragment
def answer() -> None:
    """The current target's view, and the way on from it. Moving the slider reruns only this."""
    now, subject = state.scenario(), state.subject()
    if (page := PAGES[now.objective]) != st.session_state.page:  # a pin of another page was chosen
        st.switch_page(f"pages/{page}.py")
    if subject is None or st.session_state.pop("picked", False):  # something outside this fragment has changed too
        st.rerun()
    state.write_link()
    words = words_for(now, subject)
    try:
        with st.spinner("Working through the rows…"):
            made = calibrate(subject, now.request(subject))
            view = with_options(view_of(made, words), options_of(now, subject), made.result, words)
    except ValueError as error:
        show_error(error, "This cannot be worked out:")
        return
    view.warnings += not_in_force(subject)
    if (preset := PRESETS.get(now.preset)) and preset.page == page and preset.describes(now):
        view.notice = f"What to notice: {preset.notice}"
    board.board(view)
    with st.container(horizontal=True, vertical_alignment="center"):
        if made.result:
            downloads.rule(RuleFile.of(made))
            label, icon = "Check it and sign off", ":material/arrow_forward:"
            if not now.loaded:
                st.page_link("pages/sign_off.py", label=label, icon=icon)
            elif st.button(label, icon=icon, type="tertiary"):  # this rule, and not the one loaded there
                state.change(loaded=False)
                st.switch_page("pages/sign_off.py")
