"""Making a rule, and loading one."""

from pathlib import Path
from typing import Any, Unpack

import indecision_core as ic
from indecision_app.exports import RuleFile
from indecision_app.exports.saving import Destinations
from indecision_app.present.refusals import with_advice
from indecision_app.study import calibration
from indecision_app.study.asking import KEYWORDS, objective_of, request_of
from indecision_app.study.subject import Subject
from indecision_app.tables import InputError, read_scores

from .fit import Fit
from .inputs import Given, asking
from .keywords import CalibrateKeywords, Column, Place, known
from .refusals import brief_refusals

ON_MIXTURES = {*KEYWORDS, "out", "report", "force"} - {"each_group", "amount", "prevalence", "max_weight"}


@brief_refusals
def calibrate(data: Any = None, label: Column | None = None, **keywords: Unpack[CalibrateKeywords]) -> Fit:
    """Find the rule that decides most cases while a target holds.

    Parameters
    ----------
    data : data frame, Arrow table, dict of columns, array of scores, path or Mixture
        Cases that the model was not trained on. Columns are guessed as a file's are.
    label : str or array, optional
        The true classes: a column's name, or the column itself. Every keyword for a column takes either.
    **keywords
        Each is the flag of the same name. The target is `delta`; or `gamma`; or any of `ppv`, `npv`, `sensitivity`,
        `specificity`, `alpha` and `beta`; or `costs`. `confidence` is 0.95, and None promises nothing.

    Returns
    -------
    Fit

    Raises
    ------
    Unreachable
        If no rule meets the target.
    ValueError
        For bad input, or a question about the data, which names the keyword that answers it.

    Examples
    --------
    >>> calibrate([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1], delta=0.1, confidence=None).gamma
    0.5
    """
    stated = known(keywords, CalibrateKeywords) | {"label": label}
    if stated.get("confidence", True) is None:
        stated["no_guarantee"] = True
    if isinstance(data, ic.Mixture):
        for name in (
            name
            for name, value in stated.items()
            if value is not None and value is not False and name not in ON_MIXTURES
        ):
            raise InputError(f"{name} is for data, and this is a mixture.")
        return fitted(Subject.of_mixture(data), stated | {"no_guarantee": True, "confidence": None})
    given = Given.of(data, stated)
    objective_of(given.keywords, str)
    _destinations(given.keywords, given.source).check()
    with asking():
        reading = read_scores(given.table(), given.choices)
        return fitted(Subject.of(reading, given.source, given.opening["encoding"]), given.keywords)


def fitted(subject: Subject, stated: dict[str, Any]) -> Fit:
    made = calibration.calibrate(subject, request_of(stated, subject, str))
    if made.refusal:
        raise with_advice(made.refusal)
    fit = Fit(made)
    _destinations(stated, subject.file).write_calibration(made)
    return fit


def _destinations(stated: dict[str, Any], source: object) -> Destinations:
    rule, report = (Path(stated[name]) if stated.get(name) else None for name in ("out", "report"))
    return Destinations(rule, report, [source] if isinstance(source, Path) else [], bool(stated.get("force")))


@brief_refusals
def load(path: Place) -> Fit:
    """Open a rule file, from `Fit.save`, the command line or the app.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    Fit
        It has the rule and none of the data, so it does all but plot.

    Examples
    --------
    >>> load("rule.json").decide(new_cases)  # doctest: +SKIP
    """
    return Fit(RuleFile.load(Path(path)))
