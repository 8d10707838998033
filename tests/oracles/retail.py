"""Offers, substitutes and differences, from lists of sets, by the slowest and plainest means."""

import numpy as np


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
