"""scikit-learn's estimator checks, run on our search and selector."""

import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import RandomizedSearchCV
from sklearn.utils.estimator_checks import check_estimator

from pso_ask_tell import PSOFeatureSelector, PSOSearchCV

pytestmark = pytest.mark.filterwarnings("ignore")


def passed_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    return {result["check_name"] for result in results} - {
        result["check_name"] for result in results if result["status"] != "passed"
    }


@pytest.mark.parametrize(
    ("model", "space"),
    [(Ridge(), {"alpha": [0.1, 1.0]}), (LogisticRegression(), {"alpha": [0.1, 1.0]})],
)
@pytest.mark.parametrize("error_score", [float("nan"), "raise"])
def test_the_search_passes_every_check_that_randomized_search_does(model, space, error_score):
    options = {"n_iter": 2, "cv": 2, "random_state": 0, "error_score": error_score}
    theirs = passed_checks(RandomizedSearchCV(clone(model), space, **options))
    assert len(theirs) > 25
    assert theirs - passed_checks(PSOSearchCV(model, space, **options)) == set()


def test_the_selector_passes_every_check():
    check_estimator(PSOFeatureSelector(LogisticRegression(), n_iter=3, cv=2, random_state=0))
