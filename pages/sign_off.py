from dataclasses import replace
from functools import partial

import streamlit as st

import indecision_core as ic
from indecision_app import sentences
from indecision_app.exports import RuleFile
from indecision_app.views import checks
from indecision_app.views.view import Frame, View, present, rule_on_picture
from indecision_app.widgets import board, shell, sign_off, state, text
from indecision_app.widgets.locker import locker
from indecision_app.words import Words

with shell.title_row("Check the rule, then take it with you"):
    held = locker()
    if held.rule is None:
        state.choice("Objective", "objective", {"error": "Error target", "types": "Two errors", "costs": "Costs"})
    elif st.button("Close the loaded rule"):
        held.rule = None
        st.rerun()
    with st.popover("Load a rule"):
        sign_off.load_rule()

now, saved, subject = state.scenario(), held.rule, None
with st.container():
    if saved:
        words = Words.of(saved.layout, volume=now.volume)
        sign_off.describe(saved, words)
    else:
        subject = shell.needed_subject()
        words = now.words(subject)
        try:
            target = now.target(subject)
            point = target.solve(subject)
        except (ValueError, ic.Unreachable) as error:
            text.warning(f"There is no rule to sign off yet. {error}")
        else:
            saved = RuleFile.of(subject, target, point)
            rule = rule_on_picture(subject, words, point.rule, subject.source)[0]
            unpromised = "Nothing is promised about new data." if subject.sample else None
            promised = f"{sentences.promise(point.promise)} {sentences.ASSUMPTION}" if point.promise else unpromised
            details = present(
                f"Asked for: {sentences.asked(words, target)}.",
                rule,
                promised,
            )
            warnings = present(sentences.neglected_classes(words, point.outcome))
            board.show(View(Frame(sentences.headline(words, point), details), warnings=warnings))
download_row, extras = st.container(), list[View]()

if saved:
    st.header("Check it on a second file", anchor=False)
    extras += sign_off.second_file(saved, words)
if saved and subject and subject.sample:
    st.header("Who carries the burden?", anchor=False)
    extras += sign_off.groups(saved, subject, words)
if subject and subject.sample and subject.labelled:
    by_error = replace(now, objective="error", goal="delta").target(subject)
    st.header("Would another model need less review?", anchor=False)
    extras += sign_off.models(subject, by_error, words)
    if now.objective == "error" and now.goal == "delta" and by_error.confidence:
        st.header("What would more labels buy?", anchor=False)
        extras += sign_off.attempt(partial(checks.more_labels_view, subject, by_error, words), "labels_board")
if saved:
    st.header("Run it where the data is", anchor=False)
    sign_off.code(saved)
    with download_row:
        sign_off.downloads(saved, subject, words, extras)

text.method(r"""
Every interval is an exact (Clopper–Pearson) 95% interval for events out of trials: it runs from the rate at which
$P(\mathrm{Bin} \ge \text{events}) = 2.5\%$ to that at which $P(\mathrm{Bin} \le \text{events}) = 2.5\%$. A second
file **confirms** a limit when the whole interval is within it, and **contradicts** it when the whole interval is
above. A group stands out when its interval lies above that of everyone else together. The estimate for more labels
multiplies this file's counts, and runs the same tests again.
""")
