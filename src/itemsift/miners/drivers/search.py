"""Running one search for drivers."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code
from itemsift.data.labels import by_label
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.miner import DriverMiner
from itemsift.miners.drivers.selection import Selection
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import LevelwiseSearch


class Searched(NamedTuple):
    selection: Selection
    size: int  # the number of conditions up to which it is exact
    is_cut: bool  # whether the next size was left out as too much work


def search(config: DriverConfig, budget: Budget, threads: int) -> Searched:
    """The answer for all sizes or, if `budget` stops the search, for those that were finished."""
    data, selection = config.test.data, Selection(config)
    codes = by_label(np.flatnonzero(config.allowed), data.labels)
    codes = codes[np.argsort(-data.counts[codes], kind="stable")]
    order = np.append(config.conditions.target, codes).astype(Code)
    size, work_left = 0, config.options.work_budget
    with budget:
        miner = DriverMiner(config, selection, budget)
        levelwise = LevelwiseSearch(data, order, budget, threads, np.zeros(1, int))
        levelwise.n_uncounted = 1  # the target
        while not levelwise.exhausted and size < (config.options.max_size or math.inf):
            if (work_left := work_left - miner.prepare(levelwise, work_left)) < 0:
                break
            levelwise.grow(miner)
            miner.finish_size()
            size += 1
    return Searched(selection, size, work_left < 0)
