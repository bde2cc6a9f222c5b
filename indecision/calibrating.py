"""Making a rule, and loading one."""

from pathlib import Path
from typing import Unpack, cast

import indecision_core as ic
from indecision_app.exports import RuleFile
from indecision_app.exports.saving import Destinations
from indecision_app.present.refusals import with_advice
from indecision_app.present.words import Audience
from indecision_app.study import calibration
from indecision_app.study.request import KEYWORDS, Stated
from indecision_app.study.subject import Subject
from indecision_app.tables import InputError, read_scores

from .aligning import in_class_order
from .fit import Fit
from .inputs import Given, questions_name_keywords
from .keywords import CalibrateKeywords, Column, Data, Keywords, Place, WordKeywords, known
from .refusals import brief_refusals

ANYONE, NOWHERE = Audience(), Destinations()
DATA_ONLY = {"each_group", "amount", "prevalence", "max_weight"}
ON_MIXTURES = {*KEYWORDS, "out", "report", "force", *WordKeywords.__annotations__} - DATA_ONLY


@brief_refusals
def calibrate(data: Data | None = None, label: Column | None = None, **keywords: Unpack[CalibrateKeywords]) -> Fit:
    """Find the rule that decides the most cases while a target holds, and sends the rest to review.

    A limit on errors comes with a promise: if you repeated this with fresh labelled data, at most 1 time in 20 would
    you get a rule that truly misses your target.

    Give one target: `delta`; or `gamma`; or any of `ppv`, `npv`, `sensitivity`, `specificity`, `alpha` and `beta`; or
    `costs`. Rates are fractions. A keyword that cannot apply to the target is refused.

    A column is given by its name, or as the column itself. A Series is matched by index, and an array or a list by
    position. The name "" says that there is no such column.

    Parameters
    ----------
    data : data frame, Arrow table, dict of columns, array of scores, path or Mixture
        Cases that the model was not trained on. What the columns mean is guessed, unless you say.
    label : column, optional
        The true classes.
    delta : float
        The highest error rate among decided cases: the selective risk, or 1 − accuracy.
    gamma : float
        The share of cases to send to review, which is 1 − coverage. It may go with one of `alpha` and `beta`.
    ppv, npv : float
        The lowest share that is right among the cases decided positive (the precision), or decided negative.
    sensitivity, specificity : float
        The lowest share of positives that are caught or reviewed (the recall), or of negatives that are cleared or
        reviewed. With these and with `ppv` and `npv`, a class is decided only if some limit covers that decision.
    alpha, beta : float
        The highest share of negatives that are decided positive (false alarms), or of positives that are decided
        negative (misses). One of them alone gives the classical test, which decides every case.
    costs : matrix, "accuracy" or "balanced"
        Minimise the expected cost, given as `costs[true][decided]` with the negative class first. There is no promise.

    Other Parameters
    ----------------
    confidence : float or None, default 0.95
        The confidence of the promise. None gives the rule that just meets the target on this data, with no promise.
    no_guarantee : bool
        The same as `confidence=None`.
    max_gamma : float
        A cap on the share sent to review, beside another target. With a limit on errors, it is promised too.
    each_class : bool
        Hold the limit within each decided class.
    each_group : column
        Hold the limits within each value of this column. Each group gets its own thresholds.
    band : {"symmetric", "free"}
        For `delta` or `gamma` with two classes: whether the thresholds mirror each other about 0.5, as they do by
        default for probabilities, or are placed separately.
    rates : {"per_class", "paper"}
        Whether `alpha` and `beta` are out of each true class (the default), or out of all decided cases. "paper"
        needs `confidence=None`.
    prevalence : float
        The share of positives in the population, if it differs from that in the data.
    weight : column
        Sampling weights: how many of the population's cases each row stands for. It cannot go with `prevalence`.
    max_weight : float
        The largest sampling weight in the population, if the data may have missed it.
    unit : column
        The patient or customer, where one has several rows. The promise is then for one row of a new unit.
    reviewer_accuracy : float, default 1
        The share of reviews that come out right. It enters the costs, and the figures for the whole system.
    abstain_cost : float, or one for each class
        With `costs`, the price of a review. Without it, every case that has a score is decided.
    amount : column
        With a matrix of `costs`, each row's own cost of a miss.
    shares : sequence of float
        With `costs="balanced"`, the classes' shares, if they are not those of the data.
    other_cost : float
        With `costs`, the cost of deciding a case whose truth is none of the classes.
    recalibrate : {"none", "isotonic", "logistic"}
        With `costs`, how scores are turned into probabilities. By default, probabilities of two classes are
        recalibrated only if that is clearly cheaper on held-out rows. "none" takes them as they are.
    compare : str or list of str
        Other models' score columns, which are set the same target. "margin:logit" or "hemoglobin:lower" says how one
        is read.
    pick_best : bool
        Return the rule of the best score among those compared, with a promise that allows for the choice.
    by : column
        Also report the rates for each value of this column. The rule does not change.
    more_labels : bool
        With `delta`, also estimate how many reviews more labelled rows would save.
    score : column, or a list of names with one for each class
        The model's score.
    positive : a class
        The positive class. Of three or more classes, it is the one to set against the rest.
    scale : {"probability", "percent", "logit", "log", "measurement"}
        What kind of number the score is. "log" is a log-probability.
    direction : {"higher", "lower"}
        Which values of the score point to the positive class.
    predicted : column
        The predicted class, when the score is the confidence in it.
    correct : column
        Whether an answer was right, when the score is the confidence in it. Answers are then accepted or escalated.
    answers : bool
        The same for answers that nobody has marked yet.
    count : column
        How many identical cases each row stands for.
    ignore : value or list
        Truths that mean "not labelled", such as "pending".
    other : value or list
        Truths that are none of the classes. Deciding such a case is always a mistake.
    read_as : dict
        Other spellings of the classes, such as `{"fraudulent": "fraud"}`.
    decimal : {"point", "comma"}
        The decimal mark of numbers that are written as text.
    sheet, encoding : str
        For a path: the workbook's sheet, or the text's encoding.
    cases, undecided : str
        Your own words for the sentences, charts and report, such as "patients" and "seen by a doctor".
    names : list of str
        What to call the classes there, with the negative one first. `decide` still gives the data's own names.
    volume : int, default 1000
        Counts are given out of this many cases.
    title : str
        The report's title.
    out, report : path
        Where to write the rule file, and the HTML report.
    force : bool
        Let `out` or `report` replace a file that is not an earlier rule file or report.

    Returns
    -------
    Fit
        If only one class's limits can be met, the rule never decides the other, and `not_met` names its limits.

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
    given = known(keywords, CalibrateKeywords) | {"label": label}
    if isinstance(data, ic.Mixture):
        return on_mixture(Subject.of_mixture(data), given)
    table = Given.of(data, promising(given))
    stated, destinations = Stated.of(table.keywords), _destinations(keywords, table.source)
    audience = Audience.stated(keywords)
    destinations.check()
    with questions_name_keywords():
        return fitted(subject_of(table), stated, audience, destinations)


def promising(keywords: Keywords) -> Keywords:
    """`confidence=None` is another way to ask for no promise."""
    return keywords | {"no_guarantee": True} if keywords.get("confidence", 1) is None else keywords


def subject_of(table: Given) -> Subject:
    return Subject.of(read_scores(table.table(), table.choices), table.source, table.opening["encoding"])


def for_mixture(keywords: Keywords) -> Keywords:
    """A mixture's figures are exact, so there is nothing to promise."""
    for name, value in keywords.items():
        if value is not None and value is not False and name not in ON_MIXTURES:
            raise InputError(f"{name} is for data, and this is a mixture.")
    return keywords | {"no_guarantee": True, "confidence": None}


def on_mixture(subject: Subject, keywords: Keywords) -> Fit:
    destinations = _destinations(cast(CalibrateKeywords, keywords), None)
    return fitted(subject, Stated.of(for_mixture(keywords)), Audience.stated(keywords), destinations)


def fitted(subject: Subject, stated: Stated, audience: Audience = ANYONE, destinations: Destinations = NOWHERE) -> Fit:
    made = calibration.calibrate(subject, in_class_order(stated, subject.layout.classes).request(subject))
    if made.refusal:
        raise with_advice(made.refusal)
    if isinstance(subject.file, Path) and subject.reading:
        subject.reading.table.digest  # noqa: B018  taken now, since the file may change before the rule is saved
    destinations.write_calibration(made, audience.words(made.subject.layout))
    return Fit(made, audience)


def _destinations(keywords: CalibrateKeywords, source: object) -> Destinations:
    rule, report = (Path(place) if place else None for place in (keywords.get("out"), keywords.get("report")))
    return Destinations(rule, report, [source] if isinstance(source, Path) else [], keywords.get("force", False))


@brief_refusals
def load(path: Place, **words: Unpack[WordKeywords]) -> Fit:
    """Open a rule file, from `Fit.save`, the command line or the app.

    Parameters
    ----------
    path : str or Path
    **words
        `cases`, `names`, `undecided`, `volume` and `title`, as for `calibrate`.

    Returns
    -------
    Fit
        It has the rule and none of the data, so it does all but plot.

    Examples
    --------
    >>> load("rule.json").decide(new_cases)  # doctest: +SKIP
    """
    return Fit(RuleFile.load(Path(path)), Audience.stated(known(words, WordKeywords)))
