"""The source and the audience's words: chosen once, for every page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from ..present.audience import words_for
from ..present.words import as_typed
from ..study.examples import EXAMPLES
from ..study.families import FAMILIES, MOST_CLASSES, MixtureSpec
from . import state, text
from .browser import reveal_page

OWN = "own"
SOURCES = {"mixture": "A mixture", **{name: example.title for name, example in EXAMPLES.items()}, "file": "My own file"}


def sidebar(page: str) -> None:
    now = state.scenario()
    with st.sidebar:
        state.bound(
            st.selectbox, "Source", "source", now.source, _choose_source, options=list(SOURCES), format_func=SOURCES.get
        )
        folded = st.expander("Your words", key="words", on_change="rerun")
        if folded.open:
            with folded:
                _words()
        with st.container():
            _describe_source(editable=page != "your_data")
        st.button("Start over", on_click=state.reset, type="tertiary", icon=":material/restart_alt:")


def _choose_source(source: str) -> None:
    state.use_source(source)
    reveal_page()


def _describe_source(*, editable: bool) -> None:
    now, subject = state.scenario(), state.subject()
    if now.source == "mixture":
        if editable:
            _mixture(now.mixture)
        return
    if subject and subject.reading:
        text.caption(f"{subject.title}: {subject.reading.summary}.")
        for notice in subject.reading.notices:
            text.warning(notice)
    if now.source in EXAMPLES:
        text.caption(EXAMPLES[now.source].credit)
    elif editable:
        st.page_link(
            "pages/your_data.py",
            label="Change the file or columns" if subject else "Upload a file",
            icon=":material/upload:",
        )


def _mixture(spec: MixtureSpec) -> None:
    size, subject = len(spec.priors), state.subject()
    assert subject is not None

    def start(name: str, classes: int) -> None:
        now, earlier = state.scenario().mixture, st.session_state.setdefault("mixtures", {})
        if name == OWN:
            state.change(
                mixture=now.recast(now.family, classes) if now.mixed else replace(now, family="_".join(now.names))
            )
            return
        kept = earlier.get(now.family, now)  # classes that were dropped before stay in reach
        earlier[now.family] = now.recast(now.family, max(len(kept.priors), len(now.priors)), kept)
        state.change(mixture=now.recast(name, classes, earlier.get(name)))

    def edit(field: str, k: int, scale: float, value: float) -> None:
        state.change(mixture=state.scenario().mixture.changed(field, k, as_typed(value / scale)))

    def refit(k: int, name: str) -> None:
        state.change(mixture=state.scenario().mixture.with_family(k, name))

    titles = {name: known.title for name, known in FAMILIES.items()} | {OWN: "One each"}
    shown = OWN if spec.mixed else spec.family
    with st.container(horizontal=True, wrap=False):
        state.bound(
            st.selectbox,
            "Family",
            "family",
            shown,
            partial(start, classes=size),
            options=list(titles),
            format_func=titles.get,
        )
        state.bound(
            st.selectbox,
            "Classes",
            "classes",
            size,
            partial(start, shown),
            options=range(2, MOST_CLASSES + 1),
            width=80,
        )
    for k, (name, family) in enumerate(zip(words_for(state.scenario(), subject).classes, spec.families, strict=True)):
        columns = [("priors", "Share %", 100, 5.0), ("centres", family.centre.label, 1, family.centre.step)]
        columns += [("spreads", "Spread", 1, family.spread.step)] if family.spread else []
        text.paragraph(name)
        if spec.mixed:
            alike = [other for other, known in FAMILIES.items() if known.discrete == family.discrete]
            style = {"options": alike, "format_func": titles.get, "label_visibility": "collapsed"}
            state.bound(
                st.selectbox, f"Family of class {k + 1}", f"family_{k}", spec.names[k], partial(refit, k), **style
            )
        with st.container(horizontal=True, wrap=False):
            for field, label, scale, step in columns:
                rest = field == "priors" and k == 0  # the first class takes what the others leave
                value, apply = as_typed(scale * getattr(spec, field)[k]), partial(edit, field, k, scale)
                state.bound(
                    st.number_input, label, f"{field}_{k}", value, apply, step=float(step), format="%g", disabled=rest
                )
    if parameter := next((family.shape for family in spec.families if family.shape), None):

        def reshape(shape: float) -> None:
            state.change(mixture=replace(state.scenario().mixture, shape=shape))

        state.bound(
            st.number_input,
            parameter.label,
            "shape",
            float(spec.shape),
            reshape,
            step=float(parameter.step),
            format="%g",
        )


def _words() -> None:
    state.setting(st.text_input, "The cases are…", "cases", placeholder="patients, payments")
    state.setting(st.text_input, "Class names, with commas between", "names", placeholder="healthy, ill")
    state.setting(st.text_input, "Undecided cases are…", "undecided", placeholder="sent to review")
    state.setting(st.number_input, "Counts out of (your daily volume)", "volume", step=100)
    state.setting(st.text_input, "The report's title", "title", placeholder="The decision")
