import streamlit as st

from indecision_app.web import cost_editor, options, shell, text

row = shell.title_row("What is the cheapest rule?", quiet=True)
subject = shell.needed_subject()
shell.two_classes_needed(subject, exactly=False)

with row:
    cost_editor.matrix_choice()
    with st.popover("Options"):
        cost_editor.cost_options(subject)
        options.population(subject, promised=False)
with st.container():
    cost_editor.matrix_editor(subject)

shell.answer()

text.method(r"""
For each case take the action $a$ with the least expected cost; review is one more action:

$$\sum_y C[y, a]\; p(y \mid x).$$

With two classes, free right answers and a review price $d$, that means reviewing
$d / C_\text{miss} < p < 1 - d / C_\text{alarm}$. Where a miss costs the row's own amount $m$ and there is no review,
flag when $p > C_\text{alarm} / (C_\text{alarm} + m)$. Balanced accuracy prices a mistake on class $y$ at
$1 / (K \pi_y)$. Under a cap, review goes to the cases where it saves most.

These rules trust the probabilities. Recalibration first fits a rising curve from score to probability. On a file of two
classes both ways are tried, on rows that the curve was not fitted on, and the scores are recalibrated if that is
clearly cheaper.
""")
