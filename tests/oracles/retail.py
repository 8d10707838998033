"""Offers, substitutes and differences, from lists of sets, by the slowest and plainest means."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
from scipy import optimize, stats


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


def profile_z(high, low, ratio):
    """The test that the first cell's lift in one 2x2 table is `ratio` times that in the other."""

    def lift(cells):
        return cells[0, 0] * cells.sum() / cells[0].sum() / cells[:, 0].sum()

    def deviance(logits):
        fitted = np.exp(logits).reshape(2, 2, 2)
        fitted *= (tables.sum((1, 2)) / fitted.sum((1, 2)))[:, None, None]
        return 2 * (tables * np.log(tables / fitted)).sum()

    def gap(logits):
        first, second = np.exp(logits).reshape(2, 2, 2)
        return math.log(lift(first) / lift(second) / ratio)

    half = np.array([[0.5, -0.5], [-0.5, 0.5]])
    tables = np.maximum([high - half, low + half], 1e-3)
    start, equal = np.log(tables).ravel(), {"type": "eq", "fun": gap}
    if gap(start) <= 0:
        return 0.0
    return math.sqrt(optimize.minimize(deviance, start, constraints=equal, tol=1e-11).fun)


def _side(y, z, groups, strata, weights, side):
    """One side's records, each with its weight, its residual, and its stratum's size."""
    share, residuals, sizes = np.zeros((3, len(y)))
    for row in np.flatnonzero(side):
        alike = strata == strata[row]
        share[row] = weights[row] * weights[alike & ~side].sum() / weights[alike].sum()
        own = alike & (groups == groups[row])
        means = (np.average(item[own], weights=weights[own]) for item in (y, z))
        sizes[row] = n = own.sum()
        residuals[row] = (y[row] - next(means)) * (z[row] - next(means)) * n / (n - 1)
    return share, residuals, np.maximum(sizes, 2)


def difference_p(y, z, groups, strata, group, weights=None, clusters=None):
    """That a pair is stronger in one group than in the rest. Every stratum has several records."""
    ones, least = np.ones(len(y)), math.inf
    sides = groups == group, groups != group
    plain = [_side(y, z, groups, strata, ones, side) for side in sides]
    drawn = [_side(y, z, groups, strata, ones if weights is None else weights, s) for s in sides]
    for first, second, sign in (y, z, 1), (~y, z, -1), (y, ~z, -1), (~y, ~z, 1):
        held, tables, factors, lifts = first & second, [], [], []
        for share, residuals, sizes in plain:
            cells = np.array(
                [[share @ (a & b) for b in (second, ~second)] for a in (first, ~first)]
            )
            expected = cells[0, 0] - sign * share @ residuals
            tables.append(cells * share.sum() / (share**2 @ (sizes / (sizes - 1))))
            factors.append(expected * cells.sum() / cells[0].sum() / cells[:, 0].sum())
            lifts.append(cells[0, 0] / expected)
        score = profile_z(*tables[::sign], (factors[0] / factors[1]) ** sign)
        variance = 0
        for cells, factor in zip(tables, factors, strict=True):
            a, b = cells[0].sum() / cells.sum(), cells[:, 0].sum() / cells.sum()
            for u, v in (1, 1), (1, 0), (0, 1), (0, 0):
                slope = u * v - np.mean(lifts) * factor * (u * b + v * a - a * b)
                variance += cells[1 - u, 1 - v] * (slope / (factor * a * b * cells.sum())) ** 2
        pooled_t = (lifts[0] - lifts[1]) / math.sqrt(variance)
        expected = [share @ (held - sign * residuals) for share, residuals, _ in drawn]
        mean = np.mean([side[0] @ held / e for side, e in zip(drawn, expected, strict=True)])
        own, rest = (
            share * (held - mean * (held - sign * residuals)) / e
            for (share, residuals, _), e in zip(drawn, expected, strict=True)
        )
        sums = own - rest if clusters is None else np.bincount(clusters, own - rest)
        variance = sums @ sums if clusters is None else len(sums) * sums.var(ddof=1)
        least = min(least, score * min(1, sums.sum() / math.sqrt(variance) / pooled_t))
    choices = 2 * len(set(groups)) if len(set(groups)) > 2 else 2
    if clusters is None:
        return choices * stats.norm.sf(least)
    return choices * stats.t.sf(least, min(len(set(clusters[side])) for side in sides) - 1)
