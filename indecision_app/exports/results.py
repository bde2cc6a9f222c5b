"""Calibrating and checking from start to end. The command line and `import indecision` are both thin layers on this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import indecision_core as ic

from ..present import grids, sentences
from ..present.grids import Grid
from ..present.rule_words import rule_in_words
from ..present.views import view_of
from ..present.views.groups import group_view
from ..present.views.models import models_view, more_labels_view
from ..present.views.over_time import time_view
from ..present.views.second_file import second_file_view
from ..present.views.signed_rule import loaded_rule_view
from ..present.views.view import Frame, View, present, rule_on_picture
from ..present.words import Words, percent, plain
from ..study.asking import Spell, objective_of, target_of
from ..study.rivals import Rival
from ..study.subject import Subject
from ..study.target import Target
from ..study.verdicts import Finding, usual_rates
from ..tables import Choices, InputError, Reading, Table
from ..tables.outputs import check_outputs, whole_or_nothing
from .report import is_report, to_html
from .rule_file import RuleFile

EARLIER = {"out": RuleFile.is_one, "report": is_report}  # how to know an output that may be replaced


def check_request(stated: Mapping[str, Any], spell: Spell, inputs: Sequence[Path]) -> None:
    """All that can be refused before the file is read, which may take a while."""
    objective = objective_of(stated, spell)
    if stated.get("more_labels") and (objective != "error" or stated.get("no_guarantee")):
        raise InputError(f"{spell('more_labels')} is about the promise of {spell('delta')}, and needs that.")
    outputs = [(Path(stated[name]), is_earlier) for name, is_earlier in EARLIER.items() if stated.get(name)]
    check_outputs(outputs, inputs=inputs, force=bool(stated.get("force")))


def write(kind: str, path: Path, text: str, *, force: bool) -> None:
    with whole_or_nothing(path, is_earlier_output=EARLIER[kind], force=force) as file:
        file.write(text.encode())


@dataclass(frozen=True, eq=False)
class Calibration:
    """A target on a subject. `stated` has the keywords of `calibrate`, and the rest is worked out when asked for."""

    subject: Subject
    target: Target
    stated: Mapping[str, Any]

    @classmethod
    def of(cls, subject: Subject, stated: Mapping[str, Any], spell: Spell) -> Calibration:
        target = target_of(stated, subject, spell)
        return cls(target.studied(subject), target, stated)

    @cached_property
    def words(self) -> Words:
        return Words.of(self.subject.layout)

    @cached_property
    def point(self) -> Any:
        """Raises `Unreachable`."""
        return self.target.solve(self.subject)

    @cached_property
    def saved(self) -> RuleFile:
        """Its digest takes a pass over the file."""
        return RuleFile.of(self.subject, self.target, self.point)

    @cached_property
    def comparisons(self) -> list[View]:
        """These need no rule, and help most when there is none."""
        subject, target, rivals = self.subject, self.target, self.stated.get("compare")
        views = [models_view(subject, Rival.all_of(rivals, subject), target, self.words)] if rivals else []
        return views + ([more_labels_view(subject, target, self.words)] if self.stated.get("more_labels") else [])

    @cached_property
    def checks(self) -> list[View]:
        by, reading = self.stated.get("by"), self.subject.reading
        return self.comparisons + ([group_view(self.saved, reading, by, self.words)] if by and reading else [])

    @cached_property
    def sections(self) -> list[View]:
        """The checks, after what a report's cost view says already."""
        sample = self.subject.sample
        if self.target.objective == "cost" and sample and sample.n_classes == 2 and sample.class_totals.all():
            return [_best_threshold(self.subject, sample, self.target, self.words), *self.checks]
        return self.checks

    def report(self, further: Sequence[View] = ()) -> str:
        view = view_of(self.subject, self.target, self.words)
        return to_html(self.subject, self.words, self.saved, view, [*self.checks, *further])

    def write_outputs(self) -> None:
        """Both are made before either is written."""
        makers = {"out": lambda: self.saved.dumps(), "report": self.report}
        texts = {kind: make() for kind, make in makers.items() if self.stated.get(kind)}
        for kind, text in texts.items():
            write(kind, Path(self.stated[kind]), text, force=bool(self.stated.get("force")))

    def figures(self) -> dict[str, Any]:
        point, layout, reading = self.point, self.subject.layout, self.subject.reading
        data = RuleFile.rates(point) | {
            "rule": point.rule.to_dict(),
            "promise": point.promise and point.promise.to_dict(),
        }
        data |= {"classes": layout.classes, "target": self.target.to_dict()} | RuleFile.usual_rates(
            layout, point.outcome
        )
        if reading:
            data |= {"notices": reading.notices} | RuleFile.counts_of(layout, point.outcome)
            intervals = {
                rate.name: Finding.of(point.outcome, rate).interval for rate in usual_rates(layout, point.outcome)
            }
            data |= {"intervals": intervals} if intervals else {}
        data |= {} if point.risk is None else {"system_errors": self.target.mistakes(point)}
        data |= {"status": point.status} if isinstance(point, ic.TwoErrorPoint) else {}
        data |= {"cost_on_file": point.bill.per_case} if isinstance(point, ic.CostPoint) else {}
        return data | figures_of(self.sections)

    @cached_property
    def answer(self) -> View:
        """In words and tables, with no chart."""
        words, target, point, sample = self.words, self.target, self.point, self.subject.sample
        if sample:
            lines = [
                rule_in_words(words, point.rule, sample),
                f"On all rows: gamma {percent(point.gamma)}, risk {percent(point.risk)}.",
            ]
        else:
            lines = [rule_on_picture(self.subject, words, point.rule, self.subject.source)[0]]
        lines += present(sentences.unscored(words, point.gamma, sample), sentences.weighting(point.outcome))
        lines += present(sentences.reviewers(words, target, point), sentences.set_aside(words, target))
        if sample and "confidence" in target.arguments:
            lines.append(sentences.promise(point.promise) if point.promise else sentences.NO_PROMISE)
        tables: list[Grid] = grids.of_result(words, point, counted=sample is not None)
        if target.objective == "neyman_pearson":
            tables.append(grids.both_meanings(words, point.outcome))
        if isinstance(point, ic.CostPoint):
            lines += present(sentences.held_out(words, point))
            tables.append(grids.arithmetic(words, point.bill, target.reviewer_accuracy))
        frame = Frame(sentences.headline(words, target, point), lines)
        return View(frame, point=point, warnings=sentences.cautions(words, target, point), grids=tables)


def _best_threshold(subject: Subject, sample: ic.Sample, target: Target, words: Words) -> View:
    best = target.best_threshold(subject)
    sentence = sentences.luckiest(words, best, sample)
    sentence += (
        f" {sentences.by_amount(words, replace(target, abstain_cost=None).solve(subject).bill.per_case, best)}"
        if target.amount
        else ""
    )
    figures = {
        "rule": best.rule.to_dict(),
        "cost": best.cost,
        "held_out_cost": best.held_out_cost,
        "in_words": sentence,
    }
    return View(Frame(sentence), figures={"best_threshold": figures})


def checked(saved: RuleFile, table: Table, choices: Choices, stated: Mapping[str, Any]) -> tuple[Reading, list[View]]:
    """A later file as the rule reads it, with the verdict first."""
    told = {name: stated[name] for name in ("other_cost", "prevalence") if stated.get(name) is not None}
    saved = replace(saved, target=replace(saved.target, **told))
    reading, words = saved.read(table, choices), Words.of(saved.layout)
    if stated.get("every") and not stated.get("time"):
        raise InputError("The length of a period goes with a column of dates: give time as well as every.")
    views = (
        [time_view(saved, reading, stated["time"], stated.get("every") or "week", choices.dates, words)]
        if stated.get("time")
        else []
    )
    views = with_pooled(views, saved, reading, words)
    views[0].figures |= {
        "message": plain(views[0].frame.headline),
        "notices": [line for view in views for line in view.warnings],
    }
    return reading, views + ([group_view(saved, reading, stated["by"], words)] if stated.get("by") else [])


def with_pooled(watching: list[View], saved: RuleFile, reading: Reading, words: Words) -> list[View]:
    """Checking all rows again and again would cry wolf, so where a rate is watched the alarm has the last word."""
    if not watching:
        return [second_file_view(saved, reading, words)]
    (watch,), pooled = watching, [] if reading.sample.labels is None else [second_file_view(saved, reading, words)]
    verdict = pooled[0].figures.pop("verdict") if pooled else "described"
    if watch.figures["watched"]:
        verdict = "contradicted" if watch.figures["alarm"] else verdict.replace("contradicted", "consistent")
        pooled = [replace(view, frame=Frame("All periods together.")) for view in pooled]
    watch.figures["verdict"] = verdict
    return [watch, *pooled]


def report_on(saved: RuleFile, checks: Sequence[View]) -> str:
    """For a rule whose own data is not at hand."""
    words = Words.of(saved.layout)
    return to_html(None, words, saved, loaded_rule_view(saved, words), checks)


def figures_of(views: Sequence[View]) -> dict[str, Any]:
    return {name: value for view in views for name, value in view.figures.items()}


def lines_of(views: Sequence[View]) -> list[str]:
    lines = []
    for view in views:
        lines += ["", view.frame.headline, *view.frame.details, *view.warnings]
        lines += [f"\n{grid.text()}" for grid in view.grids]
    return lines
