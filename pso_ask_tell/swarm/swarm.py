"""The array-level swarm, for cheap vectorised objectives."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats
from pso_ask_tell.swarm.dynamics import Dynamics, checked_dynamics
from pso_ask_tell.swarm.flock import Flock, Movers
from pso_ask_tell.swarm.mutations import GaussianKick
from pso_ask_tell.swarm.neighbourhoods import Elite
from pso_ask_tell.swarm.rules import BinaryRule, DifferentialRule
from pso_ask_tell.swarm.stock import StockedGenerator

_BLOCK = 40_000  # numbers moved at a time, so that a step's temporaries stay in the CPU's cache
_MAX_STOCK = 64


class Swarm:
    """Minimise over a box, one generation at a time.

    >>> swarm = Swarm([-5, -5], [5, 5], seed=0)
    >>> for _ in range(200):
    ...     swarm.tell((swarm.ask() ** 2).sum(axis=1))
    >>> swarm.best_value < 1e-6
    True

    Args:
        lower, upper: The box's bounds, one a dimension. Either may be one number for all.
        n_particles: By default as many as dimensions, but no fewer than 16 or more than 24.
        dynamics: How particles move. By default `DEFAULT_DYNAMICS`, a `DifferentialRule` swarm.
        seed: Makes the search repeatable.

    Attributes:
        best_value: The lowest finite value told so far, or infinity.
    """

    DEFAULT_DYNAMICS = Dynamics(
        rule=DifferentialRule(),
        neighbourhood=Elite(),
        mutation=GaussianKick(rate=0.1, low=0.05, high=0.2),
    )

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        n_particles: int | None = None,
        *,
        dynamics: Dynamics | None = None,
        seed: int | None = None,
    ) -> None:
        self._lower, self._width = _box(lower, upper)
        self.dynamics = checked_dynamics(dynamics, self.DEFAULT_DYNAMICS)
        bits = np.random.PCG64(None if seed is None else _checks.integer("seed", seed, 0))
        if n_particles is None:
            n_particles = min(max(len(self._lower), 16), 24)
        shape = _checks.integer("n_particles", n_particles, 1), len(self._lower)
        moves = min(_BLOCK // math.prod(shape), _MAX_STOCK)
        self._rng = StockedGenerator(bits, moves) if moves > 1 else np.random.Generator(bits)
        self._flock = Flock(self._scatter(shape), self.dynamics.inertia.first(self.dynamics.rule))
        self._best_position: Floats | None = None
        self._is_asked = False
        self.best_value = math.inf

    def ask(self) -> Floats:
        """Return this generation's positions, one row a particle. The same until `tell`."""
        self._is_asked = True
        return self._to_box(self._flock.positions)

    def tell(self, values: ArrayLike) -> None:
        """Report `values`, one a particle, and move the swarm. NaN and infinities rank last."""
        flock, losses = self._flock, self._checked(values)
        self._is_asked = False
        improved = (losses < flock.best_losses).nonzero()[0]
        flock.best_losses[improved] = losses[improved]
        flock.best_positions[improved] = flock.positions.take(improved, axis=0)
        best = flock.best_losses.argmin()
        best_loss = flock.best_losses.item(best)
        if best_loss < self.best_value:
            self.best_value, self._best_position = best_loss, flock.best_positions[best].copy()

        if self.dynamics.close_generation(flock, best_loss) or best_loss == math.inf:
            flock.positions[:] = flock.best_positions[:] = self._scatter(flock.positions.shape)
        else:
            self._move()

    @property
    def best_position(self) -> Floats:
        """Where `best_value` was found."""
        if self._best_position is None:
            raise ValueError("There is no best position yet. Tell a finite value first.")
        return self._to_box(self._best_position)

    @property
    def positions(self) -> Floats:
        """Where the particles are now, one row each."""
        return self._to_box(self._flock.positions)

    @property
    def velocities(self) -> Floats:
        """Each particle's velocity in the box's units, one row each."""
        return self._flock.velocities * self._width

    @property
    def personal_best_positions(self) -> Floats:
        """The best place that each particle has found since the last restart, one row each."""
        return self._to_box(self._flock.best_positions)

    @property
    def personal_best_values(self) -> Floats:
        """The value at each of `personal_best_positions`, or infinity if there is none yet."""
        return self._flock.best_losses.copy()

    @property
    def generation(self) -> int:
        """How many times `tell` has been called."""
        return self._flock.generation

    @property
    def inertia(self) -> float:
        """The weight w that the rule now gives to a particle's old velocity."""
        return self._flock.inertia

    def __repr__(self) -> str:
        particles, dimensions = self._flock.positions.shape
        return (
            f"<Swarm of {particles} particles in {dimensions} dimensions: "
            f"generation {self.generation}, best value {self.best_value:.6g}>"
        )

    def _move(self) -> None:
        flock = self._flock
        x, v, bests = flock.positions, flock.velocities, flock.best_positions
        leaders = self.dynamics.neighbourhood.leaders(flock.best_losses)
        rows = max(1, _BLOCK // x.shape[1])
        for start in range(0, len(x), rows):
            block = slice(start, start + rows)
            followed = leaders[block] if isinstance(leaders, np.ndarray) else leaders
            movers = Movers(x[block], v[block], bests[block], bests.take(followed, axis=0))
            self.dynamics.move(flock, movers, self._rng)

    def _scatter(self, shape: tuple[int, ...]) -> Floats:
        positions = self._rng.random(shape)
        return positions.round() if isinstance(self.dynamics.rule, BinaryRule) else positions

    def _to_box(self, units: Floats) -> Floats:
        points = units * self._width
        points += self._lower
        return points

    def _checked(self, values: ArrayLike) -> Floats:
        if not self._is_asked:
            raise RuntimeError("These positions were not asked for. Call ask() before each tell().")
        losses = np.asarray(values)
        if losses.dtype.kind not in "fiu":
            raise TypeError(
                f"values must be real numbers, not {losses.dtype}. Use NaN for failure."
            )
        if losses.shape != (expected := self._flock.best_losses.shape):
            raise ValueError(
                f"values must have shape {expected}, one a particle, not {losses.shape}."
            )
        if losses.item(losses.argmin()) > -math.inf:  # false for NaN too
            return losses
        return np.where(np.isfinite(losses), losses, np.inf)


def _box(lower: ArrayLike, upper: ArrayLike) -> tuple[Floats, Floats]:
    """Check the bounds, and return the lower corner and the widths."""
    try:
        low, high = np.broadcast_arrays(np.array(lower, float), np.array(upper, float))
    except (TypeError, ValueError) as error:
        raise ValueError(f"lower and upper must be numbers of one length: {error}") from None
    if low.ndim != 1 or not low.size:
        raise ValueError(f"Give one bound a dimension, such as [0, 0], not shape {low.shape}.")
    with np.errstate(over="ignore", invalid="ignore"):
        width = high - low
    if (bad := ~np.isfinite(width) | (width < 0)).any():
        axis = bad.argmax()
        raise ValueError(
            f"Dimension {axis} runs from {low[axis]} to {high[axis]}. "
            "Bounds must be finite, in order, and less than 1e308 apart."
        )
    # Rounding must not carry lower + width past the upper wall.
    return low.copy(), np.where(low + width > high, np.nextafter(width, 0), width)
