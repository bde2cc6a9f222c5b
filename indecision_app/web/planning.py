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
from . import board, options, sheets, shell, state, text
from .locker import locker

GOALS = {"error": "Error rate", "usual": "PPV, NPV…", "beta": "False alarms and misses"}
TITLE = "Plan which rows to label"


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
        folded = st.expander(TITLE, key="plan", on_change="rerun")
        if folded.open:
            with folded:
                _new(subject)


def _new(subject: Subject) -> None:
    pool = subject.to_be_labelled()
    _target_controls(pool)
    now = state.scenario()
    try:
        target = now.for_plan(pool).target(pool)
        with st.spinner("Working out what labels would buy…"):
            board.board(forecast_view(Drawing.of(subject, target), now.labels, words_for(now, subject)), "plan_board")
        plan = Plan.of(subject, target, now.labels)
    except ic.Unreachable as refusal:
        text.warning(refusal.reason)
        return
    except ValueError as error:
        shell.show_error(error, "There is no plan for this:")
        return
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
    text.paragraph(f"{plans.next_step(plan)} Then upload it above, now or another day, together with this file.")
    name = "labels" if plan.stage == "random" else plan.stage
    with st.container(horizontal=True):
        as_csv, as_excel = (partial(plan.sheet, suffix) for suffix in (".csv", ".xlsx"))
        st.download_button("Download the sheet as CSV", as_csv, f"{name}.csv", on_click="ignore", type="primary")
        st.download_button("Download the sheet as Excel", as_excel, f"{name}.xlsx", on_click="ignore")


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
            if state.scenario().source != "file":
                state.use_source("file")
            state.put(state.scenario().asking_for(plan.target, plan.pool))
            st.switch_page(f"pages/{shell.PAGES[state.scenario().objective]}.py")
        st.button("Forget the sheets", on_click=sheets.forget, type="tertiary")
