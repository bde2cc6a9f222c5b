"""The peer in the browser: a stock slider and stock Plotly charts, under the same server settings."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from indecision_app.present.audience import words_for
from indecision_app.present.views import scenario_view
from indecision_app.present.views.start import start_view
from indecision_app.study.families import FIGURE_1
from indecision_app.study.scenario import Scenario
from indecision_app.study.subject import mixture_subject

value, page = st.slider("Value", 1, 100, 5), st.query_params.get("page")
figures = [go.Figure(go.Scatter(y=np.sin(np.arange(200) * value / size))) for size in (100, 300)]
if page:  # the same charts as one of our pages
    scenario, subject = Scenario(objective=page.replace("start", "error")), mixture_subject(FIGURE_1)
    words = words_for(scenario, subject)
    view = start_view(0.2, words) if page == "start" else scenario_view(scenario, subject)
    figures = [go.Figure(chart.spec()["data"], chart.spec()["layout"]) for chart in view.charts]
for k, figure in enumerate(figures):
    st.plotly_chart(figure.update_layout(title=f"at {value}"), key=f"chart{k}")
st.expander("ready")
