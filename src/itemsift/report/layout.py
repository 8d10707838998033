"""Placing labelled boxes so that linked ones are near and none overlap. Lengths are in pixels."""

from collections import Counter

import numpy as np

from itemsift.arrays import Floats, Ints

WIDTH = 900
_GAP = np.array([12.0, 14.0])  # between boxes
_GROUP_GAP = 26
_SMALL_GROUP = 7  # boxes; two such groups fit side by side
_SETTLING_STEPS = 150
_ROUNDING = 1e-6


def arrange(sizes: Floats, links: Ints) -> tuple[Floats, Ints]:
    """Each box's centre, and the number of its connected group. The largest group comes first."""
    distances, degrees = _distances(len(sizes), links), np.bincount(links.ravel())
    leaders = np.isfinite(distances).argmax(1)  # each group's first box
    centres, groups = np.empty_like(sizes), np.empty(len(sizes), int)
    filled = np.zeros(WIDTH + _GROUP_GAP)  # how far down each column of pixels is taken
    for group, (leader, _) in enumerate(Counter(leaders.tolist()).most_common()):
        members = np.flatnonzero(leaders == leader)
        boxes, shape = sizes[members], _shape(distances[np.ix_(members, members)])
        places = _separated(shape * _room(boxes, degrees[members].mean()), boxes)
        places -= (places - boxes / 2).min(0)
        width, height = (places + boxes / 2).max(0).astype(int) + _GROUP_GAP
        tops = np.lib.stride_tricks.sliding_window_view(filled, width).max(1)
        left = tops.argmin()
        centres[members], groups[members] = places + np.array([left, tops[left]]), group
        filled[left : left + width] = tops[left] + height
    return centres, groups


def _distances(n: int, links: Ints) -> Floats:
    """The shortest paths, where a link is longer the more its ends differ in their neighbours."""
    linked = np.zeros((n, n), bool)
    linked[links[:, 0], links[:, 1]] = linked[links[:, 1], links[:, 0]] = True
    distances = np.where(linked, (linked[:, None] ^ linked).sum(2) ** 0.4, np.inf)
    np.fill_diagonal(distances, 0)
    for via in range(n):
        np.minimum(distances, distances[:, via, None] + distances[via], out=distances)
    return distances


def _shape(distances: Floats) -> Floats:
    """Points in a centred unit square that follow the distances, by stress majorization."""
    if len(distances) == 2:
        return np.array([[0, -0.5], [0, 0.5]])
    weights = np.where(distances > 0, np.maximum(distances, 1) ** -2, 0)
    centring = np.eye(len(distances)) - 1 / len(distances)
    scales, axes = np.linalg.eigh(centring @ distances**2 @ centring / -2)  # classical scaling
    jitter = np.random.default_rng(0).normal(0, 0.05, (len(distances), 2))
    points = (axes[:, -2:] * np.sqrt(np.abs(scales[-2:])) + jitter) @ [1j, 1]
    for _ in range(_SETTLING_STEPS):
        apart = points[:, None] - points
        wanted = points + apart * (distances / (np.abs(apart) + 1e-9))
        points = (weights * wanted).sum(1) / weights.sum(1)
    points -= points.mean()
    points /= np.exp(0.5j * np.angle((points**2).sum()))  # the long way lies across
    places = np.column_stack([points.real, points.imag])
    places -= (places.max(0) + places.min(0)) / 2
    return np.asarray(places / np.maximum(np.ptp(places, axis=0), 0.5))


def _room(sizes: Floats, links_per_box: float) -> Floats:
    """The width and height to spread over: more for big boxes, and where many lines must pass."""
    boxes_across = (np.sqrt(len(sizes)) - 0.4) * links_per_box**0.25
    room = (sizes.mean(0) + _GAP) * boxes_across * np.array([1.05, 1.4])
    widest = WIDTH if len(sizes) > _SMALL_GROUP else WIDTH / 2 - 2 * _GROUP_GAP
    squeeze = min((widest - sizes[:, 0].max()) / room[0], 1)
    return np.array([room[0] * squeeze, room[1] / squeeze**0.5])


def _separated(places: Floats, sizes: Floats) -> Floats:
    """From the middle outwards, each box moves to the nearest spot that is free."""
    places, order = places.copy(), np.argsort(np.linalg.norm(places, axis=1))
    for turn, box in enumerate(order):
        placed, clearance = places[order[:turn]], (sizes[order[:turn]] + sizes[box]) / 2 + _GAP
        # The nearest free spot is, on each axis, where the box is or right beside another.
        xs, ys = np.vstack([places[box], placed + clearance, placed - clearance]).T
        xs = xs[np.abs(xs) <= (WIDTH - sizes[box, 0]) / 2 + _ROUNDING]
        across = np.abs(xs[:, None] - placed[:, 0]) < clearance[:, 0] - _ROUNDING
        down = np.abs(ys[:, None] - placed[:, 1]) < clearance[:, 1] - _ROUNDING
        taken = across.astype(np.float32) @ down.T > 0
        moved = np.hypot(xs[:, None] - places[box, 0], 1.5 * (ys - places[box, 1]))
        x, y = np.unravel_index(np.where(taken, np.inf, moved).argmin(), moved.shape)
        places[box] = xs[x], ys[y]
    return places
