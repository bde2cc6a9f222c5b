"""A rule in words and tables, with no chart: one just made, or one loaded from a file."""

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.costing import Costing
from ...study.signed import SignedRule
from .. import grids, sentences
from ..rule_words import rule_in_words
from ..words import Words
from .groups import group_view
from .models import models_view, more_labels_view
from .view import Frame, View, present, rule_on_picture, under_the_rule

NOTHING_PROMISED = "Nothing is promised about new data."


def answer_view(made: Calibration, words: Words) -> View:
    """What the command and a notebook show."""
    subject, result, point = made.subject, made.required(), made.point
    lines = [_rule(made, words), *([sentences.on_all_rows(result)] if subject.sample else [])]
    lines += under_the_rule(subject, words, result)
    tables = grids.of_result(words, made)
    if made.target.objective == "neyman_pearson":
        tables.append(grids.both_meanings(words, point.outcome))
    if isinstance(point, ic.CostPoint):
        lines += present(sentences.recalibration(words, made.recalibration), sentences.held_out(words, point))
        tables.append(grids.arithmetic(words, point.bill, made.target.reviewer_accuracy))
    return View(
        Frame(sentences.headline(words, result), lines), warnings=sentences.cautions(words, result), grids=tables
    )


def _rule(made: Calibration, words: Words) -> str:
    subject, rule = made.subject, made.point.rule
    if subject.sample:
        return rule_in_words(words, rule, subject.sample)
    return rule_on_picture(subject, words, rule, subject.source)[0]


def further_views(made: Calibration, words: Words) -> list[View]:
    """What was asked for beside the rule. The first two need no rule, and help most when there is none."""
    views = [models_view(made.comparison, words)] if made.comparison else []
    views += [more_labels_view(made.more_labels, words)] if made.more_labels else []
    return [*views, group_view(made.breakdown, words)] if made.breakdown else views


def best_threshold_line(made: Calibration, words: Words) -> str | None:
    best, sample = made.best_threshold, made.subject.sample
    if not (best and sample):
        return None
    sentence = sentences.luckiest(words, best, sample)
    if made.target.amount:
        sentence += (
            f" {sentences.by_amount(words, Costing.of(made.subject, made.target).unreviewed.bill.per_case, best)}"
        )
    return sentence


def printed_views(made: Calibration, words: Words) -> list[View]:
    if made.result is None:
        return further_views(made, words)
    luckiest = [View(Frame(line)) for line in present(best_threshold_line(made, words))]
    return [answer_view(made, words), *luckiest, *further_views(made, words)]


def own_rule_view(made: Calibration, words: Words) -> View:
    """What Sign off shows."""
    subject, result = made.subject, made.required()
    details = [f"On {subject.title}. Asked for: {sentences.asked(words, made.target)}.", _rule(made, words)]
    details += [
        line for line in under_the_rule(subject, words, result) if line != sentences.set_aside(words, made.target)
    ]
    details += present(sentences.recalibration(words, made.recalibration))
    if subject.sample:
        details.append(sentences.ASSUMPTION if result.promise else NOTHING_PROMISED)
    tables = [*grids.of_rule(words, result.rule, exact=subject.sample is not None), *grids.of_cells(words, made)]
    frame = Frame(sentences.headline(words, result), details)
    return View(frame, warnings=sentences.cautions(words, result), grids=tables)


def loaded_rule_view(saved: SignedRule, words: Words) -> View:
    result, exact = saved.recorded, "mixture" not in saved.data
    when = f" and dated {saved.made[:10]}" if saved.made else ""
    details = [
        f"A rule loaded from a file, made on {saved.origin}{when}.",
        f"Asked for: {sentences.asked(words, saved.target)}.",
        rule_in_words(words, saved.rule, exact=exact),
        sentences.promise(result.promise) if result.promise else NOTHING_PROMISED,
    ]
    if saved.target.reviewer_accuracy < 1:
        details += present(sentences.reviewers(words, result))
    warnings = sentences.closed_sides(words, result) if result.not_met else []
    tables = grids.of_rule(words, saved.rule, exact=exact)
    return View(Frame(sentences.headline(words, result), details), warnings=warnings, grids=tables)
