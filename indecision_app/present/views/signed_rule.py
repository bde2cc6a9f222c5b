"""A rule in words and tables, with no chart: one just made, or one loaded from a file."""

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.costing import Costing
from ...study.signed import SignedRule
from .. import grids
from ..rule_words import rule_in_words
from ..sentences import cautions, costs, outcomes, targets
from ..words import Words, without_blanks
from .common import beyond_the_counts, rule_on_picture, what_is_promised
from .groups import group_view
from .models import models_view, more_labels_view
from .view import Frame, View

NOTHING_PROMISED = "Nothing is promised about new data."


def answer_view(made: Calibration, words: Words) -> View:
    """Make the view that the command and a notebook show."""
    subject, result, point = made.subject, made.required(), made.point
    lines = [own_rule_in_words(made, words)]
    if subject.sample:
        lines += without_blanks(outcomes.as_counted(words, point.outcome), outcomes.repeated_units(subject.sample))
    lines += [*beyond_the_counts(subject, words, result), *what_is_promised(subject, result)]
    lines += without_blanks(targets.options_in_force(words, made.target))
    tables = grids.of_result(words, made)
    if made.target.objective == "neyman_pearson":
        tables.append(grids.both_meanings(words, point.outcome))
    if isinstance(point, ic.CostPoint):
        if subject.sample:
            lines.append(costs.why_recalibrated(words, made.recalibration) or targets.how_scores_are_used(made.target))
        lines += without_blanks(costs.held_out_cost(words, point))
        tables.append(grids.arithmetic(words, point.bill, made.target))
    return View(
        Frame(outcomes.headline(words, result), lines), warnings=cautions.of_result(words, result), grids=tables
    )


def own_rule_in_words(made: Calibration, words: Words) -> str:
    subject, rule = made.subject, made.point.rule
    if subject.sample:
        return rule_in_words(words, rule, subject.sample)
    return rule_on_picture(subject, words, rule, subject.source)[0]


def further_views(made: Calibration, words: Words) -> list[View]:
    """Show what else was asked for. Other models and more labels need no rule, and help most when there is none."""
    views = [models_view(made.comparison, words)] if made.comparison else []
    views += [more_labels_view(made.more_labels, words)] if made.more_labels else []
    return [*views, group_view(made.breakdown, words)] if made.breakdown else views


def best_threshold_line(made: Calibration, words: Words) -> str | None:
    best, sample = made.best_threshold, made.subject.sample
    if not (best and sample):
        return None
    sentence = costs.best_threshold(words, best, sample)
    if made.target.amount:
        unreviewed = Costing.of(made.subject, made.target).unreviewed
        sentence += f" {costs.saving_by_amount(words, unreviewed.bill.per_case, best)}"
    return sentence


def printed_views(made: Calibration, words: Words) -> list[View]:
    if made.result is None:
        return further_views(made, words)
    threshold = [View(Frame(line)) for line in without_blanks(best_threshold_line(made, words))]
    return [answer_view(made, words), *threshold, *further_views(made, words)]


def own_rule_view(made: Calibration, words: Words) -> View:
    """Make the view that the Sign off page shows."""
    subject, result = made.subject, made.required()
    details = [f"This rule is made on {subject.title}. {targets.asked_for(words, made.target)}"]
    details += [*beyond_the_counts(subject, words, result), *what_is_promised(subject, result)]
    details += without_blanks(
        outcomes.perfect_reviewers(result),
        costs.why_recalibrated(words, made.recalibration),
    )
    if subject.sample:
        details.append(targets.promise_explained(result.promise) if result.promise else NOTHING_PROMISED)
    tables = grids.of_cells(words, made)
    return View(Frame(outcomes.headline(words, result), details), grids=[*tables, *grids.of_costs(words, made.target)])


def loaded_rule_view(saved: SignedRule, words: Words) -> View:
    result, exact = saved.recorded, saved.shows_every_digit
    when = f" and dated {saved.made[:10]}" if saved.made else ""
    details = [
        f"A rule loaded from a file, made on {saved.origin}{when}.",
        targets.asked_for(words, saved.target),
        rule_in_words(words, saved.rule, exact=exact),
        targets.promise(result.promise) if result.promise else NOTHING_PROMISED,
    ]
    details += without_blanks(outcomes.end_to_end(words, result))
    warnings = cautions.classes_never_decided(words, result) if result.not_met else []
    tables = [*grids.of_rule(words, saved.rule, exact=exact), *grids.of_costs(words, saved.target)]
    return View(Frame(outcomes.headline(words, result), details), warnings=warnings, grids=tables)
