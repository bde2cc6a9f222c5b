"""A calibration or a check as plain values, for --json and `to_dict`. docs/reference.md lists the keys."""

import indecision_core as ic

from ..present.refusals import explained
from ..present.views.checks import check_views, verdict_line
from ..present.views.signed_rule import best_threshold_line
from ..present.words import Words, plain
from ..study.breakdown import Breakdown
from ..study.calibration import Calibration
from ..study.checking import Check
from ..study.comparison import Comparison
from ..study.forecast import Forecast
from ..study.planning import Plan
from ..study.result import Attempt, Result
from ..study.signed import rates_of
from ..study.verdicts import Claim, Finding
from ..study.watching import Watch
from ..tables import Layout

type Figures = dict[str, object]


def of_calibration(made: Calibration) -> Figures:
    """If no rule meets the target, why not."""
    further: Figures = _comparison(made.comparison) if made.comparison else {}
    if more := made.more_labels:
        further |= {"estimated_gamma": more.estimates, "estimated_gamma_range": more.ranges}
    if refusal := made.refusal:
        why = {"error": explained(refusal), "cause": refusal.cause}
        return {**why, "best": refusal.best, "rows_needed": refusal.rows_needed, **further}
    result, point, layout = made.required(), made.point, made.subject.layout
    figures: Figures = {
        **rates_of(point),
        "rule": point.rule.to_dict(),
        "promise": point.promise and point.promise.to_dict(),
        "not_met": [limit.name for limit in result.not_met],
        "classes": layout.classes,
        "target": made.target.to_dict(),
        **{name: found.value for name, found in made.usual_rates.items()},
        **_in_the_end(result, layout),
    }
    if made.subject.reading:
        figures |= {"score": layout.score, "notices": made.subject.reading.notices} | _counts(layout, point.outcome)
        if made.usual_rates:
            rates, in_window = made.usual_rates.items(), made.subject.source.window
            figures["intervals"] = {name: None if in_window and not own.known else own.interval for name, own in rates}
    if made.within:
        figures["within"] = [_cell(claim, found, made) for claim, found in made.within.items()]
    if isinstance(point, ic.TwoErrorPoint):
        figures["status"] = point.status
    if isinstance(point, ic.CostPoint):
        figures |= _costs(made, point)
    return figures | further | (_groups(made.breakdown) if made.breakdown else {})


def of_plan(plan: Plan) -> Figures:
    """Where a plan stands."""
    return {
        "plan": str(plan.id),
        "stage": "done" if plan.is_complete else plan.stage,
        "labels": plan.labels,
        "to_label": len(plan.to_label),
        "blank": len(plan.left_blank),
        "window": plan.window_share,
    }


def of_forecast(found: Forecast | None) -> Figures:
    if found is None:
        return {"expected": None}
    curves = {"gamma": found.planned.tolist(), "gamma_at_random": found.at_random.tolist()}
    return {"expected": {"labels": found.labels.astype(int).tolist(), **curves, "best_case": found.best_case}}


def of_check(check: Check) -> Figures:
    layout = check.saved.layout
    words = Words.of(layout)
    figures: Figures = {
        "verdict": check.verdict.word,
        "message": plain(verdict_line(check, words)),
        "notices": [line for view in check_views(check, words) for line in view.warnings],
        **_by_name(check.rates),
        **_counts(layout, check.outcome),
        **_in_the_end(check.result, layout),
        "weighted": check.outcome.weighted,
    }
    if check.all_rows:
        figures["all_rows"] = _by_name(check.all_rows)
    if check.within:
        figures["within"] = [_located(claim, found) for claim, found in check.within.items()]
    if check.cost is not None:
        figures["expected_cost"] = check.cost
    if check.watch:
        figures |= _watch(check.watch) | {"expected_gamma": check.saved.observed.get("gamma"), "undated": None}
    if undated := check.undated:
        findings = [_located(claim, found) for claim, found in undated.findings.items()]
        figures["undated"] = {"rows": undated.rows, "findings": findings}
    return figures | (_groups(check.breakdown) if check.breakdown else {})


def _finding(found: Finding) -> Figures:
    counts = {"events": found.events, "trials": found.trials}
    return {"rate": found.value, "interval": list(found.interval), "limit": found.limit and found.limit.value, **counts}


def _by_name(findings: dict[Claim, Finding]) -> Figures:
    return {claim.rate.name: _finding(found) for claim, found in findings.items()}


def _located(claim: Claim, found: Finding) -> Figures:
    return {"cell": claim.cell, "name": claim.rate.name, **_finding(found)}


def _cell(claim: Claim, found: Finding, made: Calibration) -> Figures:
    figures = _located(claim, found) | {"limit": claim.limit and claim.limit.value, "met": claim.met}
    if claim.group is None:
        return figures
    outcome = claim.outcome(made.counts)
    return figures | {"gamma": outcome.rate(ic.GAMMA), "decisions": _decisions(made.subject.layout, outcome)}


def _decisions(layout: Layout, outcome: ic.Outcome) -> dict[str, int]:
    """How many cases got each decision, as `apply` reports them."""
    counts = dict(zip((*layout.classes, layout.undecided), map(round, outcome.decisions.tolist()), strict=True))
    if layout.accepts:
        del counts[layout.classes[0]]
    return counts


def _counts(layout: Layout, outcome: ic.Outcome) -> Figures:
    """The file's plain counts, and its plain rates where the others are weighted."""
    figures: Figures = {"decisions": _decisions(layout, outcome), "unscored": round(outcome.unscored)}
    if outcome.unweighted is not None:
        figures["as_counted"] = {"gamma": outcome.as_counted.gamma, "risk": outcome.as_counted.risk}
    return figures


def _in_the_end(result: Result, layout: Layout) -> Figures:
    if result.risk is None:
        return {}
    figures: Figures = {"system_errors": result.system_errors}
    if len(layout.classes) == 2 and not layout.accepts:
        figures |= {"system_sensitivity": result.system_sensitivity, "system_specificity": result.system_specificity}
    return figures


def _costs(made: Calibration, point: ic.CostPoint) -> Figures:
    figures: Figures = {"cost_on_file": point.bill.per_case}
    if made.recalibration:
        figures["recalibration"] = vars(made.recalibration)
    if best := made.best_threshold:
        figures["best_threshold"] = {
            "rule": best.rule.to_dict(),
            "cost": best.cost,
            "held_out_cost": best.held_out_cost,
            "in_words": best_threshold_line(made, Words.of(made.subject.layout)),
        }
    return figures


def _comparison(comparison: Comparison) -> Figures:
    def summary(own: Attempt) -> Figures | None:
        if own.result is None:
            return None
        not_met = [limit.name for limit in own.result.not_met]
        return {**rates_of(own.point), **_counts(own.subject.layout, own.point.outcome), "not_met": not_met}

    attempts = comparison.attempts
    return {
        "models": {name: own.result and own.result.gamma for name, own in attempts.items()},
        "comparison": {name: summary(own) for name, own in attempts.items()},
    }


def _groups(breakdown: Breakdown) -> Figures:
    rates = {group.name: {name: _finding(found) for name, found in group.rates.items()} for group in breakdown.groups}
    return {"groups": rates}


def _watch(watch: Watch) -> Figures:
    overall = {claim.rate.name: series for claim, series in watch.series.items() if not claim.cell}
    return {
        "alarm": watch.alarm,
        "alarms": [
            {"cell": claim.cell, "name": claim.rate.name, "period": watch.starts[period]}
            for claim, period in watch.alarms.items()
        ],
        "watched": list(dict.fromkeys(claim.rate.name for claim in watch.watched)),
        "early_warning": watch.starts[watch.drift.period] if watch.drift else None,
        "periods": [
            {"start": start} | {name: _finding(series[period]) for name, series in overall.items()}
            for period, start in enumerate(watch.starts)
        ],
    }
