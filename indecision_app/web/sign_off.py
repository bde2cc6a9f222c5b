"""The parts of the sign-off page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from ..exports import RuleFile
from ..exports.report import report_on
from ..present.audience import words_for
from ..present.refusals import explained
from ..present.sentences.methods import methods
from ..present.views.checks import verdict_html
from ..present.views.groups import group_view
from ..present.views.handover import handover_view, opening_verdict
from ..present.views.models import models_view, more_labels_view
from ..present.views.options import considered_view
from ..present.views.signed_rule import loaded_rule_view, own_rule_view
from ..present.views.view import View
from ..present.words import Audience, Words
from ..study.calibration import Calibration, calibrate
from ..study.checking import Check, broken_down
from ..study.more_labels import MoreLabels, can_estimate
from ..study.pins import options_of
from ..study.subject import Subject
from ..study.uploads import Upload
from ..study.verdicts import Verdict
from ..tables import DIRECTIONS, SCALES, Reading
from . import board, downloads, shell, state, text
from .later_files import LaterFiles
from .locker import locker
from .upload import uploader

OBJECTIVES = {"error": "Error target", "types": "Two errors", "costs": "Costs"}
LOADED, FOUND = "loaded", "guess"
NO_RULE = "There is no rule to sign off yet."


def rule_choice() -> None:
    """A loaded rule stays the one in use, whatever pages are visited, until another is chosen."""
    held = locker()
    titles = OBJECTIVES | ({LOADED: "The loaded rule"} if held.rule or state.scenario().loaded else {})
    shown = LOADED if state.scenario().loaded else state.scenario().objective
    style = {"required": True, "label_visibility": "collapsed", "wrap": True}
    state.bound(
        st.segmented_control, "Rule", "rule", shown, _use, options=list(titles), format_func=titles.get, **style
    )
    with st.popover("Load a rule", key=f"load_{st.session_state.get('rule_turn', 0)}"):
        uploader("A rule file saved earlier", "rule", _load)


def _use(name: str) -> None:
    state.change(loaded=name == LOADED)
    if name != LOADED:
        state.change(objective=name)


def _load(upload: Upload) -> None:
    locker().rule = RuleFile.loads(upload.data)
    state.change(loaded=True)


@dataclass(frozen=True)
class InUse:
    """The rule on Sign off. A loaded one has no source, and a target out of reach has no rule."""

    words: Words
    saved: RuleFile | None = None
    subject: Subject | None = None
    made: Calibration | None = None


def rule_in_use() -> InUse:
    """Find the rule, with what it was made on. If there is none, say why."""
    now, held = state.scenario(), locker()
    if now.loaded and held.rule is None:
        text.note("This page was showing a rule from a file, and a link never carries one. Load the rule again.")
        raise shell.PageEndedError
    if now.loaded and held.rule:
        return InUse(
            Words.of(held.rule.layout, Audience(now.cases, (), now.undecided, now.volume, now.title)), held.rule
        )
    subject = shell.needed_subject()
    try:
        made = calibrate(subject, now.request(subject))
    except ValueError as error:
        shell.show_error(error, NO_RULE)
        return InUse(words_for(now, subject), None, subject)
    words = words_for(now, made.subject)
    if made.refusal:
        text.warning(f"{NO_RULE} {explained(made.refusal)}")
        return InUse(words, None, subject, made)
    return InUse(words, RuleFile.of(made), subject, made)


def fold(title: str, *, is_open: bool = False) -> st.delta_generator.DeltaGenerator:
    """A section that is a click away, unless it has something in it already. Only the visitor closes it again."""
    opened: set[str] = st.session_state.setdefault("opened_folds", set())
    if is_open:
        opened.add(title)
    return st.expander(title, title in opened)


def opening(saved: RuleFile, in_use: InUse, files: LaterFiles) -> None:
    """The verdict, then the pictures. Good news does not lead while another file has no verdict."""
    verdict = opening_verdict(saved, files.checks, in_use.words)
    if verdict[0] is Verdict.CONTRADICTED or not files.unsettled:
        st.html(verdict_html(*verdict))
    for name in files.unsettled:
        text.warning(f"{name} has no verdict yet. The reason is below.")
    view = handover_view(saved, in_use.made, files.checks, in_use.words)
    if in_use.subject:
        view.warnings += shell.not_in_force(in_use.subject)
    with st.container(key="handover"):
        board.board(view)


def in_full(saved: RuleFile, in_use: InUse) -> None:
    made, words = in_use.made, in_use.words
    board.board(own_rule_view(made, words) if made else loaded_rule_view(saved, words), "rule_board")
    if considered := _considered(in_use):
        board.board(considered, "options_board")


def _considered(in_use: InUse) -> View | None:
    made, subject = in_use.made, in_use.subject
    options = options_of(state.scenario(), subject) if subject else []
    return considered_view(options, made.required(), in_use.words) if made and options else None


def download_row(saved: RuleFile, in_use: InUse, checks: Sequence[Check], further: Sequence[View]) -> None:
    made = in_use.made
    with st.container(horizontal=True):
        report = partial(report_on, saved, in_use.words, made, checks, further, _considered(in_use))
        st.download_button("Download the report", report, "report.html", "text/html", on_click="ignore", type="primary")
        downloads.rule(saved, primary=False)
        if made and made.subject.reading:
            downloads.decisions("Download the rows with decisions", saved, made.subject)
        with st.popover("Methods paragraph"):
            st.code(methods(saved, in_use.words, checks), None, wrap_lines=True, width=560)


def groups(saved: RuleFile, in_use: InUse, later: Reading | None) -> list[View]:
    """On the newest labelled file, or else on the rule's own."""
    made = in_use.made
    if not (reading := later or (made and made.subject.reading)):
        return []
    with fold("Who carries the burden?", is_open=bool(state.scenario().group)):
        return _groups(saved, in_use, reading, own=later is None)


def _groups(saved: RuleFile, in_use: InUse, reading: Reading, *, own: bool) -> list[View]:
    made = in_use.made
    if not (columns := reading.group_columns):
        text.paragraph(f"{reading.table.name} has no column to group by (one with 2 to 50 different values).")
        return []
    column = next((name for name in columns if _token(name) == state.scenario().group), None)
    text.caption(f"On {reading.table.name}.")
    state.bound(st.selectbox, "Group by", "group", column, _set_group, options=columns, width=320)
    if column is None:
        return []

    def view() -> View:
        breakdown = made.broken_down(column) if made and own else broken_down(saved, reading, column)
        return group_view(breakdown, in_use.words)

    return board.attempt(view, "group_board")


def _token(column: str) -> str:
    """One token serves the first file and the later ones, and names no column of any."""
    subject = state.subject()
    if subject and subject.reading and column in subject.reading.table.columns:
        return subject.token(column)
    holders = (upload for upload in locker().later.values() if upload.table and column in upload.table.columns)
    return next((upload.token(column) for upload in holders), "")


def _set_group(column: str) -> None:
    state.change(group=_token(column))


def more_labels(made: Calibration, words: Words) -> list[View]:
    if not can_estimate(made.subject, made.target) or made.subject.source.uneven_labels:
        return []
    with fold("What would more labels buy?", is_open=made.result is None):
        return board.attempt(lambda: more_labels_view(MoreLabels.of(made.subject, made.target), words), "labels_board")


def models(subject: Subject, words: Words) -> list[View]:
    """The views that the report still lacks. It has the comparison already if the best is picked."""
    reading, now = subject.reading, state.scenario()
    assert reading is not None
    columns = sorted(reading.spare_numbers, key=lambda name: name not in reading.rival_columns)
    if not columns:
        text.paragraph("This data has no other numeric column that could be another model's score.")
        return []
    chosen = {name: ways for name, ways in now.rival_ways(subject).items() if name in columns}
    label = "Other models' scores"
    if subject.n_classes > 2:
        label += ": a column for each class, model by model"
    state.bound(st.multiselect, label, "rivals", list(chosen), partial(_set_rivals, chosen), options=columns)
    for place, name in enumerate(list(chosen)[:: 1 if subject.n_classes == 2 else subject.n_classes]):
        with st.container(horizontal=True, vertical_alignment="center"):
            text.paragraph(name)
            kinds = {"Kind of score": SCALES} | ({"Positive values are": DIRECTIONS} if subject.n_classes == 2 else {})
            for title, ways in kinds.items():
                way, change = (
                    next((way for way in chosen[name] if way in ways), FOUND),
                    partial(_set_way, chosen, name, ways),
                )
                state.bound(
                    st.selectbox, title, f"rival_{place}_{title}", way, change, options=[FOUND, *ways], width=220
                )
    if not chosen:
        return []
    state.setting(st.toggle, "Use the best of these scores, and let the promise allow for the choice", "pick_best")

    def compare() -> View:
        comparison = calibrate(subject, replace(now.request(subject), compare=now.rivals_of(subject))).comparison
        assert comparison is not None
        return models_view(comparison, words)

    views = board.attempt(compare, "models_board")
    return [] if now.pick_best else views


def _set_rivals(ways: dict[str, list[str]], columns: Sequence[str]) -> None:
    state.change(rivals=tuple(".".join([_token(name), *ways.get(name, [])]) for name in columns))


def _set_way(chosen: dict[str, list[str]], column: str, kind: Sequence[str], way: str) -> None:
    kept = [other for other in chosen[column] if other not in kind]
    _set_rivals(chosen | {column: kept if way == FOUND else [*kept, way]}, list(chosen))
