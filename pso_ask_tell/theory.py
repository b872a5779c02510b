"""Closed forms for choosing a swarm's settings.

α is the design rule of the symmetric PSO paper (its equation 5). Settings with α < 1 behave
well in practice, but α is neither a convergence rate nor a guarantee: see docs/paper.md.
"""

import math
from typing import NamedTuple

from pso_ask_tell import _checks


class Margins(NamedTuple):
    """The value at which each setting, moved alone, brings α to 1."""

    w: float
    c1: float
    c2: float
    variance: float


def alpha(w: float, c1: float, c2: float, variance: float) -> float:
    """Return α = w + 8(c1² + c2²)σ² / (1 − w). Symmetric swarms behave well with α below 1.

    Args:
        w: The inertia, below 1.
        c1, c2: The strengths of the pulls towards a particle's own best and its leader's.
        variance: σ², that of the random factors.
    """
    if _checks.real("w", w, 0) >= 1:
        raise ValueError(f"α is defined only for an inertia w below 1, not {w!r}.")
    return w + _scatter(c1, c2, variance) / (1 - w)


def inertia_for_alpha(target: float, c1: float, c2: float, variance: float) -> float:
    """Return the inertia w in [0, 1) that gives α = `target`.

    Args:
        c1, c2, variance: As in `alpha`.
    """
    least = _scatter(c1, c2, variance)
    if _checks.real("target", target) < least:
        raise ValueError(
            f"No inertia gives α = {target}: with these settings α is {least:.4g} even at w = 0. "
            "Raise the target, or lower c1, c2 or the variance."
        )
    # The smaller root of (α − w)(1 − w) = 8(c1² + c2²)σ².
    return max(0.0, (1 + target - math.sqrt((1 - target) ** 2 + 4 * least)) / 2)


def alpha_margins(w: float, c1: float, c2: float, variance: float) -> Margins:
    """Return how far each setting may rise, with the others held, before α reaches 1.

    Args:
        w, c1, c2, variance: As in `alpha`. The result has a field of each name.
    """
    if (current := alpha(w, c1, c2, variance)) > 1:
        raise ValueError(f"α is already {current:.4g}. Lower w, c1, c2 or the variance first.")
    room = (1 - w) ** 2 / 8  # what (c1² + c2²)σ² equals at α = 1
    return Margins(
        w=inertia_for_alpha(1, c1, c2, variance),
        c1=math.sqrt(room / variance - c2**2),
        c2=math.sqrt(room / variance - c1**2),
        variance=room / (c1**2 + c2**2),
    )


def constriction_factor(phi: float) -> float:
    """Return Clerc and Kennedy's χ for `phi` = c1 + c2, which must be above 4."""
    if _checks.real("phi", phi) <= 4:
        raise ValueError(f"Constriction needs c1 + c2 above 4, not {phi!r}. The usual sum is 4.1.")
    return 2 / (phi - 2 + math.sqrt(phi**2 - 4 * phi))


def _scatter(c1: float, c2: float, variance: float) -> float:
    pull = _checks.real("c1", c1, 0) ** 2 + _checks.real("c2", c2, 0) ** 2
    return 8 * _checks.positive("c1² + c2²", pull) * _checks.positive("variance", variance)
