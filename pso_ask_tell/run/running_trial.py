"""What an objective is handed to report its learning curve."""

from pso_ask_tell.optimizer.curves import StoppingRule, Training
from pso_ask_tell.optimizer.directions import Directions


class RunningTrial:
    """The second argument of an objective that takes two.

    It carries what the search knew when the trial began, so it works on any executor.

    Args:
        directions, rule: Internal: `minimize` makes these objects.

    Attributes:
        number: The number that the finished `Trial` will have.
        training: Internal: what has been reported so far.
    """

    def __init__(self, number: int, directions: Directions, rule: StoppingRule) -> None:
        self.number = number
        self.training = Training()
        self._directions, self._rule = directions, rule

    def report(self, value: float, step: int) -> None:
        """Note the objective's `value` after `step`, such as an epoch."""
        self.training.report(*self._directions.report(value, step))

    def should_prune(self) -> bool:
        """Whether to stop. If so, return the latest value, and the trial counts as pruned."""
        return self.training.should_stop(self._rule)
