import io

import numpy as np
import streamlit as st

from indecision_app.present.views.dragged import PHASE_WORDS
from indecision_app.present.views.theory import phase_view
from indecision_app.study import phase
from indecision_app.web import board, shell, state, text

now = state.scenario()
with shell.title_row("When are a few reviews enough?", quiet=True):
    about = "Figure 4 has δ = 10⁻⁷ left of c = ½, and 10⁻¹⁵ right of it."
    st.button("Use the paper's δ", on_click=lambda: state.change(power=0), disabled=not now.power, help=about)
    with st.popover("Type a cell"):
        state.setting(st.number_input, "Separation (c)", "c", step=0.01, format="%g", width=150)
        state.setting(st.number_input, "Exponent (m)", "m", step=0.01, format="%g", width=150)


def pick_cell(c: float, m: float) -> None:
    state.change(c=shell.on_grid(c, 1), m=shell.on_grid(m, 1))


def whole_grid() -> bytes:
    out, (c, m) = io.BytesIO(), np.meshgrid(phase.CENTRES, phase.CENTRES)
    rows = np.c_[c.ravel(), m.ravel(), phase.grid(now.power).ravel()]
    np.savetxt(out, rows, "%.10g", ",", header="c,m,risk_over_delta", comments="")
    return out.getvalue()


board.board(phase_view(now.power, now.c, now.m, PHASE_WORDS), on_pick=pick_cell)
st.download_button("Download all million cells", whole_grid, "phase.csv", "text/csv", on_click="ignore")

text.method(r"""
Two equally common Gaussians sit at $\pm\Delta$, with $\Delta = c\sqrt{2\log(1/\delta)}$; at $c = 1$ no review is
needed. The rule abstains on $|x| < t$, where $t$ gives $\gamma = 1 - \delta^m$ for $c < \tfrac12$ and
$\gamma = \delta^m$ for $c > \tfrac12$:

$$\gamma = Q(\Delta - t) - Q(\Delta + t), \qquad R = \frac{Q(\Delta + t)}{1 - \gamma}.$$

Each of the 1000 × 1000 cells is coloured by $R / \delta$, clipped to (½, 2), as in the paper's Figure 4. The exact
boundary solves $R = \delta$. The paper's $m^* = (c - 1/4c)^2$ or $(2c - 1)^2$, and its $m_*$, are limits as
$\delta \to 0$; for $c < \tfrac12$ they do not bracket the boundary.
""")
