#!/usr/bin/env python3
"""Measures fingerprints beside the stand-ins in use and beside hashing, and prints Markdown."""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import netCDF4
import numpy as np
import probtest_rule
import writers as w
from calibration import BUILDS, MEMBERS, Gate, Repdiff
from flow import BUGS, Build, Flow

SHAPE = (4, 12, 32, 48)
POINT, LEVEL = (2, 5, 9, 17), np.s_[:, -1]
FURTHER = 40

# Each changes a field of time, level, y and x, in the part that the index gives.
Index = tuple[int | slice, ...]
FAULTS: dict[str, tuple[Index, Callable[[w.Array], w.Array]]] = {
    "shifted along x": ((), lambda x: np.roll(x, 1, -1)),
    "one level shifted along y": (LEVEL, lambda x: np.roll(x, 1, -2)),
    "a stale step": (np.s_[1:3,], lambda x: x[[0, 0]]),
    "flipped north to south": ((), lambda x: x[..., ::-1, :]),
    "one level flipped": (LEVEL, lambda x: x[..., ::-1]),
    "two levels swapped": (np.s_[:, 3:5], lambda x: x[:, ::-1]),
    "two rows swapped": (np.s_[2, 5, 8:10], lambda x: x[::-1]),
    "two values swapped": (np.s_[2, 5, 9, 17:19], lambda x: x[::-1]),
    "the other sign": ((), lambda x: -x),
    "one level with the other sign": (LEVEL, lambda x: -x),
    "one value with the other sign": (POINT, lambda x: -x),
    "one value zeroed": (POINT, lambda x: 0 * x),
    "one value off by 1%": (POINT, lambda x: 1.01 * x),
    "one level zeroed": (LEVEL, lambda x: 0 * x),
    "one level off by 0.1%": (LEVEL, lambda x: 1.001 * x),
    "a share moved to the neighbour": (
        np.s_[2, 5, 9, 17:19],
        lambda x: x + np.multiply(x[0], [0.01, -0.01]),
    ),
    "one row smoothed": (np.s_[2, 5, 9], lambda x: (x + np.roll(x, 1)) / 2),
}


def fields() -> dict[str, w.Array]:
    waves = np.stack([w.weather(n, SHAPE[2:]) for n in range(48)]).reshape(SHAPE).astype("f8")
    waves = (waves - waves.mean()) / waves.std()
    decades = np.logspace(-2, -9, SHAPE[1]).reshape(-1, 1, 1)
    return {"temperature": 280 + 10 * waves, "wind": 8 * waves, "tracer": decades * np.exp(waves)}


def save(path: Path, values: w.Array, dtype: str, seed: int) -> Path:
    """With noise of two ULPs, unless the seed is 0."""
    noise = 2 * np.finfo(dtype).eps * np.random.default_rng(seed).standard_normal(SHAPE)
    with netCDF4.Dataset(path, "w") as file:
        axes = [
            file.createDimension(*x) for x in zip(("time", "level", "y", "x"), SHAPE, strict=True)
        ]
        file.createVariable("v", dtype, axes)[:] = values * (1 + (seed > 0) * noise)
    return path


# A reference, its members, other good runs, and faulty ones.
Trial = tuple[Path, list[Path], list[Path], list[Path]]


def made_up(scratch: Path) -> Iterator[Trial]:
    for dtype in "f8", "f4":
        for name, values in fields().items():
            (folder := scratch / f"{name}-{dtype}").mkdir()
            good = [
                save(folder / f"{n}.nc", values, dtype, n) for n in range(1 + MEMBERS + FURTHER)
            ]
            bad = []
            for n, (index, change) in enumerate(FAULTS.values()):
                changed = values.copy()
                changed[index] = change(values[index])
                bad.append(save(folder / f"fault{n}.nc", changed, dtype, 1000 + n))
            yield good[0], good[1 : 1 + MEMBERS], good[1 + MEMBERS :], bad


def of_flow(folder: Path) -> Iterator[Trial]:
    for real in "double", "float":
        flow = Flow(folder, real, Build(), [".nc", ".grib"])
        runs = [flow.run(None, seed=seed, ulps=8.0) for seed in range(1, 1 + MEMBERS + FURTHER)]
        runs += [flow.run(build) for build in BUILDS]
        good = [run.with_suffix(".nc") for run in runs]
        bad = [flow.run(Build(bug=name)).with_suffix(".nc") for name in BUGS]
        yield flow.run().with_suffix(".nc"), good[:MEMBERS], good[MEMBERS:], bad


def by_fingerprints(repdiff: Repdiff) -> Gate:
    def gate(reference: Path, members: list[Path], runs: list[Path]) -> list[bool]:
        with tempfile.TemporaryDirectory() as folder:
            prints = [Path(folder, f"{n}.fingerprint") for n in range(1 + len(members))]
            for path, own in zip([reference, *members], prints, strict=True):
                subprocess.run([repdiff.program, "fingerprint", "-q", path, "-o", own], check=True)
            return repdiff.passes(prints[0], prints[1:], runs)

    return gate


def by_magnitudes(reference: Path, members: list[Path], runs: list[Path]) -> list[bool]:
    """WarpX's sum of magnitudes, within its 1e-9 or five times what the members show."""

    def sums(path: Path) -> w.Array:
        with netCDF4.Dataset(path) as file:
            return np.array([np.abs(v[:]).sum(dtype="f8") for v in file.variables.values()])

    expected = sums(reference)
    spread = np.max([np.abs(sums(member) - expected) for member in members], axis=0)
    limit = np.maximum(1e-9 * expected, 5 * spread)
    return [bool(np.all(np.abs(sums(run) - expected) <= limit)) for run in runs]


def print_misses(repdiff: Repdiff, folder: Path, scratch: Path) -> None:
    gates: dict[str, Gate] = {
        "the whole files": repdiff.passes,
        "fingerprints": by_fingerprints(repdiff),
        "probtest's rule": probtest_rule.passes,
        "WarpX's rule": by_magnitudes,
    }
    print(f"| | {' | '.join(gates)} |\n| --- |{' --: |' * len(gates)}")
    for title, trials in ("made-up faults", made_up(scratch)), ("flow's bugs", of_flow(folder)):
        alarms: dict[str, list[bool]] = {name: [] for name in gates}
        misses: dict[str, list[bool]] = {name: [] for name in gates}
        for reference, members, good, bad in trials:
            for name, gate in gates.items():
                passed = gate(reference, members, good + bad)
                alarms[name] += [not each for each in passed[: len(good)]]
                misses[name] += passed[len(good) :]
        for what, counts in (f"{title} missed", misses), ("good runs that fail there", alarms):
            print(f"| {what} | {' | '.join(f'{sum(x)} of {len(x)}' for x in counts.values())} |")


def timed(*command: str | Path) -> tuple[float, int]:
    """Milliseconds and MiB."""
    start = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return 1000 * (time.perf_counter() - start), int(done.stderr.split()[-1]) >> 10


def print_times(program: str, scratch: Path) -> None:
    print(
        "\n| 512 MiB of | openssl ms | making | checking | MiB |\n| --- | --: | --: | --: | --: |"
    )
    a, b, own = scratch / "a.nc", scratch / "b.nc", scratch / "a.fingerprint"
    for dtype, has_land in ("f4", False), ("f4", True), ("f8", False):
        field = w.weather(0, (1024, 1024)).astype(dtype)
        land = has_land & (field > np.quantile(field, 0.7))
        for path, values in (a, field), (b, np.nextafter(field, np.inf)):
            with netCDF4.Dataset(path, "w") as file:
                shape = ((512 << 20) // field.nbytes, *field.shape)
                axes = [file.createDimension(*x) for x in zip("zyx", shape, strict=True)]
                variable = file.createVariable("t", dtype, axes)
                for level in range(shape[0]):
                    variable[level] = np.ma.masked_where(land, values)
        commands: list[list[str | Path]] = [
            ["openssl", "sha256", a],
            [program, "fingerprint", "--force", a, "-o", own],
            [program, own, b],
        ]
        rounds = [[timed(*command) for command in commands] for _ in range(5)]
        hashing, *ours = (min(times) for times in zip(*rounds, strict=True))
        cells = " | ".join(f"{ms:.0f} ({hashing[0] / ms:.1f}×)" for ms, _ in ours)
        title = f"NetCDF f{8 * field.itemsize}{', 30% masked' if has_land else ''}"
        print(f"| {title} | {hashing[0]:.0f} | {cells} | {max(mib for _, mib in ours)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="for flow's runs; else only times")
    parser.add_argument("--repdiff", default="build/repdiff")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder:
            print_misses(Repdiff(options.repdiff), options.folder, Path(scratch))
        print_times(options.repdiff, Path(scratch))


if __name__ == "__main__":
    main()
