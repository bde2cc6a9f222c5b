import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import indecision
from indecision.sklearn import AbstainingClassifier

X, Y = make_classification(6000, 6, class_sep=1.2, flip_y=0.05, random_state=0)
WEIGHTS = np.where(Y == 1, 1.0, 3.0)
WEIGHTS_ARE_NOT_COPIES = dict.fromkeys(
    ["check_sample_weight_equivalence_on_dense_data", "check_sample_weight_equivalence_on_sparse_data"],
    "A weighted row is held out whole, where its copies would be split.",
)


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [AbstainingClassifier(LogisticRegression(), gamma=0.2), AbstainingClassifier(SVC(kernel="precomputed"), gamma=0.2)],
    expected_failed_checks=lambda _: WEIGHTS_ARE_NOT_COPIES,
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_never_calibrates_on_rows_that_it_trained_on():
    """A nearest neighbour is perfect on its own rows, and on their twins."""
    noise, model = (
        np.random.default_rng(0).integers(0, 2, 3000),
        AbstainingClassifier(KNeighborsClassifier(1), delta=0.3),
    )
    for rows, unit in ((np.arange(3000), None), (np.arange(9000) // 3, np.arange(9000) // 3)):
        with pytest.raises(indecision.Unreachable):
            model.fit(X[rows], noise[rows], unit=unit)
    assert model.fit(X[rows], noise[rows]).fit_.risk < 0.2


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()])
@pytest.mark.parametrize("pos_label", [None, "no"])
def test_the_promise_holds_on_new_rows(estimator, pos_label):
    y, rows = np.array(["no", "yes"])[Y], pd.DataFrame(X, index=np.arange(6000) + 7)
    model = AbstainingClassifier(
        make_pipeline(StandardScaler(), estimator), ppv=0.93, pos_label=pos_label, random_state=0
    )
    decisions = pickle.loads(pickle.dumps(clone(model).fit(rows[:4000], y[:4000]))).decide(rows[4000:])
    kept = decisions.notna()
    assert set(decisions[kept]) == {pos_label or "yes"} and decisions.index.equals(rows.index[4000:])
    assert (decisions[kept] == y[4000:][kept]).mean() > 0.92


def test_a_frozen_estimator_calibrates_on_all_rows_and_keeps_none():
    trained = LogisticRegression().fit(X[:2000], Y[:2000])
    model = AbstainingClassifier(FrozenEstimator(trained), delta=0.08).fit(X[2000:], Y[2000:])
    assert model.fit_.rule == indecision.calibrate(trained.predict_proba(X[2000:]), Y[2000:], delta=0.08).rule
    assert len(pickle.dumps(model)) < 5000


def test_costs_are_in_the_order_of_the_classes():
    options = {"costs": [[0, 1], [9, 0]], "abstain_cost": [0.2, 0.6], "random_state": 0}
    one, other = (
        AbstainingClassifier(LogisticRegression(), pos_label=k, **options).fit(X, Y).decide(X) for k in (0, 1)
    )
    assert one.equals(other) and one.isna().any()


def test_as_the_last_step_of_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), AbstainingClassifier(LogisticRegression(), gamma=0.2, random_state=0))
    assert cross_val_score(pipeline, X, Y, cv=2).mean() > 0.85


class Recording(LogisticRegression):
    """Takes the keywords that a gradient booster does."""

    def fit(self, X, y, sample_weight=None, eval_set=None):
        self.given_ = {"y": y, "sample_weight": sample_weight, "eval_set": eval_set}
        return super().fit(X, y, sample_weight)


def abstaining(estimator):
    return AbstainingClassifier(estimator, delta=0.06, confidence=None, random_state=0)


def rule_of(estimator, **keywords):
    return abstaining(estimator).fit(X, Y, **keywords).fit_.rule


def test_sample_weights_train_and_calibrate():
    model = abstaining(Recording()).fit(X, Y, WEIGHTS)
    given = model.estimator_.given_
    assert given["sample_weight"].tolist() == np.where(given["y"] == 1, 1, 3).tolist()
    assert model.fit_.rule == rule_of(Recording(), sample_weight=WEIGHTS, weight=WEIGHTS)
    assert model.fit_.rule != rule_of(Recording(), sample_weight=WEIGHTS, weight=np.ones(len(Y)))
    assert abstaining(Recording()).fit(X, Y, weight=WEIGHTS).estimator_.given_["sample_weight"] is None


@pytest.mark.parametrize("routing", [False, True])
def test_a_frozen_estimator_uses_weights_and_refuses_the_rest(routing):
    frozen = FrozenEstimator(LogisticRegression().fit(X[:500], Y[:500]))
    expected = indecision.calibrate(frozen.predict_proba(X), Y, weight=WEIGHTS, delta=0.06, confidence=None).rule
    with config_context(enable_metadata_routing=routing):
        assert rule_of(frozen, sample_weight=WEIGHTS) == expected != rule_of(frozen)
        with pytest.raises(TypeError, match="sample_wieght"):
            rule_of(frozen, sample_wieght=WEIGHTS)
        with pytest.raises(ValueError, match="only one"):
            rule_of(frozen, sample_weight=WEIGHTS, weight=WEIGHTS)


@pytest.mark.parametrize(
    ("weights", "words"), [(WEIGHTS[:9], "shape"), (np.c_[WEIGHTS, WEIGHTS], "1D"), (-WEIGHTS, "Negative"), (Y, "two")]
)
def test_unusable_weights_are_refused(weights, words):
    with pytest.raises(ValueError, match=words):
        rule_of(LogisticRegression(), sample_weight=weights)


def test_weights_that_cannot_train_still_calibrate():
    with pytest.warns(UserWarning, match="not for training") as caught:
        rule = rule_of(KNeighborsClassifier(25), sample_weight=WEIGHTS)
    assert rule == rule_of(KNeighborsClassifier(25), weight=WEIGHTS)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("estimator", [LogisticRegression(), SVC()])
def test_a_misspelt_keyword_is_refused(routing, estimator):
    with config_context(enable_metadata_routing=routing), pytest.raises((TypeError, ValueError), match="unti"):
        rule_of(estimator, unti=Y)


def test_an_evaluation_set_reaches_the_estimator_whole():
    eval_set = [(X[:100], Y[:100])]
    assert abstaining(Recording()).fit(X, Y, eval_set=eval_set).estimator_.given_["eval_set"] is eval_set


def test_metadata_is_routed():
    expected = rule_of(LogisticRegression(), sample_weight=WEIGHTS)
    with config_context(enable_metadata_routing=True):
        requesting = LogisticRegression().set_fit_request(sample_weight=True)
        assert rule_of(make_pipeline(requesting), sample_weight=WEIGHTS) == expected
        aliased = LogisticRegression().set_fit_request(sample_weight="training_weight")
        assert rule_of(aliased, training_weight=WEIGHTS, sample_weight=WEIGHTS) == expected
        outer = make_pipeline(abstaining(requesting).set_fit_request(sample_weight=True, unit=True))
        assert outer.fit(X, Y, sample_weight=WEIGHTS, unit=np.arange(len(Y)))[-1].fit_.rule == expected
        assert (
            make_pipeline(abstaining(LogisticRegression())).fit(X, Y, sample_weight=WEIGHTS)[-1].fit_.rule == expected
        )
        with config_context(enable_metadata_auto_requests=False), pytest.raises(UnsetMetadataPassedError):
            rule_of(LogisticRegression(), sample_weight=WEIGHTS)


def test_a_precomputed_kernel_decides_as_the_kernel_itself():
    old, new, y = X[:600], X[600:900], Y[:600]
    expected = abstaining(SVC(kernel="linear")).fit(old, y)
    model = abstaining(SVC(kernel="precomputed")).fit(old @ old.T, y)
    assert model.decide(new @ old.T).equals(expected.decide(new))
    assert model.predict(new @ old.T).tolist() == expected.predict(new).tolist()
    assert model.decision_function(new @ old.T) == pytest.approx(expected.decision_function(new))
    assert cross_val_score(model, old @ old.T, y, cv=2).mean() > 0.85
    with pytest.raises(ValueError, match="expecting 600 features"):
        model.decide(new @ new.T)
    with pytest.raises(ValueError, match="square"):
        model.fit(old, y)


def test_a_frozen_estimator_takes_the_kernel_against_its_own_rows():
    old, new = X[:300], X[300:900]
    model = abstaining(FrozenEstimator(SVC(kernel="precomputed").fit(old @ old.T, Y[:300])))
    expected = abstaining(FrozenEstimator(SVC(kernel="linear").fit(old, Y[:300]))).fit(new, Y[300:900])
    assert model.fit(new @ old.T, Y[300:900]).decide(new @ old.T).equals(expected.decide(new))


def separable(n_classes):
    return make_classification(
        600, 6, n_informative=4, n_classes=n_classes, n_clusters_per_class=1, class_sep=2.5, random_state=0
    )


@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda svc, x, y: svc,
        lambda svc, x, y: make_pipeline(StandardScaler(), svc),
        lambda svc, x, y: GridSearchCV(svc, {"C": [1]}, cv=2),
        lambda svc, x, y: FrozenEstimator(svc.fit(x, y)),
    ],
)
def test_scores_for_pairs_of_classes_are_refused(n_classes, wrap):
    x, y = separable(n_classes)
    with pytest.raises(ValueError, match='decision_function_shape="ovr"'):
        abstaining(wrap(SVC(decision_function_shape="ovo"), x, y)).fit(x, y)
    assert abstaining(wrap(SVC(), x, y)).fit(x, y).score(x, y) > 0.95


def test_one_against_one_is_no_obstacle_where_each_class_gets_a_score():
    svc = SVC(decision_function_shape="ovo")
    for n_classes, estimator in [(2, svc), (3, OneVsRestClassifier(svc)), (3, BaggingClassifier(svc, 3))]:
        x, y = separable(n_classes)
        assert abstaining(estimator).fit(x, y).score(x, y) > 0.95


@pytest.mark.parametrize("reshape", [lambda lead: lead[:, None], lambda lead: np.c_[-lead / 2, lead / 2]])
def test_a_decision_function_with_columns_for_two_classes(reshape):
    class Reshaped(LinearSVC):
        def decision_function(self, X):
            return reshape(super().decision_function(X))

    assert rule_of(Reshaped(random_state=0)) == rule_of(LinearSVC(random_state=0))
