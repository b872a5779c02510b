"""Optuna's own sampler suites, run on ours."""

import pytest
from optuna.testing import pytest_samplers

from pso_ask_tell import SymmetricPSOSampler


class TestSampler(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return SymmetricPSOSampler
