"""The ask/tell loop, ready-made."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from os import PathLike
from typing import Any

from pso_ask_tell import _checks
from pso_ask_tell.optimizer.costs import Cost, checked_option
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.run.backlog import Backlog
from pso_ask_tell.run.budget import Budget
from pso_ask_tell.run.checkpoint import locked
from pso_ask_tell.run.display import print_trial
from pso_ask_tell.run.objective import Catch, Objective, ObjectiveEvaluator
from pso_ask_tell.run.scheduler import Callback, Scheduler
from pso_ask_tell.run.windows import Window
from pso_ask_tell.run.workers import ExecutorWorkers, Workers
from pso_ask_tell.space.parameters import Parameter


def minimize(
    objective: Objective,
    space: Mapping[str, Parameter] | Optimizer,
    n_trials: int | None = None,
    *,
    direction: str | Sequence[str] | None = None,
    seed: int | None = None,
    prior: Any = None,
    cost: Cost = None,
    timeout: float | None = None,
    patience: int | None = None,
    callbacks: Iterable[Callback] = (),
    catch: Catch = (),
    executor: Executor | None = None,
    n_workers: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = False,
    verbose: bool = False,
    **options: Any,
) -> Optimizer:
    """Search until a limit is reached or no point is left, and return the optimizer.

    An error that is not caught, or Ctrl-C, is raised once the finished trials are saved. It
    carries the search so far as its `optimizer` attribute.

    Args:
        objective: Takes a dict of parameters. Returns the value, or a dict of the arguments of
            `Optimizer.tell`, such as `{"value": loss, "constraints": [size - limit]}`. If it
            takes a second argument, that is a `RunningTrial`, to report steps and stop early.
        space: The parameters, or an `Optimizer` to go on with.
        n_trials: Results in all, counting those of a checkpoint or a given optimizer.
        direction: "minimize" (the default), "maximize", or a list of them.
        seed: Makes the search repeatable.
        prior: Earlier searches or settings to start from, as in `Optimizer`.
        cost: "duration", or a function of the finished `Trial`, to prefer cheap trials.
        timeout: Seconds after which no trial starts.
        patience: Stop after this many results without a better one.
        callbacks: Called with the optimizer and each finished trial. Return True to stop.
        catch: Errors of the objective that count as failed trials.
        executor: Runs the trials. A new one starts whenever any finishes.
        n_workers: How many trials to keep running on the executor.
        checkpoint: A file to save to as trials finish, and to resume from if it exists.
        progress: Whether to show a progress bar.
        verbose: Whether to print a line for each trial.
        **options: Passed to `Optimizer`: `guide`, `n_particles` and so on.
    """
    if n_trials is None and timeout is None and patience is None:
        raise ValueError("The search would never end. Give n_trials, timeout or patience.")
    if (executor is None) != (n_workers is None):
        raise ValueError(
            "Give executor and n_workers together: n_workers trials run on it at once."
        )
    named = {"direction": direction, "seed": seed, "prior": prior}
    options |= {name: value for name, value in named.items() if value is not None}
    if isinstance(space, Optimizer) and options:
        raise TypeError(
            f"{', '.join(options)} cannot change an existing Optimizer. Leave them out."
        )
    listeners = [*([print_trial] if verbose else []), *callbacks]
    if not all(map(callable, listeners)):
        raise TypeError(f"callbacks must be a list of functions, not {callbacks!r}.")
    budget, cost = Budget(n_trials, timeout, patience), checked_option(cost)
    window = Window(1 if n_workers is None else _checks.integer("n_workers", n_workers, 1))
    optimizer = space if isinstance(space, Optimizer) else Optimizer(space, **options)
    evaluator = ObjectiveEvaluator(objective, optimizer, catch)
    with nullcontext() if checkpoint is None else locked(checkpoint, {}) as file:
        backlog = file.resume(optimizer, budget) if file else Backlog()
        Scheduler(
            optimizer,
            evaluator,
            Workers() if executor is None else ExecutorWorkers(executor, window.size),
            window,
            budget,
            checkpoint=file,
            backlog=backlog,
            callbacks=listeners,
            progress=progress,
            cost=cost,
        ).run()
    return optimizer
