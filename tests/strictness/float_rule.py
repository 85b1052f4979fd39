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
    """For each axis: the greatest size and difference at each index, or in 64 bins of a long one."""
    for axis, length in enumerate(size.shape):
        if length > 1:
            starts = np.arange(0, length, 1 if length <= 256 else -(-length // 64))
            yield [
                np.maximum.reduceat(np.moveaxis(x, axis, 0).reshape(length, -1).max(1), starts)
                for x in (size, d)
            ]


def noise_of(profiles):
    """The median of the greatest differences of the larger levels, and of those levels' sizes."""
    noise = peak = 0.0
    for sizes, diffs in profiles:
        sizes, diffs = sizes[diffs > 0], diffs[diffs > 0]
        larger = np.argsort(sizes, kind="stable")[len(sizes) // 2 :]
        middle = (len(larger) - 1) // 2
        noise = max(noise, np.sort(diffs[larger])[middle])
        peak = max(peak, sizes[larger][middle])
    return noise, peak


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
    first_suspect = 20 if bits > 23 else 4

    rel_diff = np.linalg.norm(d) / np.linalg.norm(x + y)
    if rel_diff > max(r / 10, 3 * eps):
        return "norm"
    rms_diff = np.sqrt(np.mean(d**2))
    if a.size >= ENOUGH_VALUES and 0 < np.ptp(x) < 256 * rms_diff and rel_diff > 4 * eps:
        return "pattern"
    for k in range(first_suspect, bits - 1 if bits > 10 else 0):
        if octaves[k] > 8 + 8 * octaves[max(k - 5, 0) : k - 1].sum():
            return "cluster"
    is_most = bits == 23 and count >= ENOUGH_VALUES and octaves[7:].sum() > count / 2
    if is_most and d.max() > SCATTER * eps * np.abs(x).max():
        return "median"
    if np.all(x == np.rint(x)) and np.all(y == np.rint(y)) and size.max() < 2**bits:
        return "whole numbers"

    far = d[differs & (d > r * size)]
    if far.size == 0:
        return None
    profiles = list(levels(np.abs(x), d))
    noise, peak = noise_of(profiles)
    if not 0 < noise <= r * peak:
        return "far values"

    def rounded_up(limit):
        return r * 2 ** np.ceil(np.log2(limit / r))

    if far.max() > rounded_up(SCATTER * noise):
        return "far values"
    for sizes, diffs in profiles:
        is_far = (diffs > r * sizes) & (np.maximum(sizes, diffs) >= least_normal)
        if np.any(is_far & ((diffs < noise / SCATTER**2) | (diffs > SCATTER * noise))):
            return "levels"
    filled = np.flatnonzero(octaves)
    start = min(filled[0], first_suspect) if bits > 23 else 0
    if np.diff(filled, prepend=start).max() > 8:
        by_chance = min(3, count // ENOUGH_VALUES)
        if far.size > by_chance or far.min() <= rounded_up(noise / SCATTER**2) / 2:
            return "gap"
    return None
