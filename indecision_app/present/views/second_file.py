"""A rule checked on all the rows of a file that played no part in choosing it."""

import indecision_core as ic

from ...study.checking import Check
from ...study.verdicts import Claim, Finding, Verdict
from .. import grids
from ..grids import Grid, claim_name, events_of_trials, with_interval
from ..sentences import cautions, outcomes, targets
from ..words import Words, capital, exact_percent, number, percent, stressed, without_blanks
from .view import Frame, View

MOST_FAILURES = 5
VERDICTS = {
    Verdict.CONFIRMED: "The rule holds on this file",
    Verdict.CONSISTENT: "This file neither confirms nor contradicts the rule",
    Verdict.CONTRADICTED: "The rule fails on this file",
    Verdict.DESCRIBED: "Here is what the rule does on this file",
}
MEANINGS = {
    Verdict.CONFIRMED: "the whole interval is within the limit",
    Verdict.CONSISTENT: "the limit lies inside the interval, so more rows would be needed to tell",
    Verdict.CONTRADICTED: "the whole interval is beyond the limit",
}
OWN_FILE = "This is the file that the rule was made on, so it is no independent check."


def against_limit(name: str, found: Finding) -> str:
    assert found.limit is not None
    meaning = MEANINGS[found.verdict]
    if found.value is None and found.verdict is Verdict.CONSISTENT:
        meaning = "the cases that would settle it have no labels" if found.trials else "no labelled case bears on it"
    return f"{name}: {with_interval(found)} against a limit of {exact_percent(found.limit.value)}; {meaning}."


def second_file_view(check: Check, words: Words) -> View:
    """Describe all the rows together. If the rule is watched over time, the verdict is left to that view."""
    headline, details = "Here are all the periods together.", _conditions(check, words)
    if check.watch is None:
        headline, details = f"{stressed(VERDICTS[check.verdict])}.", [*_limits(check, words), *details]
    warnings = [OWN_FILE] if check.on_own_rows else []
    tables = [_rates(check, words), *grids.confusions(words, check.outcome, counted=True)]
    tables += [_cells(check, words)] if check.within else []
    warnings += _past_on_all_rows(check, words)
    view = View(Frame(headline, details), warnings=warnings, grids=tables)
    view.add_notices(check.reading)
    return view


def _limits(check: Check, words: Words) -> list[str]:
    """Judge each overall limit, then the few classes or groups that fail, or else the first that is in doubt."""

    def cells(verdict: Verdict) -> list[Claim]:
        return [claim for claim, found in check.within.items() if found.verdict is verdict]

    shown = [claim for claim in check.rates if claim.limit]
    shown += cells(Verdict.CONTRADICTED)[:MOST_FAILURES] or cells(Verdict.CONSISTENT)[:1]
    found, rates = check.rates | check.within, check.saved.target.rates
    return [against_limit(claim_name(words, claim, rates), found[claim]) for claim in shown]


def _conditions(check: Check, words: Words) -> list[str]:
    """Say what else bears on the figures: the share reviewed, any weights, the reviewers and the cost."""
    saved, target, lines = check.saved, check.saved.target, []
    reviewed, asked = next(iter(check.rates.values())), target.max_gamma if target.gamma is None else target.gamma
    if asked is not None and not reviewed.limit:
        lines.append(
            f"{capital(words.undecided)}: {with_interval(reviewed)}. The {exact_percent(asked)} asked for was met on "
            "the first file, and is not promised for others."
        )
    lines += without_blanks(
        outcomes.unscored(words, check.outcome.gamma, check.sample), cautions.uneven_labels(check.outcome)
    )
    if check.sample.prevalence:
        lines.append(targets.weighted_to(words, check.sample.prevalence))
    if check.all_rows:
        lines.append("Some units have several rows, so the limits are tested on one row of each unit, drawn at random.")
    lines += without_blanks(outcomes.end_to_end(words, check.result))
    if check.cost is not None:
        here, there = (number((cost or 0) * words.volume) for cost in (check.cost, saved.observed.get("expected_cost")))
        lines.append(f"{capital(words.of_volume)} cost {here} here, against {there} when the rule was made.")
    return lines


def _past_on_all_rows(check: Check, words: Words) -> list[str]:
    """Warn of a limit that fails on all the rows, although not on one row of each unit, which is what is promised."""
    return [
        f"{claim_name(words, claim, check.saved.target.rates)} is {with_interval(found)} on all rows, which is past "
        f"the limit of {exact_percent(found.limit.value)}. Units with many rows fare worse than the rest."
        for claim, found in check.all_rows.items()
        if found.limit and found.verdict is Verdict.CONTRADICTED and check.rates[claim].verdict < found.verdict
    ]


def _rates(check: Check, words: Words) -> Grid:
    observed, outcome, rows = check.saved.observed, check.outcome, []
    for claim, found in check.rates.items():
        labelled = " labelled" if claim.rate is not ic.GAMMA and check.sample.unlabelled else ""
        count, name = events_of_trials(found) + labelled, claim.rate.name
        all_rows = [with_interval(check.all_rows[claim])] if check.all_rows else []
        before = percent(observed[name]) if name in observed else ""
        rows.append(
            [claim_name(words, claim, check.saved.target.rates), count, with_interval(found), *all_rows, before]
        )
    interval = "exact 95% interval" if outcome.unweighted is None else "weighted, with a 95% interval"
    here = [f"One row a unit ({interval})", "All rows"] if check.all_rows else [f"Here ({interval})"]
    return Grid(f"On {check.reading.table.name}", ["Rate", "Count", *here, "When the rule was made"], rows)


def _cells(check: Check, words: Words) -> Grid:
    """Tabulate each limit within each class or group. Over time only the alarms judge, so no verdict is shown."""
    shown = 4 if check.watch is None else 3
    rows = [
        [
            claim_name(words, claim, check.saved.target.rates),
            events_of_trials(found),
            with_interval(found),
            found.verdict.word,
        ][:shown]
        for claim, found in check.within.items()
    ]
    return Grid(grids.EACH_LIMIT, ["Rate", "Count", "Here", "The limit is"][:shown], rows, grids.WIDENED)
