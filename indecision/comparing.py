"""The alternatives to one rule: a table of what each value of the limits would take."""

from typing import Unpack

import pandas as pd
from numpy.typing import ArrayLike

import indecision_core as ic
from indecision_app.study.request import Stated
from indecision_app.study.subject import Subject
from indecision_app.study.tradeoffs import TradeOffs, Values, varied

from .aligning import in_class_order
from .calibrating import for_mixture, promising, subject_of
from .inputs import Given, questions_name_keywords
from .keywords import Column, Data, TargetKeywords, known
from .refusals import brief_refusals


@brief_refusals
def tradeoffs(
    data: Data | None = None, label: Column | None = None, **keywords: Unpack[TargetKeywords[ArrayLike]]
) -> pd.DataFrame:
    """Tabulate what `calibrate` gives for many values of the limits. `plot` draws the table.

    Each row's promise is for that row alone. If you choose a row because it looks lucky, check the rule on new data.

    Parameters
    ----------
    data, label, **keywords
        As for `calibrate`, except that any limit may be a list: `delta`, `gamma`, `ppv`, `npv`, `sensitivity`,
        `specificity`, `alpha`, `beta` or `max_gamma`.

    Returns
    -------
    pandas.DataFrame
        A row for each combination. It has the limits (`ppv_limit` and so on), `reachable`, `gamma`, `risk`, the usual
        rates and the thresholds. Where only one class's limits are met, `reachable` is False, and the figures are
        those of the rule that decides that class alone. Where there is no rule, they are NaN.

    Examples
    --------
    >>> tradeoffs([0.1, 0.4, 0.6, 0.9], [0, 1, 0, 1], delta=[0.1, 0.5], confidence=None).gamma.tolist()
    [0.5, 0.0]
    """
    first, values = varied(known(keywords, TargetKeywords) | {"label": label})
    if isinstance(data, ic.Mixture):
        return _table(Subject.of_mixture(data), Stated.of(for_mixture(first)), values)
    given = Given.of(data, promising(first))
    stated = Stated.of(given.keywords)
    with questions_name_keywords():
        return _table(subject_of(given), stated, values)


def _table(subject: Subject, stated: Stated, values: Values) -> pd.DataFrame:
    request = in_class_order(stated, subject.layout.classes).request(subject)
    return pd.DataFrame(TradeOffs.of(subject, request, values).columns())
