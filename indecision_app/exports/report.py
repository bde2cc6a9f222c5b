"""One HTML file that opens offline and prints: the decision, its evidence, its promise and how to reproduce it."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from html import escape
from pathlib import Path

from ..present import sentences
from ..present.figures.chart import Chart
from ..present.grids import Grid
from ..present.views import view_of
from ..present.views.checks import check_views, leading_verdict, verdict_html
from ..present.views.signed_rule import further_views, loaded_rule_view
from ..present.views.view import Frame, View
from ..present.words import Words
from ..study.calibration import Calibration, Request
from ..study.checking import Check
from ..study.examples import EXAMPLES
from ..study.result import Result
from ..study.subject import Subject, has_probabilities
from ..study.verdicts import Verdict
from ..tables import Choices, InputError
from ..tables.formats.frames import FRAME
from . import RuleFile, to_sql
from .flags import as_flags
from .pages import START, board_html, page

LONGEST_SQL = 3000


def report_on(
    saved: RuleFile, words: Words, made: Calibration | None, checks: Sequence[Check] = (), further: Sequence[View] = ()
) -> str:
    """A loaded rule has no calibration. `further` are sections to add to those of the calibration and the checks."""
    subject = made.subject if made else None
    title = escape(subject.title if subject else saved.origin)
    view = view_of(made, words) if made else loaded_rule_view(saved, words)
    sections = [own for check in checks for own in check_views(check, words)]
    sections += [*(further_views(made, words) if made else ()), *further]
    triangle = {"triangle"} if subject and subject.sample else set()  # its points are rows
    charts = [_still(chart) for chart in view.charts if chart.name not in triangle]
    marks = {name: [mark for mark in own if "edge" not in mark] for name, own in view.frame.marks.items()}
    signed = replace(view, frame=replace(view.frame, marks=marks), charts=charts, controls=())
    verdict = leading_verdict(checks, words)
    failed = verdict is not None and verdict[0] is Verdict.CONTRADICTED
    stamp = "The rule that was checked" if failed else "The rule that is signed off"
    parts = [
        "<h1>The decision</h1>",
        verdict_html(*verdict) if verdict else "",
        f"<p>On {title}. Written by Indecision on {date.today().isoformat()}.</p>",
        f'<section class="ind-signed{" ind-failed" if failed else ""}"><p class="ind-stamp">{stamp}</p>',
        f"{board_html(signed)}</section>",
        "<h2>What is promised</h2>",
        *(f"<p>{escape(line)}</p>" for line in _promised(words, saved, made.required() if made else saved.recorded)),
        _playground(view),
        "<h2>Further checks</h2>" if sections else "",
        *(board_html(section.for_others()) for section in sections),
        "<h2>How to reproduce it</h2>",
        _provenance(subject, saved).html(),
        f"<pre>{escape(command(saved, made.request if made else None))}</pre>" if "name" in saved.data else "",
        _sql(saved),
        f"<details><summary>The rule file</summary><pre>{escape(saved.dumps())}</pre></details>",
    ]
    plotly = bool(charts[view.leading :]) or any(section.charts for section in sections)
    return page(f"Indecision: {title}", "".join(parts), plotly=plotly)


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(1000)
    return head.startswith(START.encode()) and b"<title>Indecision: " in head


def _still(chart: Chart) -> Chart:
    return replace(chart, click=None, grips=[], title=chart.plain_title)


def _playground(view: View) -> str:
    """With no server, a slider's frames are for the other limits as signed off."""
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


def _promised(words: Words, saved: RuleFile, result: Result) -> list[str]:
    asked = f"Asked for: {sentences.asked(words, saved.target)}."
    if result.not_met:
        asked += f" Not met: {sentences.limits_in_words(result.not_met)}."
    if result.promise:
        return [asked, *sentences.assurance(words, result), sentences.ASSUMPTION]
    if "mixture" in saved.data:
        return [
            asked,
            "The figures are exact for this mixture, and hold for real cases only as far as it describes them.",
        ]
    trust = " A cost rule also trusts the probabilities." if saved.target.objective == "cost" else ""
    return [asked, f"Nothing is promised: the figures describe these rows, and new data will differ.{trust}"]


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
    return (
        f"<p>The rule in SQL, for PostgreSQL, SQLite or DuckDB:</p><pre>{escape(sql)}</pre>"
        if len(sql) <= LONGEST_SQL
        else ""
    )


def command(saved: RuleFile, request: Request | None = None) -> str:
    """The command line that makes this rule again, with what else was asked for on its own file."""
    target, name = saved.target, str(saved.data["name"])
    arguments = {key: value for key, value in target.arguments.items() if key != "best_of"}
    if target.objective == "cost" and has_probabilities(saved.layout):
        arguments["recalibrate"] = target.recalibrate or "none"
    if saved.layout.accepts:  # the band follows from the columns
        arguments["band"] = None
    keywords = {key: saved.data.get(key) for key in ("sheet", "encoding")} | vars(Choices.of(saved.layout))
    keywords |= {"group": None} | arguments | {"no_guarantee": "confidence" in arguments and not target.confidence}
    if request:
        rivals = tuple(entry for rival in request.compare for entry in rival.entries)
        keywords |= {"compare": rivals or None, "by": request.by, "more_labels": request.more_labels}
    if picked_from := saved.data.get("picked_from"):
        keywords |= {key: tuple(own) if isinstance(own, list) else own for key, own in picked_from.items()}
        keywords["pick_best"] = True
    if name == FRAME:
        given = [f"{key}={value!r}" for key, value in keywords.items() if value is not None and value is not False]
        return f"indecision.calibrate(frame, {', '.join(given)})"
    words = as_flags(keywords | {key: _flag_value(value) for key, value in arguments.items()})
    return shlex.join(["indecision", "calibrate", f"./{name}" if name.startswith("-") and name[1:] else name, *words])


def _flag_value(value: object) -> object:
    if not isinstance(value, tuple):
        return value
    return (";" if isinstance(value[0], tuple) else ",").join(str(_flag_value(item)) for item in value)
