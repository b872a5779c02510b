"""Every number in the search that was chosen by measurement. Formulas keep their own."""

from dataclasses import dataclass

type ByWidth = tuple[float, float]


@dataclass(frozen=True)
class Constants:
    # Scouting
    scouted_span: float = 0.7
    """The central share of each range that the first trials cover."""
    short_list: int = 8
    written_list: int = 64
    list_trials: int = 16
    """In so many first trials, a short list's values and a written one's ends go first."""
    scattered_points: int = 16
    """Random points drawn at a time when no move is of use."""

    # Moves
    max_moves: int = 256
    min_moves: int = 64
    max_moved_numbers: int = 50_000
    """Moves times their width, which bounds an ask's cost in a wide space."""
    rounds: int = 3
    survivors: int = 12
    """For one ask the swarm moves so many times, each time from so many of its best moves."""
    long_search: int = 500
    """Past so many results trials must be cheap, so an ask makes do with one round."""
    escape_rate: float = 2.0
    """Coordinates kicked when all the usual moves repeat known points."""
    least_loyalty: float = 0.4
    most_loyalty: float = 1.0
    """How strongly a move keeps its choices: at 0.5 the root of their number change, at 1 one."""

    # Looking elsewhere
    plateau_window: int = 20
    chance_ties: int = 3
    plateau_chance: float = 2.0
    """The chance, for each share of the latest results that tie with the best beyond chance."""
    long_stall: int = 25
    stall_chance: float = 0.2
    """The chance rises to this between one and two long stalls."""
    max_chance: float = 0.8

    # The training set
    training_size: int = 80
    recommend_size: int = 300
    best_share: float = 2 / 3
    """Of a full training set, the share that are the best results. The rest are the latest."""
    max_pending: int = 64
    max_opening_failures: int = 4
    """A longer opening run of failures may only show a set-up since mended, and is left out."""
    refit_growth: float = 1 / 8
    max_refit_gap: int = 25

    # Outliers
    bulk_share: float = 0.5
    blow_up: float = 30.0
    """Past the bulk, a loss this many times further from the best than the last has blown up."""
    outlier_score: float = 2.5
    witnesses: int = 4
    beside: float = 0.1
    false_lead: float = 10.0
    """A best is false if it leads the trials beside it by this many times their own scatter."""

    # Noise
    evident_noise: float = 0.1
    closest_pairs: int = 6
    evident_jitter: float = 0.015
    """Losses are noisy if the model says so, and the closest pairs differ by this share of all."""
    caution: float = 0.5
    """Standard deviations held against a result whose luck is in doubt."""

    # The Gaussian process, in standard deviations of the warped losses. Most are priors' medians.
    length: float = 0.5
    """For four parameters. Lengths grow with the root of their number."""
    choice_length: float = 1.4
    bend: float = 1.5
    hugging: float = 0.1
    forgotten_log_cost: float = 1.5
    """A best this near an end may lack a log scale, at these log odds against for each range."""
    detail: float = 0.3
    detail_length: float = 0.25
    slope: float = 0.5
    curvature: float = 0.2
    choice_slope: float = 0.4
    noise: float = 0.04
    noise_spread: float = 1.5
    closest_zoom: float = 1e-3
    wide_at: tuple[int, int] = 10, 20
    """Between so many numbers a trial, each `ByWidth` goes from its first value to its second."""
    idle_tail: ByWidth = 0, 0.4
    """How much heavier a log length's upper tail is than a normal's. Among many, most are idle."""
    fit_steps: ByWidth = 20, 50
    warp_knee: float = 0.3
    """The quantile of the losses below which a warp stays nearly linear."""
    pessimism: float = 0.5
    pessimism_spread: float = 0.7
    """Results cluster where losses are good, so an unvisited place is likely worse than they."""
    wall_pessimism: float = 0.15
    wall_spread: float = 0.45
    """People centre their ranges on what they expect, but are often wrong."""
    uncrowded: int = 10
    max_crowding: float = 6
    """Past so many numbers the walls' pessimism grows in step, up to this factor."""

    # Learning curves
    first_rung: float = 8
    earliest_rung: float = 32
    last_rung: float = 1.5
    """Trials are judged between a whole training divided by these. The second must be earned."""
    far_rung: float = 4
    far_trials: int = 20
    min_far_trials: int = 2
    agreement: float = 0.3
    """It is earned if early ranks agree so well with later ones, in the latest that went so far."""
    curve_rows: int = 150
    memory: float = 2.0
    curve_slope: float = 0.5
    curve_walk: float = 0.3
    late: float = 1.2
    """The warp's knee is set by losses no earlier than this, which are the ones that count."""
    other_metric: float = 0.5
    """So early is a curve's end taken to be, if the final loss is another metric."""
    few_pruned: float = 0.25
    """With a smaller share of trials pruned, final losses alone can steer a trust region."""
    hopeless: float = 1.2
    """A trial is stopped if its forecast is this many standard deviations behind the best."""
    leniency: float = 0.3
    """Otherwise it goes on while a step of it is worth this share of a new trial's."""
    recent_stops: int = 9
    hasty_stops: int = 3
    """Another pruner sets the pace once it has stopped so many trials at untrusted steps."""
    pace_quantile: float = 0.9
    """The pace is taken to be that of the finished trial that is so slow among them."""
    least_lag: float = 0.3
    pace_weight: float = 0.7
    """The power of the chance to keep up. It is below 1 because an early stop costs little."""

    # Earlier searches
    earlier_models: int = 5
    earlier_trials: int = 60
    """For each model."""
    earlier_gap: float = 0.15
    """Of trials closer than this only the best is kept, or their ranks would make a needle."""
    earlier_spread: float = 0.7
    """The prior spread of the weight that all earlier searches get together."""
    informed_scouts: int = 3
    """Fewer starting points will do when there are earlier searches to go by."""

    # Costs
    thrift: float = 1.5
    """The power of its cost by which a point's worth is divided."""
    negligible_cost: float = 0.01
    """A share of all that has been spent."""
    cost_ridge: float = 0.03
    fixed_cost_spread: float = 0.3
    """How far from proportional to its steps a stopped trial's cost may be."""

    # Acquisition
    boldness: tuple[float, ...] = 1.2, 0.8
    boldness_at: tuple[int, ...] = 20, 50
    """The factor on the model's spread after so many results: first explore, then exploit."""
    long_shots_after: int = 8
    boldness_a_rung: float = 1.6
    """Each earlier rung that a study has earned halves the cost of a long shot."""
    least_noise: float = 0.03
    small_batch: int = 8
    """With more points pending than this, they are believed worse than predicted."""
    optimism: float = 1.0
    """Standard deviations of hope about each of several objectives."""
    hypervolume_rays: int = 64
    beyond_front: float = 1.5
    """The hypervolume's reference point lies this many front widths past the front."""

    # The trust region
    trust_after: int = 20
    trust_patience: int = 3
    """It opens after so many results in all, and so many since the last gain."""
    trust_period: int = 3
    """One ask in this many still looks at the whole space."""
    trust_trials_per_parameter: float = 2.5
    relevant_margin: float = 1.5
    """So many parameters are taken to matter for each that dominates the length scales."""
    trust_min_trials: int = 6
    trust_reach: float = 0.35
    trust_length: float = 0.6
    """Its radius and its length scale, as shares of the distance to the furthest of its trials."""
    trust_share_of_moves: float = 0.25
    trust_noise: float = 0.05
    trust_pessimism: float = 0.5


TUNED = Constants()
