"""A request from the keywords that state it. A flag and a keyword of the same name go through the same checks."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from indecision_core.solvers.costs import checked_costs

from ..tables import InputError
from .calibration import Request
from .rivals import Rival
from .subject import Subject, has_probabilities
from .target import AUTO, FIELDS, OPTIONAL, USUAL, Target, as_matrix, preset_costs

LEADING = {
    "costs": "cost",
    **dict.fromkeys(USUAL, "limits"),
    "alpha": "neyman_pearson",
    "beta": "neyman_pearson",
    "delta": "error",
    "gamma": "abstention",
}
KEYWORDS = (
    *sorted({name for names in (*FIELDS.values(), *OPTIONAL.values()) for name in names} - {"best_of"}),
    "shares",
    "no_guarantee",
)
RECALIBRATIONS = ("none", "isotonic", "logistic")
PRESET_COSTS = ("accuracy", "balanced")
Spell = Callable[[str], str]  # how the user writes a keyword


def objective_of(stated: Mapping[str, Any], spell: Spell) -> str:
    """Checked before the file is read, which may take a while."""
    given = _given(stated)
    lead = next((name for name in LEADING if name in given), None)
    if lead is None:
        delta, gamma, alpha, beta, costs = map(spell, ("delta", "gamma", "alpha", "beta", "costs"))
        raise InputError(
            f"Give a target: {delta}, {gamma}, {', '.join(map(spell, USUAL))}, {alpha}, {beta} or {costs}."
        )
    objective, preset = LEADING[lead], given["costs"] if isinstance(given.get("costs"), str) else None
    if "amount" in given and preset:
        why = f"so it needs a matrix in money too, not {spell('costs')} {preset}"
        raise InputError(f"{spell('amount')} prices a miss in money, {why}.")
    if "shares" in given and preset != "balanced":
        raise InputError(f"{spell('shares')} goes with {spell('costs')} balanced.")
    for name in sorted(given.keys() - {*FIELDS[objective], *OPTIONAL[objective], "shares", "no_guarantee"}):
        instead = f" To cap the reviews, give {spell('max_gamma')}." * (name == "gamma")
        raise InputError(f"{spell(name)} does not go with {spell(lead)}.{instead}")
    if "no_guarantee" in given and "confidence" in given:
        raise InputError(f"{spell('confidence')} does not go with {spell('no_guarantee')}.")
    if given.get("rates") == "paper" and "no_guarantee" not in given:
        raise InputError(f"{spell('rates')} paper carries no guarantee on data; add {spell('no_guarantee')}.")
    if objective == "cost" and "max_gamma" in given and "abstain_cost" not in given:
        raise InputError(f"{spell('max_gamma')} caps review, which needs a price: add {spell('abstain_cost')}.")
    promised = "confidence" in FIELDS[objective] and "no_guarantee" not in given
    if "max_weight" in given and not promised:
        raise InputError(f"{spell('max_weight')} is a condition of a promise, and this target makes none.")
    if stated.get("more_labels") and (objective != "error" or not promised):
        raise InputError(f"{spell('more_labels')} is about the promise of {spell('delta')}, and needs that.")
    if stated.get("pick_best") and not stated.get("compare"):
        raise InputError(f"{spell('pick_best')} chooses among scores: name the others with {spell('compare')}.")
    return objective


def request_of(stated: Mapping[str, Any], subject: Subject, spell: Spell) -> Request:
    target, rivals = _target_of(stated, subject, spell), stated.get("compare")
    compare = tuple(Rival.all_of(rivals, subject)) if rivals else ()
    return Request(target, compare, bool(stated.get("pick_best")), stated.get("by"), bool(stated.get("more_labels")))


def _target_of(stated: Mapping[str, Any], subject: Subject, spell: Spell) -> Target:
    objective, given, layout = objective_of(stated, spell), _given(stated), subject.layout
    shares, promised = tuple(given.pop("shares", ())), not given.pop("no_guarantee", False)
    if "confidence" in FIELDS[objective] and promised and subject.sample:
        given.setdefault("confidence", 0.95)
    if layout.accepts and (objective not in ("error", "abstention") or "band" in given):
        raise InputError(
            f"The score is a confidence in an answer, which is accepted or escalated: give {spell('delta')} or "
            f'{spell("gamma")}. To read "{layout.label}" as two classes instead, give {spell("correct")} as "".'
        )
    if layout.accepts:
        given["band"] = "accept"
    if "reviewer_accuracy" in given and not subject.labelled:
        raise InputError(f"{spell('reviewer_accuracy')} adds to the model's mistakes, which need labels to be counted.")
    if objective == "cost":
        costs, size = given["costs"], subject.n_classes
        subject = subject.within(None, given.get("prevalence"), given.get("max_weight"))
        if isinstance(costs, str) and costs not in PRESET_COSTS:
            raise InputError(f"{spell('costs')} must be a matrix, or one of {', '.join(PRESET_COSTS)}.")
        is_preset = isinstance(costs, str)
        given["costs"] = (
            preset_costs(subject, costs, shares)
            if is_preset
            else as_matrix(checked_costs("costs", costs, (size, size)))
        )
        given["amount"], given["recalibrate"] = layout.amount, _recalibration(given.get("recalibrate"), subject, spell)
        if "abstain_cost" in given:
            prices = checked_costs("abstain_cost", given["abstain_cost"], (), (size,))
            given["abstain_cost"] = tuple(prices.tolist()) if prices.ndim else float(prices)
    return Target(
        objective, **{name: value.item() if isinstance(value, np.generic) else value for name, value in given.items()}
    )


def _recalibration(stated: str | None, subject: Subject, spell: Spell) -> str | None:
    if stated not in (None, *RECALIBRATIONS):
        raise InputError(f"{spell('recalibrate')} must be one of {', '.join(RECALIBRATIONS)}, got {stated!r}.")
    if stated == "none" and not has_probabilities(subject.layout):
        raise InputError(
            f"Costs need probabilities, and these scores are not, so {spell('recalibrate')} cannot be none."
        )
    return {None: AUTO, "none": None}.get(stated, stated)


def _given(stated: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name in KEYWORDS if (value := stated.get(name)) is not None and value is not False}
