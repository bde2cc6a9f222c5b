"""One HTML file that opens offline and prints: the decision, its evidence, its promise and how to reproduce it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from html import escape
from pathlib import Path

from ..present.figures.chart import Chart
from ..present.figures.specs import Mark
from ..present.grids import Grid
from ..present.sentences import outcomes, targets
from ..present.views import view_of
from ..present.views.checks import check_views, leading_verdict, verdict_html
from ..present.views.signed_rule import further_views, loaded_rule_view
from ..present.views.view import Frame, View
from ..present.words import Words, without_blanks
from ..study.calibration import Calibration
from ..study.checking import Check
from ..study.examples import EXAMPLES
from ..study.result import Result
from ..study.subject import Subject
from ..study.verdicts import Verdict
from ..tables import InputError
from . import RuleFile, to_sql
from .flags import command
from .pages import START, board_html, page

LONGEST_SQL = 3000


def report_on(
    saved: RuleFile, words: Words, made: Calibration | None, checks: Sequence[Check] = (), further: Sequence[View] = ()
) -> str:
    """Write the report. `made` is None for a rule that was loaded, and `further` are sections to add at the end."""
    title = escape(made.subject.title if made else saved.origin)
    view = view_of(made, words) if made else loaded_rule_view(saved, words)
    signed = _as_signed(view, from_rows=bool(made and made.subject.sample))
    sections = [section for check in checks for section in check_views(check, words)]
    if made:
        sections += further_views(made, words)
    sections += further
    parts = [
        _decision(signed, title, leading_verdict(checks, words)),
        _promise(words, saved, made.required() if made else saved.recorded),
        _playground(view),
        _further_checks(sections),
        _how_to_reproduce(saved, made),
    ]
    plotly = len(signed.charts) > signed.leading or any(section.charts for section in sections)
    return page(f"Indecision: {title}", "".join(parts), plotly=plotly)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(1000)
    return head.startswith(START.encode()) and b"<title>Indecision: " in head


def _as_signed(view: View, *, from_rows: bool) -> View:
    """Remove all that could be dragged, and the triangle if its points are rows of a file."""
    charts = [_still(chart) for chart in view.charts if not (from_rows and chart.name == "triangle")]
    marks = {name: _without_edges(own) for name, own in view.frame.marks.items()}
    return replace(view, frame=replace(view.frame, marks=marks), charts=charts, controls=())


def _without_edges(marks: list[Mark]) -> list[Mark]:
    return [mark for mark in marks if "edge" not in mark]


def _still(chart: Chart) -> Chart:
    return replace(chart, click=None, grips=[], title=chart.plain_title)


def _decision(signed: View, title: str, verdict: tuple[Verdict, str] | None) -> str:
    """Write the first section, which the verdict of any checks leads."""
    if verdict and verdict[0] is Verdict.CONTRADICTED:
        style, stamp = "ind-signed ind-failed", "The rule that was checked"
    else:
        style, stamp = "ind-signed", "The rule that is signed off"
    return (
        f"<h1>The decision</h1>{verdict_html(*verdict) if verdict else ''}"
        f"<p>On {title}. Written by Indecision on {date.today().isoformat()}.</p>"
        f'<section class="{style}"><p class="ind-stamp">{stamp}</p>{board_html(signed)}</section>'
    )


def _playground(view: View) -> str:
    """Write the section with the sliders. Each slider's frames keep the other limits as they were signed off."""
    if not view.controls:
        return ""
    charts = [chart.without_grips() for chart in view.charts[: view.leading]]

    def unsigned(frame: Frame) -> Frame:
        return replace(
            frame, details=[], standing="Only exploring: this is not the rule." if frame.counts else frame.standing
        )

    controls = [replace(control, track=control.track.changed(unsigned)) for control in view.controls]
    explored = View(unsigned(view.frame), charts, controls, leading=view.leading, dots=view.dots)
    return (
        '<section class="ind-explore"><h2>What if the target were different?</h2><p>Drag to see. Nothing here is '
        f"signed off, and the rule above does not change.</p>{board_html(explored)}</section>"
    )


def _promise(words: Words, saved: RuleFile, result: Result) -> str:
    asked = targets.asked_for(words, saved.target)
    if result.not_met:
        asked += f" Not met: {targets.limits_in_words(result.not_met)}."
    lines = [asked, *_what_holds(words, saved, result), *without_blanks(outcomes.perfect_reviewers(result))]
    return "<h2>What is promised</h2>" + "".join(f"<p>{escape(line)}</p>" for line in lines)


def _what_holds(words: Words, saved: RuleFile, result: Result) -> list[str]:
    if promise := result.promise:
        end_to_end = outcomes.end_to_end(words, result)
        return without_blanks(targets.promise(promise), end_to_end, targets.promise_explained(promise))
    if "mixture" in saved.data:
        return ["The figures are exact for this mixture, and hold for real cases only as far as it describes them."]
    trust = " A cost rule also trusts the probabilities." if saved.target.objective == "cost" else ""
    return [f"Nothing is promised: the figures describe these rows, and new data will differ.{trust}"]


def _further_checks(sections: Sequence[View]) -> str:
    if not sections:
        return ""
    return "<h2>Further checks</h2>" + "".join(board_html(section.for_others()) for section in sections)


def _how_to_reproduce(saved: RuleFile, made: Calibration | None) -> str:
    parts = ["<h2>How to reproduce it</h2>", _provenance(made.subject if made else None, saved).html()]
    if "name" in saved.data:
        parts.append(f"<pre>{escape(command(saved, made.request if made else None))}</pre>")
    parts += [_sql(saved), f"<details><summary>The rule file</summary><pre>{escape(saved.dumps())}</pre></details>"]
    return "".join(parts)


def _provenance(subject: Subject | None, saved: RuleFile) -> Grid:
    facts = {name: value for name, value in (saved.data | {"made": saved.made}).items() if name != "picked_from"}
    rows = [[name, f"{value:,}" if isinstance(value, int) else str(value)] for name, value in facts.items() if value]
    if subject and subject.reading:
        rows += [
            ["reading", subject.reading.summary],
            *(["notice", notice] for notice in subject.reading.public_notices),
        ]
    if subject and subject.example:
        rows.append(["credit", EXAMPLES[subject.example].credit])
    return Grid("The source", ["Item", "Value"], rows, prose=True)


def _sql(saved: RuleFile) -> str:
    try:
        sql = to_sql(saved)
    except InputError:
        return ""
    if len(sql) > LONGEST_SQL:
        return ""
    return f"<p>The rule in SQL, for PostgreSQL, SQLite or DuckDB:</p><pre>{escape(sql)}</pre>"
