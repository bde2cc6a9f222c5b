"""A scikit-learn classifier that may abstain. Only this module needs scikit-learn."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
    from sklearn.frozen import FrozenEstimator
    from sklearn.utils import _safe_indexing, check_random_state, get_tags, indexable
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, column_or_1d
except ImportError as error:
    raise ImportError("indecision.sklearn needs scikit-learn 1.10 or newer: pip install scikit-learn") from error

from indecision_app.exports.results import check_request
from indecision_app.study.asking import KEYWORDS
from indecision_app.study.subject import Subject
from indecision_app.tables import Layout
from indecision_app.tables.reading import read_first
from indecision_core.checks import check_rate

from .calibrating import fitted
from .fit import Fit
from .inputs import Given, asking, spelt


def _wrapped_has(method: str) -> Any:
    return available_if(lambda model: hasattr(getattr(model, "estimator_", model.estimator), method))


class AbstainingClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Trains a classifier on some rows, and finds on the others a rule that leaves its doubtful cases to a person.

    The classifier is not trained again on all rows, since the promise is for the very scores that were calibrated.

    Parameters
    ----------
    estimator : classifier
        With `predict_proba` or `decision_function`. In a `FrozenEstimator` it is not trained, and all rows calibrate:
        they must be ones that it has not seen.
    delta, gamma, alpha, beta, ppv, npv, sensitivity, specificity, costs : optional
        The target, with `confidence`, `band`, `each_class`, `max_gamma`, `prevalence`, `reviewer_accuracy`,
        `abstain_cost` and `recalibrate`, all as for `indecision.calibrate`. Costs are in the order of `classes_`.
    pos_label : optional
        The positive class of two; by default the second of `classes_`.
    holdout : float
        The share of rows, or of units, that calibrate.
    random_state : int, RandomState or None
        Chooses them.

    Attributes
    ----------
    estimator_, classes_
    fit_ : indecision.Fit
        The rule, its promise and its exports, without the data.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = AbstainingClassifier(GaussianNB(), gamma=0.1, random_state=0).fit(X, y)
    >>> bool(0.05 < model.decide(X).isna().mean() < 0.15)
    True
    """

    def __init__(
        self,
        estimator: Any,
        *,
        delta: float | None = None,
        gamma: float | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        ppv: float | None = None,
        npv: float | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        confidence: float | None = 0.95,
        band: str | None = None,
        each_class: bool = False,
        max_gamma: float | None = None,
        prevalence: float | None = None,
        reviewer_accuracy: float = 1.0,
        costs: ArrayLike | str | None = None,
        abstain_cost: float | Sequence[float] | None = None,
        recalibrate: str | None = None,
        pos_label: Any = None,
        holdout: float = 0.3,
        random_state: Any = None,
    ) -> None:
        self.estimator, self.pos_label, self.holdout, self.random_state = estimator, pos_label, holdout, random_state
        self.delta, self.gamma, self.alpha, self.beta = delta, gamma, alpha, beta
        self.ppv, self.npv, self.sensitivity, self.specificity = ppv, npv, sensitivity, specificity
        self.confidence, self.band, self.each_class, self.max_gamma = confidence, band, each_class, max_gamma
        self.prevalence, self.reviewer_accuracy = prevalence, reviewer_accuracy
        self.costs, self.abstain_cost, self.recalibrate = costs, abstain_cost, recalibrate

    def fit(
        self, X: Any, y: Any, *, unit: Any = None, weight: Any = None, each_group: Any = None, **params: Any
    ) -> Self:
        """Train, then calibrate. Raises `indecision.Unreachable` if no rule meets the target.

        Parameters
        ----------
        X, y
        unit, weight, each_group : (n,) array, optional
            As for `indecision.calibrate`. All the rows of a unit train, or all calibrate.
        **params
            For the estimator's own `fit`.

        Returns
        -------
        self
        """
        stated = {name: value for name, value in self.get_params(deep=False).items() if name in KEYWORDS}
        stated["no_guarantee"] = self.confidence is None
        stated["confidence"] = None if self.confidence == 0.95 else self.confidence  # not every target takes one
        check_request(stated, str, [])
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        X, y, *columns = indexable(X, y, unit, weight, each_group)
        if isinstance(self.estimator, FrozenEstimator):
            self.estimator_, held = self.estimator, np.arange(len(y))
        else:
            trained, held = self._split(np.asarray(y), unit)
            own = {
                name: _safe_indexing(value, trained) if np.shape(value)[:1] == (len(y),) else value
                for name, value in params.items()
            }
            self.estimator_ = clone(self.estimator).fit(_safe_indexing(X, trained), y[trained], **own)
        self.classes_ = self.estimator_.classes_
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        roles = dict(zip(("unit", "weight", "each_group", "label"), (*columns, y), strict=True))
        roles = {role: np.asarray(cells)[held] for role, cells in roles.items() if cells is not None}
        self.fit_ = self._calibrated(self._scores(_safe_indexing(X, held)), roles, stated)
        return self

    def _split(self, y: np.ndarray, unit: Any) -> tuple[np.ndarray, np.ndarray]:
        """At random and not by class, as the promise assumes; but each class keeps a row to train on."""
        share = check_rate("holdout", self.holdout)
        units = np.arange(len(y)) if unit is None else pd.factorize(np.asarray(unit), use_na_sentinel=False)[0]
        held = (
            check_random_state(self.random_state).permutation(units.max(initial=-1) + 1)
            < share * (units.max(initial=0) + 1)
        )[units]
        for missing in np.setdiff1d(y, y[~held]):
            held &= units != units[np.argmax(y == missing)]
        if not held.any():
            raise ValueError(f"Too few rows to hold some out: n_samples={len(y)}.")
        return np.flatnonzero(~held), np.flatnonzero(held)

    @property
    def _order(self) -> list[int]:
        """The places in `classes_` of the rule's classes, of which the second of two is positive."""
        classes = self.classes_.tolist()
        if self.pos_label is not None and (len(classes) != 2 or self.pos_label not in classes):
            raise ValueError(f"pos_label must be one of two classes, and they are {classes}")
        return [1, 0] if self.pos_label is not None and self.pos_label == classes[0] else list(range(len(classes)))

    @property
    def _scale(self) -> str:
        return (
            "probability"
            if hasattr(self.estimator_, "predict_proba")
            else "logit"
            if len(self.classes_) > 2
            else "measurement"
        )

    def _scores(self, X: Any) -> dict[str, np.ndarray]:
        probable = self._scale == "probability"
        scores = np.asarray((self.estimator_.predict_proba if probable else self.estimator_.decision_function)(X))
        if len(self.classes_) > 2:
            return dict(zip((f"p_{name}" for name in spelt(self.classes_.tolist())), scores.T, strict=True))
        if len(self.classes_) < 2:
            raise ValueError("The data has only one class.")
        return {"score": scores[:, self._order[1]] if probable else scores * (1 if self._order[1] else -1)}

    def _calibrated(self, scores: dict[str, np.ndarray], roles: dict[str, Any], stated: dict[str, Any]) -> Fit:
        """Nothing is guessed, since the estimator says what each column is."""
        given, order = Given.of(scores, roles), self._order
        columns: dict[str, Any] = {role: role for role in roles if role != "each_group"}
        classes = tuple(spelt(self.classes_[order].tolist()))
        layout = Layout(classes, tuple(scores), self._scale, independent="unit" not in roles, **columns)
        if order[0] and not isinstance(self.costs, str | None):
            stated |= {"costs": np.flip(self.costs), "abstain_cost": self.abstain_cost and np.flip(self.abstain_cost)}
        with asking():
            subject = Subject.of(read_first(given.table(), layout, []), given.source)
            return Fit(fitted(subject, stated | {"each_group": given.keywords.get("each_group")})._saved)

    def _codes(self, X: Any, group: Any) -> np.ndarray:
        check_is_fitted(self, "fit_")
        return self.fit_._codes(self._scores(X), {"scale": self._scale, "group": group})[0]

    def decide(self, X: Any, group: Any = None) -> pd.Series:
        """The class of each case, or a missing value where it goes to review. `group` is for a rule by group."""
        codes, classes = self._codes(X, group), self.classes_[self._order].tolist()
        decisions = pd.array(classes, "str" if isinstance(classes[0], str) else None).take(codes, allow_fill=True)
        return pd.Series(decisions, X.index if isinstance(X, pd.DataFrame | pd.Series) else None, name="decision")

    def predict(self, X: Any, group: Any = None) -> np.ndarray:
        """A class for every case, as scikit-learn's tools need: where the rule abstains, the estimator's own."""
        codes = self._codes(X, group)
        return np.where(codes >= 0, self.classes_[self._order][codes], self.estimator_.predict(X))

    @_wrapped_has("predict_proba")
    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "fit_")
        return self.estimator_.predict_proba(X)

    @_wrapped_has("decision_function")
    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "fit_")
        return self.estimator_.decision_function(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        two_sided = (self.alpha, self.beta, self.ppv, self.npv, self.sensitivity, self.specificity, self.prevalence)
        tags.classifier_tags.multi_class = all(limit is None for limit in two_sided)
        return tags
