"""Every number in the search that was chosen by measurement. Formulas keep their own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # Scouting
    scouted_span: float = 0.6
    """The central share of each range that the first trials cover."""
    scattered_points: int = 16
    """Random points drawn at a time when no move is of use."""

    # Moves
    max_moves: int = 384
    min_moves: int = 64
    max_moved_numbers: int = 50_000
    """Moves times their width, which bounds an ask's cost in a wide space."""
    escape_rate: float = 2.0
    """Coordinates kicked when all the usual moves repeat known points."""
    choice_loyalty: float = 0.5
    """How strongly a particle that nothing pulls keeps its choices."""

    # The training set
    training_size: int = 80
    best_share: float = 2 / 3
    """Of a full training set, the share that are the best results. The rest are the latest."""
    max_pending: int = 64
    max_opening_failures: int = 4
    """A longer opening run of failures may only show a set-up since mended, and is left out."""
    refit_growth: float = 1 / 8
    max_refit_gap: int = 25

    # The Gaussian process. Its priors are log-normal, and these are their medians.
    length: float = 0.55
    """For four parameters. Lengths grow with the root of their number."""
    choice_length: float = 1.4
    detail_length: float = 0.25
    trend: float = 1.0
    detail: float = 0.35
    noise: float = 0.04
    closest_zoom: float = 1e-3
    fit_steps: int = 20
    warp_knee: float = 0.4
    """The quantile of the losses below which a warp stays nearly linear."""
    pessimism: float = 3.0
    """Results cluster where losses are good, so an unvisited place is likely worse than they."""
    wall_pessimism: float = 0.5

    # Acquisition
    least_noise: float = 0.03
    small_batch: int = 8
    """With more points pending than this, they are believed worse than predicted."""
    optimism: float = 1.0
    """Standard deviations of hope about each of several objectives."""
    hypervolume_rays: int = 64
    beyond_front: float = 1.5
    """The hypervolume's reference point lies this many front widths past the front."""

    # The trust region
    trust_after: int = 22
    trust_patience: int = 3
    """It opens after so many results in all, and so many since the last gain."""
    trust_period: int = 3
    """One ask in this many still looks at the whole space."""
    trust_trials_per_parameter: float = 2.5
    trust_min_trials: int = 6
    trust_reach: float = 0.35
    trust_length: float = 0.6
    """Its radius and its length scale, as shares of the distance to the furthest of its trials."""
    trust_share_of_moves: float = 0.25
    trust_detail: float = 1e-3
    trust_noise: float = 0.05
    trust_pessimism: float = 0.5


TUNED = Constants()
