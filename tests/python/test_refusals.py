"""A refusal's traceback ends at the caller's line. A bug keeps its trace."""

import inspect
import traceback

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

import indecision
from indecision.refusals import brief_refusals
from indecision.sklearn import AbstainingClassifier

X, Y = np.random.default_rng(0).random((100, 2)), np.arange(100) % 2


def fit(estimator=None, delta=0.4, **keywords):
    return AbstainingClassifier(estimator or LogisticRegression(), delta=delta).fit(X, Y, **keywords)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda: fit(delta=5), ValueError),
        (lambda: fit(delta=0.001), indecision.Unreachable),
        (lambda: fit(GaussianNB(), wieght=Y), TypeError),
        (lambda: AbstainingClassifier(LogisticRegression()).decide(X, gruop=Y), TypeError),
        (lambda: indecision.explore("no such file.csv"), ValueError),
    ],
)
def test_a_refusal_shows_only_the_callers_lines(call, kind):
    with pytest.raises(kind) as caught:
        call()
    assert {frame.filename for frame in traceback.extract_tb(caught.tb)} == {__file__}
    assert "".join(traceback.format_exception(caught.value)).count("Traceback") == 1


@pytest.mark.parametrize("kind", [ValueError, TypeError, KeyError])
def test_a_fault_in_the_callers_estimator_keeps_its_trace(kind):
    class Faulty(LogisticRegression):
        def predict_proba(self, X):
            raise kind("a fault")

    with pytest.raises(kind) as caught:
        fit(Faulty())
    assert traceback.extract_tb(caught.tb)[-1].name == "predict_proba"


def test_a_type_error_inside_the_library_keeps_its_trace():
    from indecision_app.tables.errors import quoted

    with pytest.raises(TypeError) as caught:
        brief_refusals(quoted)(None)
    assert traceback.extract_tb(caught.tb)[-1].name == "quoted"


def test_help_shows_the_function_itself():
    assert list(inspect.signature(indecision.explore).parameters) == ["data", "label", "port", "browser", "keywords"]
    assert indecision.explore.__name__ == "explore"
    assert indecision.explore.__doc__.startswith("Open the app")
