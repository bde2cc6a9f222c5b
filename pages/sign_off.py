import streamlit as st

from indecision_app.present.views.view import View
from indecision_app.web import downloads, later_files, shell, sign_off, state, text
from indecision_app.web.locker import locker

with shell.title_row("Check the rule, then take it with you", quiet=True):
    sign_off.rule_choice()
with st.container():
    in_use = sign_off.rule_in_use()
saved, subject, words = in_use.saved, in_use.subject, in_use.words
opening, download_row, further = st.container(), st.container(), list[View]()

if saved:
    with sign_off.fold("Check it on a second file", is_open=bool(locker().later)):
        files = later_files.later_files(saved, words)
    with opening:
        sign_off.opening(saved, in_use, files)
    with sign_off.fold("The rule in full"):
        sign_off.in_full(saved, in_use)
    further += sign_off.groups(saved, in_use, files.labelled)
if subject and subject.sample and subject.labelled and not subject.planned and shell.target_of(subject):
    with sign_off.fold("Would another model do better?", is_open=bool(state.scenario().rivals) or not saved):
        further += sign_off.models(subject, words)
if in_use.made:
    further += sign_off.more_labels(in_use.made, words)
if saved:
    with sign_off.fold("Run it where the data is"):
        downloads.code(saved, files.readings)
    with download_row:
        sign_off.download_row(saved, in_use, files.checks, further)

text.method(r"""
Every interval is an exact (Clopper–Pearson) 95% interval for events out of trials: it runs from the rate at which
$P(\mathrm{Bin} \ge \text{events}) = 2.5\%$ to that at which $P(\mathrm{Bin} \le \text{events}) = 2.5\%$. A second
file **confirms** a limit when the whole interval is within it, and **contradicts** it when the whole interval is
beyond. Where labels are missing unevenly, rates are weighted back within each decision. Under weights or a prevalence,
intervals allow for one more case of the largest weight. The worst verdict of any file leads the page.
A group stands out when its interval lies above that of everyone else together. The estimate for more labels
multiplies this file's counts and runs the same tests again; its range comes from 100 redraws of those counts.
""")
