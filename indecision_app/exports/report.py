"""One HTML file that opens offline and prints: the decision, its evidence, its promise and how to reproduce it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from html import escape
from pathlib import Path

from ..present.figures.chart import Chart
from ..present.grids import Grid
from ..present.sentences import outcomes, targets
from ..present.sentences.methods import methods
from ..present.views import view_of
from ..present.views.checks import check_views, verdict_html
from ..present.views.handover import handover_view, opening_verdict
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
    saved: RuleFile,
    words: Words,
    made: Calibration | None,
    checks: Sequence[Check] = (),
    further: Sequence[View] = (),
    considered: View | None = None,
) -> str:
    """Write the report. `made` is None for a rule that was loaded, and `further` are sections to add to the checks."""
    source = escape(made.subject.title if made else saved.origin)
    view = view_of(made, words) if made else loaded_rule_view(saved, words)
    signed = _as_signed(view, from_rows=bool(made and made.subject.sample))
    sections = [section for check in checks for section in check_views(check, words)]
    if made:
        sections += further_views(made, words)
    sections += further
    verdict = opening_verdict(saved, checks, words)
    parts = [
        f"<h1>{escape(words.title or 'The decision')}</h1>{verdict_html(*verdict)}",
        board_html(handover_view(saved, made, checks, words)),
        f'<p class="ind-caption">On {source}. Written by Indecision on {date.today().isoformat()}.</p>',
        "".join(grid.html() for grid in considered.grids) if considered else "",
        _folded("The rule", _decision(signed, verdict[0])),
        _folded("What is promised", _promise(words, saved, made.required() if made else saved.recorded)),
        _folded("Further checks", "".join(board_html(section.for_others()) for section in sections)),
        _folded("Methods", f"<p>{escape(methods(saved, words, checks))}</p>"),
        _folded("How to reproduce it", _how_to_reproduce(saved, made)),
        _playground(view),
    ]
    plotly = len(signed.charts) > signed.leading or any(section.charts for section in sections)
    return page(f"Indecision: {escape(words.title) or source}", "".join(parts), plotly=plotly)


def _folded(title: str, body: str) -> str:
    return f'<details class="ind-fold"><summary><h2>{title}</h2></summary>{body}</details>' if body else ""


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(1000)
    return head.startswith(START.encode()) and b"<title>Indecision: " in head


def _as_signed(view: View, *, from_rows: bool) -> View:
    """Remove all that could be dragged, and the triangle if its points are rows of a file."""
    charts = [_still(chart) for chart in view.charts if not (from_rows and chart.name == "triangle")]
    return replace(view, charts=charts, controls=(), surface=None, chips=[], warnings=[])


def _still(chart: Chart) -> Chart:
    return replace(chart, click=None, grips=[], title=chart.plain_title)


def _decision(signed: View, verdict: Verdict) -> str:
    if verdict is Verdict.CONTRADICTED:
        style, stamp = "ind-signed ind-failed", "The rule that was checked"
    else:
        style, stamp = "ind-signed", "The rule that is signed off"
    return f'<section class="{style}"><p class="ind-stamp">{stamp}</p>{board_html(signed)}</section>'


def _playground(view: View) -> str:
    """Write the section with the sliders."""
    if not view.controls:
        return ""
    charts = [chart.without_grips() for chart in view.charts[: view.leading]]

    def unsigned(frame: Frame) -> Frame:
        return replace(
            frame, details=[], standing="Only exploring: this is not the rule." if frame.counts else frame.standing
        )

    controls = [replace(control, track=control.track.changed(unsigned)) for control in view.controls]
    surface = view.surface.changed(unsigned) if view.surface else None
    explored = View(unsigned(view.frame), charts, controls, leading=view.leading, dots=view.dots, surface=surface)
    return (
        '<section class="ind-explore"><h2>What if the target were different?</h2><p>Drag to see. Nothing here is '
        f"signed off, and the rule above does not change.</p>{board_html(explored)}</section>"
    )


def _promise(words: Words, saved: RuleFile, result: Result) -> str:
    asked = targets.asked_for(words, saved.target)
    if result.not_met:
        asked += f" Not met: {targets.limits_in_words(result.not_met)}."
    lines = [asked, *_what_holds(words, saved, result), *without_blanks(outcomes.perfect_reviewers(result))]
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def _what_holds(words: Words, saved: RuleFile, result: Result) -> list[str]:
    if promise := result.promise:
        end_to_end = outcomes.end_to_end(words, result)
        return without_blanks(targets.promise(promise), end_to_end, targets.promise_explained(promise))
    if "mixture" in saved.data:
        return ["The figures are exact for this mixture, and hold for real cases only as far as it describes them."]
    trust = " A cost rule also trusts the probabilities." if saved.target.objective == "cost" else ""
    return [f"Nothing is promised: the figures describe these rows, and new data will differ.{trust}"]


def _how_to_reproduce(saved: RuleFile, made: Calibration | None) -> str:
    parts = [_provenance(made.subject if made else None, saved).html()]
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
