"""One HTML file that opens offline and prints: the decision, its evidence, its promise and how to reproduce it."""

import json
import shlex
from collections.abc import Sequence
from datetime import date
from html import escape

from . import assets, sentences
from .examples import EXAMPLES
from .exports import RuleFile, to_sql
from .grids import Grid
from .subject import Subject
from .tables import InputError
from .views.view import View
from .words import STRESS, Words

DRAW = """
for (const holder of document.querySelectorAll(".ind-grid")) {
  const specs = JSON.parse(holder.querySelector("script").textContent);
  specs.forEach((spec) => new Chart(holder, Plotly).show(spec));
}
"""
POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
LONGEST_SQL = 3000


def to_html(subject: Subject, words: Words, saved: RuleFile, view: View, checks: Sequence[View] = ()) -> str:
    """`checks` are further sections: a second file, groups, other models."""
    parts = [
        "<h1>The decision</h1>",
        f"<p>On {escape(subject.title)}. Written by Indecision on {date.today().isoformat()}.</p>",
        _section(view),
        "<h2>What is promised</h2>",
        *(f"<p>{escape(line)}</p>" for line in _promised(subject, words, saved)),
        *(["<h2>Further checks</h2>", *map(_section, checks)] if checks else []),
        "<h2>How to reproduce it</h2>",
        _provenance(subject, saved).html(),
        *([f"<pre>{escape(command(saved))}</pre>"] if subject.reading else []),
        _sql(saved),
        f"<details><summary>The rule file</summary><pre>{escape(saved.dumps())}</pre></details>",
    ]
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><meta '
        f'name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>Indecision: '
        f"{escape(subject.title)}</title>"
        f"<style>{assets.text('parts.css', 'report.css')}</style></head><body><main>{''.join(parts)}</main>"
        f"<script>{assets.PLOTLY.read_text(encoding='utf-8')}</script>"
        f"<script>{assets.text('chart.js')}{DRAW}</script></body></html>"
    )


def _section(view: View) -> str:
    stressed = enumerate(escape(view.frame.headline).split(STRESS))
    specs = [
        chart.spec()
        | {
            "marks": view.frame.marks.get(chart.name, chart.marks),
            "click": None,
            "title": chart.title.split(": click")[0],
        }
        for chart in view.charts
    ]
    return "".join(
        [
            f'<p class="ind-headline">{"".join(f"<b>{part}</b>" if i % 2 else part for i, part in stressed)}</p>',
            *(f"<p>{escape(line)}</p>" for line in view.frame.details),
            *(f'<p class="ind-note ind-warning">{escape(line)}</p>' for line in view.warnings),
            '<div class="ind-grid"><script type="application/json">',
            json.dumps(specs, allow_nan=False).replace("<", "\\u003c"),
            "</script></div>",
            *(grid.html() for grid in view.grids),
            *(f"<p>{escape(line)}</p>" for line in view.notes),
        ]
    )


def _promised(subject: Subject, words: Words, saved: RuleFile) -> list[str]:
    asked = f"Asked for: {sentences.asked(words, saved.target)}."
    if saved.promise:
        return [asked, sentences.promise(saved.promise), sentences.ASSUMPTION]
    if not subject.reading:
        return [
            asked,
            "The figures are exact for this mixture, and hold for real cases only as far as it describes them.",
        ]
    trust = " A cost rule also trusts the probabilities." if saved.target.objective == "cost" else ""
    return [asked, f"Nothing is promised: the figures describe these rows, and new data will differ.{trust}"]


def _provenance(subject: Subject, saved: RuleFile) -> Grid:
    rows = [
        [name, f"{value:,}" if isinstance(value, int) else str(value)] for name, value in saved.data.items() if value
    ]
    if subject.reading:
        rows += [["reading", subject.reading.summary], *(["notice", notice] for notice in subject.reading.notices)]
    if subject.example:
        rows.append(["credit", EXAMPLES[subject.example].credit])
    return Grid("The source", ["Item", "Value"], rows, prose=True)


def _sql(saved: RuleFile) -> str:
    try:
        sql = to_sql(saved)
    except InputError:
        return ""
    return f"<p>The rule in SQL:</p><pre>{escape(sql)}</pre>" if len(sql) <= LONGEST_SQL else ""


def command(saved: RuleFile) -> str:
    """The command line that makes this rule again."""
    layout, target = saved.layout, saved.target
    flags: list[tuple[str, object]] = [("sheet", saved.data["sheet"]), ("label", layout.label or "")]
    flags += [("score", name) for name in layout.score]
    flags += [("positive", layout.classes[1] if len(layout.classes) == 2 else None), ("scale", layout.scale)]
    flags += [("direction", layout.direction), ("predicted", layout.predicted or ""), ("count", layout.count or "")]
    flags += [(name.replace("_", "-"), _flag_value(value)) for name, value in target.arguments.items()]
    words = [f"--{name}={value}" for name, value in flags if value is not None]
    words += ["--no-guarantee"] * ("confidence" in target.arguments and target.confidence is None)
    name = str(saved.data["name"])
    return shlex.join(["indecision", "calibrate", f"./{name}" if name.startswith("-") else name, *words])


def _flag_value(value: object) -> object:
    if not isinstance(value, tuple):
        return value
    return (";" if isinstance(value[0], tuple) else ",").join(str(_flag_value(item)) for item in value)
