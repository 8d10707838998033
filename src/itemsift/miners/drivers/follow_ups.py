"""Questions that only people with one value of the target were asked, and so give it away."""

from collections.abc import Hashable

import numpy as np

from itemsift.arrays import Code, Flags
from itemsift.miners.drivers.rule_test import RuleTest


def follow_up_columns(test: RuleTest, allowed: Flags, max_log_p: float) -> dict[Hashable, int]:
    """By name, the group of each column whose answers, beyond chance, all lie on one side."""
    conditions, data = test.conditions, test.data
    if data.layout not in ("table", "onehot"):
        return {}
    names = conditions.column_names
    is_blank = [label == f"{name}=missing" for label, name in zip(data.labels, names, strict=True)]
    is_open = np.isin(conditions.groups, conditions.groups[allowed])
    answers = np.flatnonzero(is_open & ~data.negated & ~np.array(is_blank, bool)).astype(Code)
    if not len(answers):
        return {}
    parts = (answers[rows, None] for rows in test.batches(len(answers), 1))
    tables = [test.backend.last_against_rest(test.with_target(part)).sum(2) for part in parts]
    coverage, count = np.concatenate(tables)[:, 2:].T
    groups, (n, n_targets) = conditions.groups[answers], test.margins.sum(1)
    # A record that has a number holds one side of each of its column's cut points.
    is_cut = np.array([label in conditions.thresholds for label in data.decode(answers)])
    shares = np.where(is_cut, 2 / np.bincount(groups, is_cut)[groups].clip(1), 1)
    found: dict[Hashable, int] = {}
    for side, n_side in (count, n_targets), (coverage - count, n - n_targets):
        rows = np.flatnonzero(np.bincount(groups, coverage - side)[groups] == 0)
        n_answered = (
            np.bincount(groups, side * shares)[groups[rows]].round().astype(int).clip(max=n_side)
        )
        pairs = np.stack(np.broadcast_arrays(n, n_side, n_answered, n_answered), 1)[..., None]
        for row in rows[test.score(pairs).log_p <= max_log_p].tolist():
            found[names[answers[row]] or data.labels[answers[row]]] = int(groups[row])
    return found
