"""The presets as views and as cards, for the app and the static site alike."""

from base64 import b64encode
from dataclasses import replace
from functools import cache
from html import escape

from ..study.presets import OBJECTIVES, PRESETS
from .figures.thumbnail import thumbnail
from .views import scenario_view
from .views.view import View


def preset_view(name: str) -> View:
    scenario = replace(PRESETS[name].scenario, objective=OBJECTIVES[PRESETS[name].page])
    subject = scenario.bundled_subject()
    return scenario_view(scenario, subject)


@cache
def card(name: str) -> str:
    preset, view = PRESETS[name], preset_view(name)
    picture = b64encode(thumbnail(view.charts[0], view.frame.marks.get(view.charts[0].name, [])).encode()).decode()
    return (
        f'<div class="ind-card"><img alt="" src="data:image/svg+xml;base64,{picture}">'
        f"<b>{escape(preset.title)}</b><span>{escape(preset.notice)}</span></div>"
    )
