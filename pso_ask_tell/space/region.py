"""The part of a search's space in which new points may be proposed."""

import copy
import math
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats
from pso_ask_tell.space.conditions import Condition
from pso_ask_tell.space.space import Space


class Region:
    """Today's `space` inside the `full_space` of all the ranges used so far.

    Rows and unit points are the full space's, so history stays valid when ranges change.
    """

    def __init__(self, full_space: Space, space: Space) -> None:
        self.full_space, self.space = full_space, space
        self.columns = np.array([full_space.columns[name] for name in space], np.intp)
        self._fixed: dict[int, float] = {}
        self._forced: set[int] = set()
        self._needed: list[Condition] = []
        self._is_whole = list(space) == list(full_space) and all(
            np.array_equal(getattr(space, bound), getattr(full_space, bound))
            for bound in ("low", "high", "step")
        )

    def holding(self, codes: Mapping[str, float]) -> Region:
        """This region with the named parameters fixed, and active whatever their conditions."""
        region = self.presetting(codes)
        region._forced = self._forced | {self.space.columns[name] for name in codes}
        return region

    def presetting(self, codes: Mapping[str, float]) -> Region:
        """This region with the named parameters fixed wherever their conditions hold."""
        region = copy.copy(self)
        region._fixed = self._fixed | {self.space.columns[n]: code for n, code in codes.items()}
        return region

    def wanting(self, codes: Mapping[str, float]) -> Region:
        """This region with the allowed values nearest to these, and parents that switch them on.

        Values that are already fixed stay, and so does a condition that they rule out.
        """
        columns, row = self.space.columns, self.space.low.copy()
        names = [name for name in codes if name in columns and columns[name] not in self._fixed]
        places = [columns[name] for name in names]
        row[places] = [codes[name] for name in names]
        nearest = self.space.snap(np.clip(row, self.space.low, self.space.high))
        region = self.presetting(dict(zip(names, nearest[places].tolist(), strict=True)))
        region._needed, active = list(self._needed), set(places)
        for conditions, children in reversed(self.space.conditions.items()):
            if active.intersection(children):
                active.update(condition.parent for condition in conditions)
                region._needed += [c for c in conditions if c.parent not in region._fixed]
        return region

    def rows(self, units: Floats, rng: Generator) -> Floats:
        """Turn a batch of unit points into allowed rows."""
        rows = self.full_space.from_unit(units)
        if self._is_whole:
            return self._activate(rows)
        rows = rows[:, self.columns]
        # Clipping would pile every move on one wall of a narrowed range.
        outside = (rows < self.space.low) | (rows > self.space.high)
        rows = np.where(outside, self.space.from_unit(rng.random(rows.shape)), rows)
        return self.widen(self._activate(self.space.snap(rows)))

    def widen(self, rows: Floats) -> Floats:
        """Turn rows of the space into rows of the full space."""
        wide = np.full((*rows.shape[:-1], len(self.full_space)), np.nan)
        wide[..., self.columns] = rows
        return wide

    def complete_row(self, row: Floats) -> Floats:
        """Check that a row of the space has every active parameter, and drop the others."""
        missing = np.isnan(row)
        active = self._activate(np.where(missing, self.space.low, row))
        for name, is_needed in zip(self.space, missing & ~np.isnan(active), strict=True):
            if is_needed:
                raise ValueError(f"Parameter {name!r} is missing. Give every active parameter.")
        return self.widen(active)

    def holds(self, row: Floats) -> bool:
        """Whether a row of the full space could be proposed here."""
        ours = self.space.snap(row[self.columns])
        allowed = self._activate(np.where(np.isnan(ours), self.space.low, ours))
        return np.array_equal(self.widen(allowed), row, equal_nan=True)

    def all_rows(self) -> Iterator[Floats]:
        """Count through every allowed row, like an odometer. Even floats run out in the end."""
        space = self.space
        digits = space.low.copy()
        while True:
            row = self._activate(digits.copy())
            yield self.widen(row)
            turnable = (digits < space.high) & ~np.isnan(row)
            turnable[list(self._fixed)] = False
            if not turnable.any():
                return
            last = np.flatnonzero(turnable)[-1]
            digits[last] = math.nextafter(digits[last] + space.step[last], math.inf)
            digits[last + 1 :] = space.low[last + 1 :]
            space.snap(digits)

    def _activate(self, rows: Floats) -> Floats:
        """Apply the fixed values and blank the inactive parameters, in place."""
        for condition in self._needed:
            rows[..., condition.parent] = condition.nearest(rows[..., condition.parent])
            self.space.snap(rows)
        if self._fixed:
            rows[..., list(self._fixed)] = list(self._fixed.values())
        for conditions, columns in self.space.conditions.items():
            active = np.logical_and.reduce([condition.holds(rows) for condition in conditions])
            loose = [column for column in columns if column not in self._forced]
            rows[..., loose] = np.where(active[..., None], rows[..., loose], np.nan)
        return rows
