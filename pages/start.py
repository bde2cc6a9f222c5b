import streamlit as st

from indecision_app.present.audience import figure_words
from indecision_app.present.views.start import start_view
from indecision_app.web import board, shell, state, text

shell.title_row("A model that may say “I don't know” makes fewer mistakes", quiet=True)


@st.fragment
def figure() -> None:
    now = state.scenario()
    state.write_link()
    board.board(start_view(now.start, figure_words(now), now.reviewer_accuracy))


figure()

DOORS = [
    ("pages/learn.py", "Learn", ":material/school:", "The whole idea in ten minutes, with no statistics."),
    (
        "pages/your_data.py",
        "Choose",
        ":material/tune:",
        "Bring a file of scores, or try an example, and set a target.",
    ),
    (
        "pages/sign_off.py",
        "Sign off",
        ":material/task_alt:",
        "Check the rule, then take it and its report with you.",
    ),
]
for column, (page, label, icon, about) in zip(st.columns(3, border=True), DOORS, strict=True):
    column.page_link(page, label=f"**{label}**", icon=icon)
    column.caption(about)

text.method(r"""
This is Figure 1 of Ndaoud, Radchenko and Rava, *Ask for More Than Bayes Optimal* (2024). Half the cases have a test
result from $N(0, 1)$ and half from $N(2, 1)$. The best rule that decides everything cuts at 1, and is wrong
$\Phi(-1) = 15.87\%$ of the time. Leaving $|x - 1| < t$ to a person gives

$$\text{reviewed} = \Phi(t - 1) - \Phi(-t - 1), \qquad \text{mistakes} = \Phi(-t - 1).$$

The dots are these shares of 1,000, rounded.
""")
