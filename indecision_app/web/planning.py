"""The plan for labels, on Your data: the target and the budget, the sheet that is due, and the sheets that are back."""

from functools import partial

import streamlit as st

import indecision_core as ic

from ..present.audience import words_for
from ..present.sentences import plans, targets
from ..present.views.plans import forecast_view
from ..study.drawing import Drawing
from ..study.planning import Plan
from ..study.subject import Subject
from ..study.target import USUAL
from . import board, options, sheets, shell, state, text
from .locker import locker

GOALS = {"error": "Error rate", "usual": "PPV, NPV…", "beta": "False alarms and misses"}
TITLE = "Plan which rows to label"


def leads(subject: Subject) -> bool:
    """Whether the way on from Your data is in this section."""
    return bool(locker().returned.plan) or not subject.labelled or _alerts_limit(subject) is not None


def _alerts_limit(subject: Subject) -> str | None:
    """Name the one limit that labels for the alerts alone can promise, if that is not an error rate."""
    window = subject.source.window
    if window is None or window.side is None or subject.layout.accepts:
        return None
    return "ppv" if window.side == 1 else "npv"


def section(subject: Subject) -> None:
    """It leads for a file with no labels, and is a click away for one with some."""
    sample, plan = subject.sample, locker().returned.plan
    assert sample is not None
    if plan:
        with st.container(border=True):
            _under_way(plan)
    elif not subject.labelled:
        with st.container(border=True):
            st.subheader(TITLE, anchor=False)
            _new(subject)
    elif sample.unlabelled:
        if limit := _alerts_limit(subject):
            _alerts(subject, limit)
        folded = st.expander(TITLE, key="plan", on_change="rerun")
        if folded.open:
            with folded:
                _new(subject)


def _alerts(subject: Subject, limit: str) -> None:
    now = state.scenario()
    text.paragraph(plans.window(words_for(now, subject), subject.sample) or "")
    if st.button(f"Promise the {limit.upper()}", type="primary"):
        only = dict.fromkeys(USUAL) | {limit: getattr(now, limit) or options.FIRST_LIMIT}
        state.change(second="usual", **only)
        open_page("types")


def open_page(objective: str) -> None:
    """Go to the page for a kind of target, with the uploaded file as the source."""
    if state.scenario().source != "file":
        state.use_source("file")
    st.switch_page(f"pages/{shell.PAGES[objective]}.py")


def _new(subject: Subject) -> None:
    pool = subject.to_be_labelled()
    _target_controls(pool)
    now = state.scenario()
    estimate, next_step = st.columns([5, 3], gap="large")
    try:
        target = now.for_plan(pool).target(pool)
        with estimate, st.spinner("Working out what labels would buy…"):
            view = forecast_view(Drawing.of(subject, target), now.labels, words_for(now, subject))
        with estimate:
            board.board(view, "plan_board")
        with next_step:
            _first_sheet(Plan.of(subject, target, now.labels))
    except ic.Unreachable as refusal:
        with next_step:
            text.warning(refusal.reason)
    except ValueError as error:
        shell.show_error(error, "There is no plan for this:")


def _first_sheet(plan: Plan) -> None:
    text.paragraph(plans.sheets(plan))
    if not plan.is_complete:
        _sheet_due(plan)
    elif (file := locker().upload) and st.button("Use the labels that the file has for these rows", type="primary"):
        sheets.follow(plan, file)
        st.rerun()


def _target_controls(pool: Subject) -> None:
    now = state.scenario().for_plan(pool)
    goal = "error" if now.objective == "error" else now.second
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if pool.n_classes == 2 and not pool.layout.accepts:
            style = {"options": list(GOALS), "format_func": GOALS.get, "required": True, "wrap": True}
            state.bound(st.segmented_control, "What to limit", "plan_goal", goal, _set_goal, **style)
        if goal == "error":
            state.percent_setting("Wrong at most (%)", "delta")
        elif goal == "usual":
            for name, label in options.USUAL_LABELS.items():
                state.optional_setting(f"{label} (%)", name, placeholder="no limit", width=110)
        else:
            state.percent_setting("False alarms (%)", "alpha")
            state.percent_setting("Misses (%)", "beta")
        with st.popover("Options"):
            state.percent_setting("Confidence (%)", "confidence")
            options.cap()
            if goal == "error" and not pool.layout.accepts:
                state.setting(st.toggle, "Hold it within each decided class", "each_class")
            options.groups(pool)
            options.population(pool)


def _set_goal(goal: str) -> None:
    state.change(**{"objective": "error"} if goal == "error" else {"objective": "types", "second": goal})


def _sheet_due(plan: Plan) -> None:
    name = "labels" if plan.stage == "random" else plan.stage
    with st.container(horizontal=True):
        as_csv, as_excel = (partial(plan.sheet, suffix) for suffix in (".csv", ".xlsx"))
        st.download_button("Download the sheet as CSV", as_csv, f"{name}.csv", on_click="ignore", type="primary")
        st.download_button("Download the sheet as Excel", as_excel, f"{name}.xlsx", on_click="ignore")
    text.paragraph(f"{plans.next_step(plan)} Then upload it above, now or another day, together with this file.")


def _under_way(plan: Plan) -> None:
    words = words_for(state.scenario(), plan.pool)
    st.subheader("The last sheet is in" if plan.is_complete else "The pilot is in", anchor=False)
    text.paragraph(f"{targets.asked_for(words, plan.target)} {plans.sheets(plan)}")
    for line, show in zip(plans.pilot(plan), (text.paragraph, text.warning), strict=False):
        show(line)
    if not plan.is_complete:
        _sheet_due(plan)
    with st.container(horizontal=True):
        if plan.is_complete and st.button("See the rule", type="primary"):
            state.put(state.scenario().asking_for(plan.target, plan.pool))
            open_page(state.scenario().objective)
        st.button("Forget the sheets", on_click=sheets.forget, type="tertiary")
