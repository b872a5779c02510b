"""The guide's maths, against independent implementations."""

import threading
import time
from multiprocessing import get_context

import numpy as np
import pytest
from scipy import integrate, optimize, stats
from sklearn.gaussian_process.kernels import Matern

from pso_ask_tell import Categorical, Float, Optimizer
from pso_ask_tell.guide.acquisition import log_expected_improvement
from pso_ask_tell.guide.curve_kernel import CurveKernel
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.fitting import most_probable, prior_settings
from pso_ask_tell.guide.kernel import Kernel, LocalKernel, whitener
from pso_ask_tell.guide.outliers import doubts_about
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

SPACE = Space({"a": Float(0, 1), "b": Categorical(range(3)), "c": Float(0, 1), "d": Float(0, 1)})
UNITS = np.random.default_rng(0).random((25, 4))
FEATURES = Features(SPACE, OneHot(SPACE), UNITS)
POINTS = FEATURES(UNITS, earliness=np.arange(25) % 4 * 0.7)
TARGETS = np.sin(6 * UNITS[:, 0]) + POINTS.coordinates[:, -1]
PRIOR = Kernel(FEATURES, prior_settings(FEATURES, UNITS, UNITS[0], np.array([2.0, -3.0, 0.1])))
NO_DOUBTS = np.zeros(25)


each_kernel = pytest.mark.parametrize("kind", [Kernel, CurveKernel])


def log_likelihood(kind, vector):
    kernel = kind(FEATURES, PRIOR.logs.holding(vector))
    return kernel.log_likelihood(POINTS, TARGETS, NO_DOUBTS, PRIOR.fixed_terms(POINTS))


def test_the_smooth_term_matches_scikit_learns_matern():
    unbent = Kernel(FEATURES, prior_settings(FEATURES, UNITS, UNITS[0]))
    theirs = Matern(np.exp(unbent.logs.lengths)[FEATURES.owners], nu=2.5)(POINTS.coordinates)
    assert LocalKernel(unbent, 1).between(POINTS, POINTS) == pytest.approx(theirs, abs=1e-5)


@each_kernel
def test_the_likelihood_matches_scipys_normal_density(kind):
    kernel = kind(FEATURES, PRIOR.logs)
    covariance = kernel.between(POINTS, POINTS) + PRIOR.noise**2 * np.eye(25)
    assert log_likelihood(kind, PRIOR.logs.vector)[0] - 12.5 * np.log(2 * np.pi) == pytest.approx(
        stats.multivariate_normal(cov=covariance).logpdf(TARGETS), abs=1e-3
    )
    assert kernel.variance(POINTS) + PRIOR.noise**2 == pytest.approx(covariance.diagonal())


@each_kernel
def test_the_gradient_matches_finite_differences(kind):
    numeric = optimize.approx_fprime(
        PRIOR.logs.vector, lambda logs: log_likelihood(kind, logs)[0], 1e-6
    )
    assert log_likelihood(kind, PRIOR.logs.vector)[1].vector == pytest.approx(numeric, abs=1e-3)


def test_fitting_finds_the_parameter_that_matters():
    a, _, c, d = most_probable(PRIOR, POINTS, TARGETS, NO_DOUBTS)[0].lengths
    assert a + 1 < min(c, d)


def test_only_a_suspect_that_its_neighbours_contradict_is_doubted():
    whitening = whitener(PRIOR.between(POINTS, POINTS), np.full(25, 0.01))
    targets = TARGETS + 10 * (np.arange(25) == 3)
    assert np.flatnonzero(doubts_about(np.arange(25) < 6, whitening, targets)).tolist() == [3]


@pytest.mark.parametrize("mean", [-2, 0, 1, 6])
def test_expected_improvement_matches_its_integral(mean):
    expected, _ = integrate.quad(lambda y: -y * stats.norm.pdf(y, mean, 1.5), -30, 0)
    ours = log_expected_improvement(np.array([mean]), np.array([1.5]), 0)
    assert np.exp(ours) / np.sqrt(2 * np.pi) == pytest.approx(expected, rel=1e-5)


def test_tight_clusters_far_apart_leave_the_model_finite():
    units = np.repeat(UNITS[:5], 15, axis=0) + 1e-9 * np.random.default_rng(0).random((75, 4))
    covariance = LocalKernel(PRIOR, 1e-8).between(FEATURES(units), FEATURES(units))
    assert np.isfinite(whitener(covariance, np.zeros(75))).all()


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
