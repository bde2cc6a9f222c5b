import streamlit as st

from indecision_app.present.views.view import View
from indecision_app.web import downloads, later_files, shell, sign_off, text

with shell.title_row("Check the rule, then take it with you"):
    sign_off.rule_choice()
verdict_row = st.container()
with st.container():
    in_use = sign_off.rule_in_use()
saved, subject, words = in_use.saved, in_use.subject, in_use.words
download_row, further = st.container(), list[View]()

if saved:
    st.header("Check it on a second file", anchor=False)
    with st.container():
        files = later_files.later_files(saved, words)
    with verdict_row:
        later_files.verdict(files, words)
    further += sign_off.groups(saved, in_use, files.labelled)
if subject and subject.sample and subject.labelled and shell.target_of(subject):
    further += sign_off.models(subject, words)
if in_use.made:
    further += sign_off.more_labels(in_use.made, words)
if saved:
    st.header("Run it where the data is", anchor=False)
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
