"""The default rule for floats, as docs/verdicts.md states it, in plain NumPy.

It is for two finite arrays of one type, with fewer than 65,536 values and no fill value.
"""

import numpy as np

RELATIVE_LIMIT = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-9}
ENOUGH_VALUES = 16
SCATTER = 16


def distances(a, b):
    """How many representable values lie between each pair, in Python's integers."""

    def rank(x):
        magnitude = np.abs(x).view(f"u{x.itemsize}").astype(object)
        return np.where(np.signbit(x), -magnitude, magnitude)

    return np.abs(rank(a) - rank(b))


def levels(size, d):
    """For each axis: the greatest size and difference at each index, or in 64 bins."""
    for axis, length in enumerate(size.shape):
        if length > 1:
            starts = np.arange(0, length, 1 if length <= 256 else -(-length // 64))
            yield [
                np.maximum.reduceat(np.moveaxis(x, axis, 0).reshape(length, -1).max(1), starts)
                for x in (size, d)
            ]


def noise_of(sizes, diffs):
    """The median of the greatest differences of the larger levels, and of those levels' sizes."""
    sizes, diffs = sizes[diffs > 0], diffs[diffs > 0]
    larger = np.argsort(sizes, kind="stable")[len(sizes) // 2 :]
    middle = (len(larger) - 1) // 2
    return np.sort(diffs[larger])[middle], sizes[larger][middle]


def has_coarser_last_bit(a, b, bits):
    """Whether one pair is made of multiples of 4 ULPs or more, and of a 32nd of its difference."""
    exponent = np.frexp([a - b, max(abs(a), abs(b))])[1]
    bit = 2.0 ** max(exponent[0] - 5, exponent[1] - bits + 2)
    return a % bit == 0 and b % bit == 0 and (a - b) % 1 != 0


def broken_condition(a, b):
    """The name of the first condition that does not hold, or None."""
    info = np.finfo(a.dtype)
    r, eps, bits = RELATIVE_LIMIT[a.dtype.name], float(info.eps), info.nmant
    x, y = a.astype("f8"), b.astype("f8")
    d, size = np.abs(x - y), np.maximum(np.abs(x), np.abs(y))
    least_normal = 0 if bits == 10 else float(info.tiny)
    differs = (d > 0) & (size >= least_normal)
    count = int(differs.sum())
    if count == 0:
        return None
    octaves = np.bincount(
        [min(int(ulps).bit_length(), bits) - 1 for ulps in distances(a[differs], b[differs])],
        minlength=bits,
    )
    first_suspect = {52: 20, 23: 4, 10: 2}[bits]

    rel_diff = np.linalg.norm(d) / np.linalg.norm(x + y)
    if rel_diff > max(r / 10, 2 * eps):
        return "norm"
    rms_diff = np.sqrt(np.mean(d**2))
    if a.size >= ENOUGH_VALUES and 0 < np.ptp(x) < 256 * rms_diff and rel_diff > 4 * eps:
        return "pattern"
    worst = [np.argmax(d), np.argmax(d / np.maximum(size, 1e-300))]
    if bits == 10 or not all(has_coarser_last_bit(x.flat[i], y.flat[i], bits) for i in worst):
        for k in range(first_suspect, bits - 1):
            if octaves[k] > 8 + 8 * octaves[max(k - 5, 0) : k - 1].sum():
                return "cluster"
        is_most = bits == 23 and count >= ENOUGH_VALUES and octaves[7:].sum() > count / 2
        if is_most and d.max() > SCATTER * eps * np.abs(x).max():
            return "median"
    if bits == 10 and octaves[-1] > max(a.size // 4, ENOUGH_VALUES):
        return "first digits"
    if np.all(x == np.rint(x)) and np.all(y == np.rint(y)) and size.max() < 2**bits:
        return "whole numbers"

    far = d[differs & (d > r * size)]
    level_limit = r / 10 if bits == 23 else r
    if np.all(d <= level_limit * size):
        return None
    profiles = list(levels(np.abs(x), d))
    noise, peak = np.max([noise_of(*profile) for profile in profiles], axis=0)
    if noise > r * peak:
        return "far values" if far.size else None

    def rounded_up(limit):
        return r * 2 ** np.ceil(np.log2(limit / r))

    if np.any(far > rounded_up(SCATTER * noise)):
        return "far values"
    for sizes, diffs in profiles:
        above = (diffs > level_limit * sizes) & (diffs > SCATTER * noise_of(sizes, diffs)[0])
        below = (diffs > r * sizes) & (diffs < noise / SCATTER**2)
        lost = (diffs >= sizes / 2) & (bits > 10) & (a.size // len(sizes) >= ENOUGH_VALUES)
        if np.any(
            (above | below | lost) & (diffs > 0) & (np.maximum(sizes, diffs) >= least_normal)
        ):
            return "levels"
    if far.size == 0:
        return None
    filled = np.flatnonzero(octaves)
    start = min(filled[0], first_suspect) if bits > 23 else 0
    if np.diff(filled, prepend=start).max() > 8:
        by_chance = min(3, count // ENOUGH_VALUES)
        if far.size > by_chance or far.min() <= rounded_up(noise / SCATTER**2) / 2:
            return "gap"
    return None
