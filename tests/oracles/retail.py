"""Offers, substitutes and differences, from lists of sets, by the slowest and plainest means."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
from scipy import stats


def offer_scores(baskets, weights, basket, head=None, strata=None):
    """Each item's score, with one ridge regression for each item of the head."""
    items = sorted({item for one in baskets for item in one})
    x = np.array([[item in one for item in items] for one in baskets], float)
    w = np.array(weights) * x.sum() / (np.array(weights) @ x.sum(1))
    totals, strata = w @ x, np.array(strata or [0] * len(x))
    common = np.argsort(-totals, kind="stable")[:head].tolist()
    alike = x.copy()  # as if every stratum had the means of the whole
    for t in set(strata):
        alike[strata == t] += totals / w.sum() - np.average(x[strata == t], 0, w[strata == t])
    partners, scores = w * (x.sum(1) - 1), {}
    for j, item in enumerate(items):
        links = {}
        if j in common:
            others = [i for i in common if i != j]
            design = alike[:, others].T * w
            ridge = design @ alike[:, others] + np.diag(100 + totals[others] / 2)
            links = dict(zip(others, np.linalg.solve(ridge, design @ alike[:, j]), strict=True))
        for i in set(range(len(items))) - set(links):
            expected = 0
            for t in set(strata):
                own = (partners * (strata == t)) @ x
                expected += own[i] * own[j] / own.sum()
            excess = max(w @ (x[:, i] * x[:, j]) - expected, 0) * (x[:, i] @ x[:, j] > 1)
            links[i] = excess / 2 / (100 + 1.5 * totals[i])
        if item not in basket:
            scores[item] = 0.1 * totals[j] / w.sum() + sum(links[items.index(i)] for i in basket)
    return scores


def _margins(baskets, keys, y, z):
    """By key: the baskets, those with y, those with z and those with both."""
    tables = defaultdict(lambda: np.zeros(4, int))
    for basket, key in zip(baskets, keys, strict=True):
        tables[key] += [1, y in basket, z in basket, y in basket and z in basket]
    return tables


def _lower_tail(tables):
    mass = np.ones(1)
    for n, y, z, _ in tables:
        mass = np.convolve(mass, stats.hypergeom.pmf(range(min(y, z) + 1), n, y, z))
    return mass[: sum(table[3] for table in tables) + 1].sum()


def substitutes(baskets, alpha=0.05, strata=None, by_size=True):
    """Each significant pair, with its count, expected count and p, the greatest deficit first."""
    items, found = sorted({item for basket in baskets for item in basket}), []
    strata = strata or [0] * len(baskets)
    known = [(basket, t) for basket, t in zip(baskets, strata, strict=True) if t is not None]
    baskets = [basket for basket, _ in known]
    for pair in combinations(items, 2):
        tables = _margins(baskets, [(t, len(b) * by_size) for b, t in known], *pair)
        count = sum(table[3] for table in tables.values())
        if by_size:
            big = {key: table for key, table in tables.items() if key[1] > 1}
            expected = sum((s - 1) / s * y * z / n for (_, s), (n, y, z, _) in big.items())
            trials = min(sum(big.values())[1:3])
            others = _margins(baskets, [(t, len(b - {*pair})) for b, t in known], *pair)
            p = _lower_tail([table for key, table in others.items() if key[1]])
            p = max(p, stats.binom.cdf(count, trials, expected / trials) if trials else 1)
        else:
            expected = sum(y * z / n for n, y, z, _ in tables.values())
            p = _lower_tail(list(tables.values()))
        if p <= alpha / 2 / math.comb(len(items), 2):
            found.append((pair, count, expected, p))
    return sorted(found, key=lambda row: (row[1] - row[2], row[0]))


def scaled_by_cluster(baskets, clusters, y, z, p):
    """A deficit's p, scaled by the design effect within basket sizes."""
    tables, scores = _margins(baskets, map(len, baskets), y, z), []
    for basket in baskets:
        n, n_y, n_z, _ = tables[len(basket)]
        scores.append(((y in basket) - n_y / n) * ((z in basket) - n_z / n))
    sums = Counter()
    for cluster, score in zip(clusters, scores, strict=True):
        sums[cluster] += score
    plain, design = (len(units) * np.var(units, ddof=1) for units in (scores, list(sums.values())))
    return max(stats.t.sf(min(1, math.sqrt(plain / design)) * stats.norm.isf(p), len(sums) - 1), p)
