"""A scikit-learn classifier that may abstain. Only this module needs scikit-learn."""

import inspect
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

try:
    from sklearn import get_config
    from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
    from sklearn.frozen import FrozenEstimator
    from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags, indexable
    from sklearn.utils.metadata_routing import AutoRequestMixin, MetadataRouter, MethodMapping, process_routing
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        _check_method_params,
        _check_sample_weight,
        check_is_fitted,
        column_or_1d,
        has_fit_parameter,
        validate_data,
    )
except ImportError as error:
    raise ImportError("indecision.sklearn needs scikit-learn 1.10 or newer: pip install scikit-learn") from error

from indecision_app.study.request import KEYWORDS, Stated
from indecision_app.study.subject import Subject
from indecision_app.tables import Layout
from indecision_app.tables.reading import read_first
from indecision_core.checks import check_rate

from .calibrating import fitted
from .fit import Fit
from .inputs import Given, questions_name_keywords, spelt
from .keywords import Keywords, Value
from .refusals import WrongKeyword, brief_refusals

type Features = ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix


def _wrapped_has[Method](method: str) -> Callable[[Method], Method]:
    return available_if(lambda model: hasattr(getattr(model, "estimator_", model.estimator), method))


_ASK_FOR_OVR = 'A score for each class is needed. For SVC or NuSVC, set decision_function_shape="ovr".'


def _as_weights(weights: ArrayLike | None, labels: np.ndarray) -> np.ndarray | None:
    if weights is None:
        return None
    checked = _check_sample_weight(weights, labels, ensure_non_negative=True)
    if len(np.unique(labels[checked > 0])) < 2:
        raise ValueError("At least two classes need a weight above zero.")
    return checked


def _decision_scores(estimator: BaseEstimator, features: ArrayLike) -> np.ndarray:
    """The estimator's `decision_function`, with a column for each class."""
    scores, n_classes = np.asarray(estimator.decision_function(features)), len(estimator.classes_)
    if n_classes == 2 and scores.shape[1:] in ((), (1,)):  # the second class's lead over the first
        return np.column_stack([np.zeros(len(scores)), scores])
    if scores.shape[1:] != (n_classes,):
        raise ValueError(f"decision_function gives shape {scores.shape} for {n_classes} classes. {_ASK_FOR_OVR}")
    return scores


def _check_not_one_against_one(estimator: BaseEstimator, features: ArrayLike) -> None:
    """Three classes make three pairs, so the shape cannot tell a score for each pair from a score for each class.

    The estimator's predictions can, however deep in a pipeline or an ensemble the setting is.
    """
    if len(estimator.classes_) != 3:
        return
    scores, predicted = _decision_scores(estimator, features), estimator.predict(features)
    winners = np.where(scores > 0, [0, 0, 1], [1, 2, 2])  # of the pairs (0, 1), (0, 2) and (1, 2)
    votes = np.column_stack([np.count_nonzero(winners == k, axis=1) for k in range(3)])

    def agreement(by_class: np.ndarray) -> float:
        return np.mean(estimator.classes_[by_class.argmax(axis=1)] == predicted)

    if agreement(votes) > agreement(scores):
        raise ValueError(f"decision_function gives a score for each pair of classes. {_ASK_FOR_OVR}")


class AbstainingClassifier(AutoRequestMixin, ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Trains a classifier on some rows, and finds on the others a rule that leaves its doubtful cases to a person.

    The classifier is not trained again on all rows, since the promise is for the very scores that were calibrated.

    Parameters
    ----------
    estimator : classifier
        With `predict_proba` or `decision_function`. In a `FrozenEstimator` it is not trained, and all rows calibrate:
        they must be ones that it has not seen. With a precomputed kernel, `X` is square in `fit`, and later has a
        column for each of those rows.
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
        estimator: BaseEstimator,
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
        pos_label: Value = None,
        holdout: float = 0.3,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator, self.pos_label, self.holdout, self.random_state = estimator, pos_label, holdout, random_state
        self.delta, self.gamma, self.alpha, self.beta = delta, gamma, alpha, beta
        self.ppv, self.npv, self.sensitivity, self.specificity = ppv, npv, sensitivity, specificity
        self.confidence, self.band, self.each_class, self.max_gamma = confidence, band, each_class, max_gamma
        self.prevalence, self.reviewer_accuracy = prevalence, reviewer_accuracy
        self.costs, self.abstain_cost, self.recalibrate = costs, abstain_cost, recalibrate

    @brief_refusals
    def fit(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        unit: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        each_group: ArrayLike | None = None,
        **params: object,
    ) -> Self:
        """Train, then calibrate. Raises `indecision.Unreachable` if no rule meets the target.

        As everywhere in scikit-learn, rows are matched by position.

        Parameters
        ----------
        X, y
        sample_weight : (n,) array, optional
            Weights for both training and calibrating, as in `CalibratedClassifierCV`.
        weight : (n,) array, optional
            Sampling weights for calibrating only. With these, `sample_weight` is for training only.
        unit, each_group : (n,) array, optional
            As for `indecision.calibrate`. All the rows of a unit train, or all calibrate.
        **params
            For the estimator's own `fit`. One with a value for each row is cut down to the rows that train.

        Returns
        -------
        self
        """
        stated = {name: value for name, value in self.get_params(deep=False).items() if name in KEYWORDS}
        stated["no_guarantee"] = self.confidence is None
        stated["confidence"] = None if self.confidence == 0.95 else self.confidence  # not every target takes one
        Stated.of(stated)
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        X, *_ = indexable(X, labels, unit, each_group)  # refuses unequal lengths
        sample_weight, weight = _as_weights(sample_weight, labels), _as_weights(weight, labels)
        training_params = self._training_params(sample_weight, params)
        if sample_weight is not None and "sample_weight" not in training_params:
            self._check_weights_have_a_use(weight)
        if self._is_frozen:
            self.estimator_, held = self.estimator, np.arange(len(labels))
        else:
            trained, held = self._split(labels, unit)
            self._train(X, labels, trained, training_params)
        self.classes_ = self.estimator_.classes_
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.estimator_, name) and not self._splits_kernel:
                setattr(self, name, getattr(self.estimator_, name))
        held_features = self._features(_safe_indexing(X, held))
        if self._scale == "logit":
            _check_not_one_against_one(self.estimator_, held_features)
        weight = sample_weight if weight is None else weight
        columns = {"unit": unit, "weight": weight, "each_group": each_group, "label": labels}
        roles = {role: np.asarray(cells)[held] for role, cells in columns.items() if cells is not None}
        self.fit_ = self._calibrated(self._scores(held_features), roles, stated)
        return self

    @property
    def _is_frozen(self) -> bool:
        return isinstance(self.estimator, FrozenEstimator)

    @property
    def _splits_kernel(self) -> bool:
        """Whether the columns of `X` stand for rows, of which the estimator is trained on only some."""
        return get_tags(self.estimator).input_tags.pairwise and not self._is_frozen

    def _training_params(self, sample_weight: ArrayLike | None, params: dict[str, object]) -> dict[str, object]:
        """The keywords for the estimator's `fit`, chosen as `CalibratedClassifierCV` chooses them."""
        if self._is_frozen:
            if params:
                raise WrongKeyword(f"A FrozenEstimator is not trained, so fit has no use for {', '.join(params)}.")
            return {}
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        if get_config()["enable_metadata_routing"]:
            return dict(process_routing(self, "fit", **weights, **params)["estimator"]["fit"])
        try:
            inspect.signature(self.estimator.fit).bind_partial(**params)
        except TypeError as error:
            raise WrongKeyword(f"{type(self.estimator).__name__}.fit {error}.") from error
        return params | weights if has_fit_parameter(self.estimator, "sample_weight") else params

    def _check_weights_have_a_use(self, weight: ArrayLike | None) -> None:
        """For a `sample_weight` that does not reach the estimator under that name."""
        if get_config()["enable_metadata_routing"] and not self._is_frozen:
            return  # the caller has said where it goes
        name = type(self.estimator).__name__
        if weight is not None:
            raise ValueError(f"{name} takes no sample_weight, and weight is used for calibrating. Pass only one.")
        if not self._is_frozen:
            message = f"{name} takes no sample_weight, so the weights are used for calibrating and not for training."
            warnings.warn(message, skip_file_prefixes=(f"{Path(__file__).parent}{os.sep}",), stacklevel=2)

    def _train(self, X: Features, y: np.ndarray, trained: np.ndarray, params: dict[str, object]) -> None:
        if self._splits_kernel:
            n_rows, n_columns = validate_data(self, X, accept_sparse="csr").shape
            if n_rows != n_columns:
                raise ValueError(f"A precomputed kernel must be square, and X has shape {(n_rows, n_columns)}.")
            self._kernel_columns = trained
        features = self._features(_safe_indexing(X, trained))
        self.estimator_ = clone(self.estimator).fit(features, y[trained], **_check_method_params(X, params, trained))

    def _features[Rows](self, X: Rows) -> Rows:
        """`X` as the estimator takes it. Of a precomputed kernel, that is the columns of the rows that trained."""
        if not self._splits_kernel:
            return X
        return validate_data(self, X, accept_sparse="csr", reset=False)[:, self._kernel_columns]

    def _split(self, y: np.ndarray, unit: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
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
        if hasattr(self.estimator_, "predict_proba"):
            return "probability"
        return "logit" if len(self.classes_) > 2 else "measurement"

    def _scores(self, features: Features) -> dict[str, np.ndarray]:
        """The estimator's scores as named columns: one a class, or of two classes, one for the positive."""
        n_classes = len(self.classes_)
        if n_classes < 2:
            raise ValueError("The data has only one class.")
        if self._scale == "probability":
            scores = np.asarray(self.estimator_.predict_proba(features))
        else:
            scores = _decision_scores(self.estimator_, features)
        if n_classes > 2:
            return dict(zip((f"p_{name}" for name in spelt(self.classes_.tolist())), scores.T, strict=True))
        negative, positive = self._order
        if self._scale == "probability":
            return {"score": scores[:, positive]}
        return {"score": scores[:, positive] - scores[:, negative]}

    def _calibrated(self, scores: dict[str, np.ndarray], roles: dict[str, np.ndarray], stated: Keywords) -> Fit:
        """Nothing is guessed, since the estimator says what each column is."""
        given, order = Given.of(scores, roles), self._order
        columns: dict[str, Any] = {role: role for role in roles if role != "each_group"}
        classes = tuple(spelt(self.classes_[order].tolist()))
        layout = Layout(classes, tuple(scores), self._scale, independent="unit" not in roles, **columns)
        if order[0] and not isinstance(self.costs, str | None):
            stated |= {"costs": np.flip(self.costs), "abstain_cost": self.abstain_cost and np.flip(self.abstain_cost)}
        with questions_name_keywords():
            subject = Subject.of(read_first(given.table(), layout, []), given.source)
            return Fit(fitted(subject, Stated.of(stated | {"each_group": given.keywords.get("each_group")}))._saved)

    def _codes(self, X: Features, group: ArrayLike | None) -> np.ndarray:
        check_is_fitted(self, "fit_")
        return self.fit_._codes(self._scores(self._features(X)), {"scale": self._scale, "group": group})[0]

    @brief_refusals
    def decide(self, X: Features, group: ArrayLike | None = None) -> pd.Series:
        """The class of each case, or a missing value where it goes to review. `group` is for a rule by group."""
        codes, classes = self._codes(X, group), self.classes_[self._order].tolist()
        decisions = pd.array(classes, "str" if isinstance(classes[0], str) else None).take(codes, allow_fill=True)
        return pd.Series(decisions, X.index if isinstance(X, pd.DataFrame | pd.Series) else None, name="decision")

    @brief_refusals
    def predict(self, X: Features, group: ArrayLike | None = None) -> np.ndarray:
        """A class for every case, as scikit-learn's tools need: where the rule abstains, the estimator's own."""
        codes = self._codes(X, group)
        return np.where(codes >= 0, self.classes_[self._order][codes], self.estimator_.predict(self._features(X)))

    @_wrapped_has("predict_proba")
    def predict_proba(self, X: Features) -> np.ndarray:
        check_is_fitted(self, "fit_")
        return self.estimator_.predict_proba(self._features(X))

    @_wrapped_has("decision_function")
    def decision_function(self, X: Features) -> np.ndarray:
        check_is_fitted(self, "fit_")
        return self.estimator_.decision_function(self._features(X))

    def get_metadata_routing(self) -> MetadataRouter:
        """The keywords of `fit` are this classifier's own, and its estimator gets those that it requests."""
        router = MetadataRouter(owner=self).add_self_request(self)
        if self._is_frozen:
            return router
        return router.add(estimator=self.estimator, method_mapping=MethodMapping().add(caller="fit", callee="fit"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        two_sided = (self.alpha, self.beta, self.ppv, self.npv, self.sensitivity, self.specificity, self.prevalence)
        tags.classifier_tags.multi_class = all(limit is None for limit in two_sided)
        return tags
