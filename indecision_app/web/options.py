"""What a target may further ask for. It is all under Options, so that a page is no busier for those who need none."""

import streamlit as st

from ..study.subject import Subject
from ..study.target import USUAL
from . import state

ALL_TOGETHER = "(all cases together)"
USUAL_LABELS = dict(zip(USUAL, ("PPV", "NPV", "Sensitivity", "Specificity"), strict=True))
FIRST_LIMIT = 0.9


def usual_limits() -> None:
    """Each that is chosen gets a slider."""

    def choose(names: list[str]) -> None:
        if not names:
            raise ValueError("at least one rate needs a limit")
        state.change(
            **{name: (getattr(state.scenario(), name) or FIRST_LIMIT) if name in names else None for name in USUAL}
        )

    chosen = [name for name in USUAL if getattr(state.scenario(), name)]
    style = {"selection_mode": "multi", "format_func": USUAL_LABELS.get, "label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center"):
        state.bound(st.pills, "The rates to limit", "usual", chosen, choose, options=USUAL, **style)
        st.caption("PPV, NPV: right among “yes”, among “no”. Sensitivity, specificity: not missed, not alarmed.")


def promise(subject: Subject) -> None:
    if subject.sample:
        state.setting(st.toggle, "Promise it on new data", "promise")
        state.percent_setting("Confidence (%)", "confidence", disabled=not state.scenario().promise)


def cap() -> None:
    state.optional_setting("Review at most (%)", "max_review", placeholder="no cap")


def groups(subject: Subject) -> None:
    if columns := subject.reading.group_columns if subject.reading else ():
        shown = current if (current := subject.column(state.scenario().each_group)) in columns else ALL_TOGETHER
        options = [ALL_TOGETHER, *columns]
        state.bound(st.selectbox, "Hold it within each value of", "each_group", shown, _set_group, options=options)


def _set_group(column: str) -> None:
    subject = state.subject()
    state.change(each_group=subject.token(column) if subject and column != ALL_TOGETHER else "")


def population(subject: Subject, *, promised: bool = True) -> None:
    if subject.layout.weight and promised:
        about = "The promise holds if no case in the population has a larger one."
        state.optional_setting(
            "Largest weight", "max_weight", in_percent=False, placeholder="as in the file", help=about
        )
    elif subject.sample and subject.labelled and subject.n_classes == 2 and not subject.layout.weight:
        label = "Real share of right answers (%)" if subject.layout.accepts else "Real share of positives (%)"
        state.optional_setting(label, "prevalence", placeholder="as in the file", width=220)
    state.percent_setting("Reviewers are right (%)", "reviewer_accuracy", width=220)
