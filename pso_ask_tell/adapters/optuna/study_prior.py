"""A study's prior. The study keeps a copy, so that no later run needs the earlier searches."""

from collections.abc import Collection, Mapping

from optuna.distributions import BaseDistribution
from optuna.study import Study

from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.distributions import code_of
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer import codec
from pso_ask_tell.prior.prior import NO_PRIOR, Point, Prior
from pso_ask_tell.space.discovery import UNFIT

_KEY = "pso_ask_tell:prior"
_FORMAT = Format()


class StudyPrior:
    """The prior that the sampler was given, or else the one in the study."""

    def __init__(self, study: Study, given: Prior) -> None:
        self._prior, self._is_stored = given or _stored(study), not given

    def in_codes(self, distributions: Mapping[str, BaseDistribution]) -> Prior:
        return self._prior.translated(lambda point: _codes(distributions, point))

    def hint(self, number: int, name: str, asked: BaseDistribution) -> float | None:
        """The code for a name that no result speaks of yet, if this trial's hint has one."""
        hints = self._prior.hints[number : number + 1]
        return _codes({name: asked}, hints[0]).get(name) if hints else None

    def settle(self, study: Study, names: Collection[str], *, are_all: bool) -> None:
        """Store the prior once it is seen to fit. Refuse it if these `names` are all there are."""
        if self._is_stored:
            return
        try:
            self._prior.check_overlap(names)
        except ValueError:
            if are_all:
                raise
        else:
            _store(study, self._prior)
            self._is_stored = True


def _stored(study: Study) -> Prior:
    attrs = private.study_attrs(study)
    if _KEY not in attrs:
        return NO_PRIOR
    data = _FORMAT.upgraded(attrs[_KEY], attrs[_KEY]["version"], f"The study's {_KEY}")
    groups = [attrs[f"{_KEY}:{index}"] for index in range(data["n_groups"])]
    return Prior.from_data({"hints": data["hints"], "groups": groups}, codec.load)


def _store(study: Study, prior: Prior) -> None:
    data = prior.to_data(codec.dump_data)
    for index, group in enumerate(data["groups"]):  # MySQL holds 64 KB an attribute
        private.write_study_attr(study, f"{_KEY}:{index}", group)
    head = {"version": _FORMAT.version, "hints": data["hints"], "n_groups": len(data["groups"])}
    private.write_study_attr(study, _KEY, head)


def _codes(distributions: Mapping[str, BaseDistribution], point: Point) -> Point:
    codes = {n: code_of(distributions[n], v) for n, v in point.items() if n in distributions}
    return {name: code for name, code in codes.items() if code != UNFIT}
