"""What Sign off and the report open with: the verdict, where the cases go, and each promise against its limit."""

from collections.abc import Iterator, Sequence

import indecision_core as ic

from ...study.calibration import Calibration
from ...study.checking import Check
from ...study.flow import branches
from ...study.signed import SignedRule
from ...study.verdicts import Claim, Finding, Verdict, overall_claims
from .. import grids
from ..figures.chart import Chart
from ..figures.flow import flow_chart
from ..figures.promises import promise_chart
from ..rule_words import rule_in_words
from ..sentences import cautions, targets
from ..words import Words, exact_percent, plain, stressed
from .checks import leading_verdict
from .signed_rule import own_rule_in_words
from .view import Frame, View

type Rows = Iterator[tuple[ic.Limit, str, Finding]]  # each finding, with its limit and where it was made


def opening_verdict(saved: SignedRule, checks: Sequence[Check], words: Words) -> tuple[Verdict, str]:
    """The worst finding of the checks or, with none, how far the rule can be trusted as it stands."""
    if found := leading_verdict(checks, words):
        return found
    return Verdict.DESCRIBED, _unchecked(saved, has_other_files=bool(checks))


def _unchecked(saved: SignedRule, *, has_other_files: bool) -> str:
    if "mixture" in saved.data:
        return f"{stressed('This rule is exact for its mixture')}, and has not met real cases."
    if promise := saved.kept_promise:
        promised = stressed(f"Promised at {exact_percent(promise.confidence)} confidence")
        return f"{promised}, but not yet checked on a second file."
    if has_other_files:
        return f"{stressed('Nothing is promised')}, so the other files only describe the rule."
    return f"{stressed('Nothing is promised')}, and the rule is not yet checked on a second file."


def handover_view(saved: SignedRule, made: Calibration | None, checks: Sequence[Check], words: Words) -> View:
    """`made` is None for a rule that was loaded, of which only the recorded figures are known."""
    result = made.required() if made else saved.recorded
    charts = [flow_chart(words, branches(result)), *promise_charts(saved, made, checks, words)]
    if made:
        rule, warnings = own_rule_in_words(made, words), cautions.of_result(words, result)
    else:
        rule = rule_in_words(words, saved.rule, exact=saved.shows_every_digit)
        warnings = cautions.classes_never_decided(words, result) if result.not_met else []
    view = View(Frame("", [rule]), charts, leading=len(charts), warnings=warnings)
    view.grids = grids.of_rule(words, saved.rule, exact=saved.shows_every_digit)
    view.chips = targets.settings_in_force(words, saved.target, on_data="mixture" not in saved.data)
    return view


def promise_charts(saved: SignedRule, made: Calibration | None, checks: Sequence[Check], words: Words) -> list[Chart]:
    rows = list(_own_rows(saved, made))
    for check in checks:
        rows += _rows(plain(check.reading.table.name), check.rates, check.within)
    names, charts = targets.rate_names(words, saved.target.rates), []
    for limit in dict.fromkeys(limit for limit, _, _ in rows):
        own = [(name, found) for its_limit, name, found in rows if its_limit == limit]
        charts.append(promise_chart(names[limit.stated.name], limit, own))
    return charts


def _own_rows(saved: SignedRule, made: Calibration | None) -> Rows:
    if made and made.subject.sample:
        yield from _rows("its own file", made.limited, made.within)
        return
    for claim in overall_claims(saved.rule, saved.target, saved.layout, labelled=True):
        if claim.limit and (value := saved.observed.get(claim.rate.name)) is not None:
            name = "the mixture" if "mixture" in saved.data else "its own file"
            yield claim.limit, name, Finding(0, 0, value, (value, value))


def _rows(file: str, overall: dict[Claim, Finding], within: dict[Claim, Finding]) -> Rows:
    """Each overall rate that has a limit. A limit within classes or groups also shows the one that fares worst."""
    for claim, found in overall.items():
        if limit := claim.limit:
            yield limit, file, found
            cells = [cell for cell, own in within.items() if own.limit == limit and own.value is not None]
            if cells:
                worst = max(cells, key=lambda cell: _badness(within[cell]))
                yield limit, f"worst: {plain(', '.join(worst.cell))}", within[worst]


def _badness(found: Finding) -> tuple[bool, float]:
    assert found.limit is not None and found.value is not None
    return found.verdict is Verdict.CONTRADICTED, -found.value if found.limit.at_least else found.value
