"""What one search for drivers asks: the conditions, their test and the checked options."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from itemsift.arrays import Flags
from itemsift.counting.backend import Sampling
from itemsift.data.dataset import Dataset
from itemsift.data.derived import derive
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.miners.drivers.conditions import Conditions
from itemsift.miners.drivers.follow_ups import follow_up_columns
from itemsift.miners.drivers.options import DriverOptions
from itemsift.miners.drivers.rule_test import RuleTest
from itemsift.stats.corrections import ROUNDING

_WITHOUT_STRATA = "Not allowed for: the design strata, as a holdout splits their clusters."


@dataclass
class DriverConfig:
    options: DriverOptions
    test: RuleTest
    allowed: Flags  # by code
    held_out: Dataset | None
    follow_ups: list[Hashable] = field(default_factory=list)  # the columns left out as such
    _critical: dict[int, float] = field(default_factory=dict)

    @classmethod
    def resolve(cls, data: Dataset, options: DriverOptions) -> DriverConfig:
        data, _ = derive(options.designed(data), negate=options.negate, hierarchy=None, level=None)
        data, held_out = (data, None) if options.holdout is None else _split(data, options)
        conditions = Conditions.resolve(data, options.target)
        config = cls(
            options, RuleTest(conditions), conditions.allowed(options.excluding or ()), held_out
        )
        n, n_targets = config.test.margins.sum(1)
        if n_targets in (0, n):
            raise InputError(
                f"{'Every' if n_targets else 'No'} record that can be tested has the target "
                f"{conditions.target_label!r}, so there is nothing to compare."
            )
        if not options.follow_ups:
            columns = follow_up_columns(config.test, config.allowed, config.passing(1))
            config.follow_ups = sorted(columns, key=str)
            config.allowed &= ~np.isin(conditions.groups, list(columns.values()))
        return config

    @property
    def conditions(self) -> Conditions:
        return self.test.conditions

    def log_critical(self, size: int) -> float:
        """The logarithm of the critical value for rules of this many conditions."""
        if size not in self._critical:
            tests = max(n << i for i, n in enumerate(self.conditions.n_rules(size)))
            self._critical[size] = math.log(self.options.alpha) - math.log(max(tests, 2))
        return self._critical[size]

    def passing(self, size: int) -> float:
        """The greatest computed log p that counts as significant."""
        return self.log_critical(size) + ROUNDING


def _split(data: Dataset, options: DriverOptions) -> tuple[Dataset, Dataset]:
    """The records to search and those to hold out, by whole clusters."""
    if not isinstance(data, Transactions):
        raise InputError(
            "holdout takes records that are on this machine. On Spark, split the DataFrame by "
            "cluster, and pass one part to `validate`."
        )
    units = np.arange(data.n_records)
    if (sampling := data.sampling) is not None:
        keys = np.where(sampling.clusters < 0, -1 - units, sampling.clusters)
        if sampling.design_strata is not None:
            keys = keys.astype(np.int64) * sampling.n_design_strata + sampling.design_strata
        units = np.unique(keys, return_inverse=True)[1]
        design = data.design
        if design.design_strata:  # a part may have a lone cluster in one, and so no variance
            omitted = (*design.omitted, _WITHOUT_STRATA)
            design = design._replace(design_strata=None, omitted=omitted)
        data = replace(data, design=design, sampling=Sampling(units, sampling.weights))
    n_units = int(units.max()) + 1
    n_held = round(n_units * (options.holdout or 0))
    if min(n_held, n_units - n_held) < 2:
        noun = "clusters" if data.design.cluster else "records"
        raise InputError(
            f"holdout={options.holdout:g} leaves too few of the {n_units:,} {noun} on one side."
        )
    held = np.random.default_rng(options.seed).permutation(n_units)[units] < n_held
    return data.among(~held), data.among(held)
