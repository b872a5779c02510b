"""The guide's maths, against independent implementations."""

import threading
import time
from multiprocessing import get_context

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from pso_ask_tell import Categorical, Float, Optimizer
from pso_ask_tell.guide.acquisition import log_expected_improvement
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

SPACE = Space({"a": Float(0, 1), "b": Categorical(range(3)), "c": Float(0, 1), "d": Float(0, 1)})
UNITS = np.random.default_rng(0).random((25, 4))
FEATURES = Features(SPACE, OneHot(SPACE), UNITS)
POINTS = FEATURES(UNITS)
TARGETS = np.sin(6 * POINTS[:, 0]) + POINTS[:, -1]
PRIOR = Kernel.prior(FEATURES, cluster_width=1)


def log_likelihood(logs):
    kernel = Kernel(FEATURES, Hyperparameters.of(logs))
    return kernel.log_likelihood(POINTS, TARGETS, PRIOR.detail(POINTS, POINTS))


def test_the_likelihood_matches_scikit_learns():
    *lengths, trend, detail, noise = np.exp(PRIOR.logs.vector)
    kernel = (
        trend**2 * Matern(np.array(lengths)[FEATURES.owners], nu=2.5)
        + detail**2 * Matern(PRIOR.detail_length, nu=1.5)
        + WhiteKernel(noise**2)
    )
    theirs = GaussianProcessRegressor(kernel, optimizer=None).fit(POINTS, TARGETS)
    assert log_likelihood(PRIOR.logs.vector)[0] - 12.5 * np.log(2 * np.pi) == pytest.approx(
        theirs.log_marginal_likelihood(), abs=1e-3
    )


def test_the_gradient_matches_finite_differences():
    numeric = optimize.approx_fprime(PRIOR.logs.vector, lambda logs: log_likelihood(logs)[0], 1e-6)
    assert log_likelihood(PRIOR.logs.vector)[1] == pytest.approx(numeric, abs=1e-3)


def test_fitting_finds_the_parameter_that_matters():
    a, _, c, d = PRIOR.fitted(POINTS, TARGETS).lengths
    assert a + 1 < min(c, d)


@pytest.mark.parametrize("mean", [-2, 0, 1, 6])
def test_expected_improvement_matches_its_integral(mean):
    expected, _ = integrate.quad(lambda y: -y * stats.norm.pdf(y, mean, 1.5), -30, 0)
    ours = log_expected_improvement(np.array([mean]), np.array([1.5]), 0)
    assert np.exp(ours) / np.sqrt(2 * np.pi) == pytest.approx(expected, rel=1e-5)


def test_tight_clusters_far_apart_leave_the_model_finite():
    units = np.repeat(UNITS[:5], 15, axis=0) + 1e-9 * np.random.default_rng(0).random((75, 4))
    assert np.isfinite(PRIOR.zoomed(1e-8).whitener(FEATURES(units))).all()


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
def test_a_child_forked_during_another_threads_ask_can_ask():
    is_asking = threading.Event()

    def slowly(params):
        is_asking.set()
        time.sleep(0.2)
        return True

    asker = threading.Thread(target=lambda: Optimizer(SPACE).ask(where=slowly))
    asker.start()
    is_asking.wait()
    child = get_context("fork").Process(target=Optimizer(SPACE).ask, daemon=True)
    child.start()
    child.join(30)
    asker.join()
    assert child.exitcode == 0
