"""Choices as the flags that make them, and the command that makes a rule again."""

import shlex
from collections.abc import Mapping

from ..study.calibration import Request
from ..study.plan_id import PlanId
from ..study.subject import has_probabilities
from ..tables import Choices
from ..tables.formats.frames import FRAME
from . import RuleFile


def as_flags(choices: Mapping[str, object]) -> list[str]:
    """Write each choice as a flag. A tuple repeats its flag, and None or False gives none.

    >>> as_flags({"read_as": ("a=b", "c=b"), "label": "", "scale": None})
    ['--read-as=a=b', '--read-as=c=b', '--label=']
    """
    flags = []
    for name, value in choices.items():
        if value is None or value is False:
            continue
        flag = f"--{name.replace('_', '-')}"
        items = value if isinstance(value, tuple) else (value,)
        flags += [flag if item is True else f"{flag}={item}" for item in items]
    return flags


def command(saved: RuleFile, request: Request | None = None) -> str:
    """Write the command that makes this rule again or, if it was made on a data frame, the Python call."""
    name, target = str(saved.data["name"]), _target_keywords(saved)
    if saved.plan:
        return _from_plan(saved, saved.plan)
    keywords = _reading_keywords(saved) | target | _further_keywords(saved, request)
    if name == FRAME:
        given = [f"{key}={value!r}" for key, value in keywords.items() if value is not None and value is not False]
        return f"indecision.calibrate(frame, {', '.join(given)})"
    flags = as_flags(keywords | {key: _flag_value(value) for key, value in target.items()})
    return shlex.join(["indecision", "calibrate", _as_path(name), *flags])


def _as_path(name: str) -> str:
    looks_like_a_flag = name.startswith("-") and name != "-"
    return f"./{name}" if looks_like_a_flag else name


def _from_plan(saved: RuleFile, plan: PlanId) -> str:
    """A sheet records its plan, so the pool and the last sheet are all that is needed."""
    name = str(saved.data["name"])
    if plan.target != saved.target:
        return f"Upload {name} and its filled sheet on Your data, and then set the target above."
    if name == FRAME:
        return 'indecision.plan(frame, sheets=["filled.csv"]).fit()'
    opening = as_flags({key: saved.data.get(key) for key in ("sheet", "encoding")})
    return shlex.join(["indecision", "plan", _as_path(name), "filled.csv", *opening])


def _reading_keywords(saved: RuleFile) -> dict[str, object]:
    """Say how the file was read. The target names the column of groups."""
    opening = {key: saved.data.get(key) for key in ("sheet", "encoding")}
    return {**opening, **vars(Choices.of(saved.layout)), "group": None}


def _target_keywords(saved: RuleFile) -> dict[str, object]:
    target = saved.target
    keywords: dict[str, object] = {key: value for key, value in target.arguments.items() if key != "best_of"}
    if target.objective == "cost" and has_probabilities(saved.layout):
        keywords["recalibrate"] = target.recalibrate or "none"
    if saved.layout.accepts:  # the band follows from the columns
        keywords["band"] = None
    keywords["no_guarantee"] = "confidence" in keywords and not target.confidence
    return keywords


def _further_keywords(saved: RuleFile, request: Request | None) -> dict[str, object]:
    """Say what else was asked for on the rule's own file, and which scores the rule was picked from."""
    keywords: dict[str, object] = {}
    if request:
        rivals = tuple(entry for rival in request.compare for entry in rival.entries)
        keywords |= {"compare": rivals or None, "by": request.by, "more_labels": request.more_labels}
    if picked_from := saved.data.get("picked_from"):
        keywords |= {key: tuple(own) if isinstance(own, list) else own for key, own in picked_from.items()}
        keywords["pick_best"] = True
    return keywords


def _flag_value(value: object) -> object:
    """Write a list as "1,2" and a matrix as "0,1;4,0"."""
    if not isinstance(value, tuple):
        return value
    return (";" if isinstance(value[0], tuple) else ",").join(str(_flag_value(item)) for item in value)
