"""The symmetric PSO paper's Tables 1 to 4 and Figures 1 to 4, from this library's parts.

python -m benchmarks.paper        prints the tables and draws docs/images/paper.png
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import pso_ask_tell as pso

EDGE = np.full(30, 5.12)
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "paper.png"


def sphere(x):
    return (x**2).sum(axis=1)


def rastrigin(x):
    return (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1)


def flights(function, generations, runs, watch=lambda swarm: swarm.best_value, **parts):
    """What `watch` sees after each generation of each run. The paper clips to the box."""
    dynamics, seen = pso.Dynamics(boundary=pso.Clip()).replace(**parts), []
    for seed in range(runs):
        swarm = pso.Swarm(-EDGE, EDGE, 30, dynamics=dynamics, seed=seed)
        for _ in range(generations):
            swarm.tell(function(swarm.ask()))
            seen.append(watch(swarm))
    return np.reshape(seen, (runs, generations))


def table_1():
    print("Table 1: α from w = 0.1, c = 0.4, σ² = 0.25 (paper's value in brackets)")
    for change, paper in [
        ({}, 0.811), ({"w": 0.15}, 0.912), ({"w": 0.16}, 1.006), ({"c": 0.44}, 0.960),
        ({"c": 0.48}, 1.124), ({"variance": 0.3}, 0.953), ({"variance": 0.375}, 1.167),
    ]:  # fmt: skip
        w, c, variance = ({"w": 0.1, "c": 0.4, "variance": 0.25} | change).values()
        print(f"  {change}: {pso.alpha(w, c, c, variance):.3f} [{paper}]")
    print(f"  α reaches 1 at {pso.alpha_margins(0.1, 0.4, 0.4, 0.25)}")


def figure_1(curves, rates):
    print("Figure 1: best value on the sphere, mean of 20 runs")
    rules = {f"α = {a}": pso.SymmetricRule.from_alpha(a) for a in (0.8, 0.95, 1.0)}
    usual = pso.SymmetricRule(0.729, 1.5, 1.5, pso.Normal(0.01))
    for label, rule in (rules | {f"α = {usual.alpha:.4f}": usual}).items():
        best = flights(sphere, 200, 20, rule=rule).mean(axis=0)
        rate = (best[-1] / best[0]) ** (1 / 199)
        print(
            f"  {label}, w = {rule.w:.4f}: {best[0]:.0f} to {best[-1]:.3g}, {rate:.4f} a generation"
        )
        curves.semilogy(best, label=label)
        rates.plot([label] * 2, [rule.alpha, rate], color="lightgrey", zorder=0)
        marks = rates.scatter(label, rule.alpha, c="C0"), rates.scatter(label, rate, c="C3")
    curves.set(title="Figure 1: the sphere", xlabel="generation", ylabel="best value")
    curves.legend()
    rates.set(title="Figure 1: α is not the rate")
    rates.legend(marks, ["α", "measured rate"])


def table_2(means, paths):
    print("Table 2: velocity at step 10, over 200,000 draws")
    rng = np.random.default_rng(0)
    for colour, factors, paper in [
        ("C3", pso.Uniform(0, 1), 5.3428),
        ("C0", pso.Uniform(-0.5, 0.5), 0.0424),
    ]:
        rule, steps = pso.InertiaRule(0.729, 1.5, 1.5, factors), [np.ones((200_000, 1))]
        for _ in range(10):
            steps.append(rule.velocity(rule.w * steps[-1], *np.ones((2, 200_000, 1)), rng))
        v = np.hstack(steps)
        mean, spread = v.mean(axis=0), v.std(axis=0)
        print(
            f"  {factors}: mean {mean[-1]:.4f} [{paper}], variance {spread[-1] ** 2:.4f} [0.7989]"
        )
        means.plot(mean, colour, label=f"U({factors.low}, {factors.high})")
        means.fill_between(range(11), mean - spread, mean + spread, color=colour, alpha=0.2)
        paths.plot(v[:20].T, colour, alpha=0.4, linewidth=0.8)
    means.set(title="Figure 2: mean velocity ± one s.d.", xlabel="step")
    means.legend()
    paths.set(title="Figure 2: twenty paths each", xlabel="step")


def table_3(bars, spreads):
    print("Table 3: best value after 200 generations, mean of 20 runs")
    rule = pso.SymmetricRule(factors=pso.Uniform(-1, 1))
    for offset, colour, label, inertia, papers in [
        (-0.2, "C3", "linear", pso.LinearInertia(200), (93.2, 231)),
        (0.2, "C0", "adaptive", pso.AdaptiveInertia(), (13.1, 133)),
    ]:
        parts = {"rule": rule, "inertia": inertia}
        finals = [flights(f, 200, 20, **parts)[:, -1].mean() for f in (sphere, rastrigin)]
        pairs = (f"{ours:.1f} [{theirs}]" for ours, theirs in zip(finals, papers, strict=True))
        print("  {}: sphere {}, Rastrigin {}".format(label, *pairs))
        bars.bar(np.arange(2) + offset, finals, 0.4, color=colour, label=label)
        bars.scatter(
            np.arange(2) + offset,
            papers,
            c="k",
            marker="_",
            s=900,
            label="paper" if offset > 0 else None,
        )
        spread = flights(sphere, 200, 5, lambda swarm: swarm.positions.var(axis=0).mean(), **parts)
        spreads.plot(spread.mean(axis=0), colour, label=label)
    bars.set(title="Figure 3: final value", xticks=[0, 1], xticklabels=["sphere", "Rastrigin"])
    bars.legend(markerscale=0.5)
    spreads.set(title="Figure 4: variance of positions", xlabel="generation")
    spreads.legend()


def table_4():
    print("Table 4: Rastrigin after 2,000 generations, 50 runs")
    for rule, mean, spread in [
        (pso.InertiaRule(), 116.39, 35.90),
        (pso.SymmetricRule(), 59.17, 14.47),
    ]:
        finals = flights(rastrigin, 2000, 50, rule=rule)[:, -1]
        errors = (finals.mean() - mean) / (np.hypot(finals.std(ddof=1), spread) / 50**0.5)
        print(
            f"  {type(rule).__name__}: {finals.mean():.2f} ± {finals.std(ddof=1):.2f} "
            f"[{mean} ± {spread}], {errors:+.1f} standard errors of the difference"
        )
    finals = flights(rastrigin, 2000, 50, rule=pso.InertiaRule(), boundary=pso.Reflect())[:, -1]
    print(f"  InertiaRule, reflected at the walls: {finals.mean():.2f} ± {finals.std(ddof=1):.2f}")


def main():
    figure = Figure(figsize=(13, 7), layout="constrained")
    axes = figure.subplots(2, 3).T
    table_1()
    figure_1(*axes[0])
    table_2(*axes[1])
    table_3(*axes[2])
    table_4()
    figure.savefig(PICTURE, dpi=80)


if __name__ == "__main__":
    main()
