import streamlit as st

import indecision_core as ic
from indecision_app.present.audience import words_for
from indecision_app.present.refusals import explained
from indecision_app.present.views.theory import learning_view
from indecision_app.study.simulations import LEARNERS, Design, Study
from indecision_app.study.subject import mixture_subject
from indecision_app.web import board, shell, state, text

now = state.scenario()
subject = mixture_subject(now.mixture)

with shell.title_row("Does a rule learnt from data keep its word?"):
    state.choice("Draws", "draws", {1: "Draw once", 200: "Draw 200 times"})
    st.button("New draws", on_click=lambda: state.change(seed=(now.seed + 1) % 10**9))
with st.container(horizontal=True, vertical_alignment="bottom"):
    state.percent_setting("Error target (δ), %", "trial_delta", now.delta)
    state.percent_setting("Confidence, %", "trial_confidence", now.confidence)
    state.setting(st.number_input, "Rows in each sample", "rows", step=500, width=150)
    state.setting(st.number_input, "Seed", "seed", step=1, width=110)
    state.choice("Learner", "learner", {name: title.capitalize() for name, title in LEARNERS.items()})

delta, confidence = now.trial_delta or now.delta, now.trial_confidence or now.confidence
design = Design(now.mixture, delta, confidence, now.rows, now.learner, now.draws, now.seed)
with st.container():
    if now.source != "mixture":
        text.note("This page needs the true laws, so it draws from the mixture. Choose it under Source to change it.")
    bar = st.empty()


def run() -> Study:
    assert isinstance(subject.source, ic.Mixture)
    return design.run(subject.source, lambda done: design.draws > 1 and bar.progress(done, "Drawing and fitting…"))


try:
    study = subject.remember(design, run)
except ic.Unreachable as refusal:
    text.warning(f"{explained(refusal)} Choose a higher target.")
else:
    bar.empty()
    board.board(
        learning_view(
            subject,
            design,
            study,
            words_for(now, subject) if now.source == "mixture" else words_for(now.changed(names=""), subject),
        )
    )

text.method(r"""
Each draw takes a training sample and fits $\hat\eta$. The **well specified** learner estimates the parameters of the
true family. The **misspecified** one takes every second class to be four times as common as it is, as after
rebalancing, which no amount of data puts right.
A separate calibration sample then sets the threshold, by plug-in or with the guarantee, and the
known mixture gives each rule's true error.

The lower charts set thresholds on the population, as the theorems do: $R(\hat Y_\gamma) - R(Y^*_\gamma)$ at the
oracle's $\gamma$ (Theorem 3), and $\hat\gamma - \gamma$ at $\delta$ (Theorem 4). With a smooth posterior both fall
like $1/n$ for the well specified learner; Theorem 4 promises only $1/\sqrt{n}$.
""")
