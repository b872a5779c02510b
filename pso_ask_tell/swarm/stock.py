"""Random numbers drawn for many generations at once.

In a small swarm a NumPy call costs more than its arithmetic, and most calls only shape random
numbers. Those do not depend on where the particles are, so they can be made in bulk.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numpy.random import BitGenerator, Generator

Drawn = TypeVar("Drawn")


class StockedGenerator(Generator):
    """A generator that keeps each part's draws for the next `moves` moves."""

    def __init__(self, bit_generator: BitGenerator, moves: int = 1) -> None:
        super().__init__(bit_generator)
        self.moves = moves
        self.stocks: dict[type, tuple[object, tuple[int, ...], list[Any]]] = {}

    def __reduce__(self) -> Any:
        return type(self), (self.bit_generator, self.moves), vars(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)


def for_one_move[Drawn](
    part: object, shape: tuple[int, ...], rng: Generator, draw: Callable[[int], list[Drawn]]
) -> Drawn:
    """`draw(n)` makes what `part` needs for n moves of `shape`. A plain generator keeps none."""
    if not isinstance(rng, StockedGenerator):
        return draw(1)[0]
    owner, their_shape, stock = rng.stocks.get(type(part), (None, (), []))
    if not stock or owner is not part or their_shape != shape:
        stock = draw(rng.moves)
        rng.stocks[type(part)] = part, shape, stock
    drawn: Drawn = stock.pop()
    return drawn
