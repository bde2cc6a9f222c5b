import streamlit as st

from indecision_app.present.gallery import card
from indecision_app.present.story import TITLE, story_json
from indecision_app.study.presets import PRESETS
from indecision_app.web import board, shell, text

with shell.title_row(TITLE, quiet=True):
    st.markdown("Seven steps, and no statistics. Or go straight to [the examples](#examples).", width="content")
board.standing_boards(story_json(), "story")

st.header("Nine examples, one point each", anchor="examples")
names = list(PRESETS)
for row in (names[:3], names[3:6], names[6:]):
    for column, name in zip(st.columns(3, border=True), row, strict=True):
        column.html(card(name))
        column.space("stretch")
        if column.button("Open", key=f"open_{name}"):
            shell.open_preset(name)

text.method(r"""
The story is about Figure 1 of the paper: test results from $N(0, 1)$ and $N(2, 1)$. Each example only sets the
controls, and you can change any of them. The address bar always holds the whole scenario, so copy it to share what you
see. All of them decide the most probable class where its probability $\max_k P(Y = k \mid x)$ is high enough,
and leave the rest to a person.
""")
