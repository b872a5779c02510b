"""Nevergrad's own optimizer tests, run on ours."""

import pytest
from nevergrad.optimization import test_optimizerlib as lib_tests
from nevergrad.optimization import test_suggest as suggest_tests

from pso_ask_tell import ConfiguredSymmetricPSO, SymmetricPSO


@pytest.mark.parametrize("optimizer", [SymmetricPSO, ConfiguredSymmetricPSO(n_particles=5)])
def test_check_optimizer(optimizer):
    lib_tests.check_optimizer(optimizer)


def test_minimal():
    lib_tests.test_optimizers_minimal("SymmetricPSO")


def test_a_suggestion_is_recommended():
    suggest_tests.test_optimizers_suggest("SymmetricPSO")


def test_a_suggested_optimum_is_kept():
    # Nevergrad runs this test only on names whose letters sum to a multiple of four.
    name = next(n for n in ("PSOa", "PSOb", "PSOc", "PSOd") if sum(map(ord, n)) % 4 == 0)
    ConfiguredSymmetricPSO().set_name(name, register=True)
    suggest_tests.test_suggest_optimizers(name)
