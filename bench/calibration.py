#!/usr/bin/env python3
"""Measures `repdiff calibrate` on examples/flow beside probtest's rule, and prints Markdown.

The exit status is 1 if repdiff fails a good build, catches fewer than ten bugs, or has over 1% of
false alarms, with any ensemble.
"""

import argparse
import csv
import hashlib
import io
import itertools
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import probtest_rule
from flow import BUGS, FMA, NO_FMA, Build, Flow

MEMBERS = 20
COEFFICIENTS = ["viscosity", "forcing", "gravity"]
BUILDS = [
    Build(compiler, f"{level} {fma}")
    for compiler in ["g++", "clang++"]
    for level in ["-O0", "-O1", "-O2", "-O3", "-O3 -ffast-math"]
    for fma in [NO_FMA, FMA]
    if Build(compiler, f"{level} {fma}") != Build()
]

# Which of the runs pass, given a reference and an ensemble.
Gate = Callable[[Path, list[Path], list[Path]], list[bool]]


class Repdiff:
    def __init__(self, program: str) -> None:
        self.program = program

    def verdicts(self, reference: Path, runs: list[Path], *options: str | Path) -> list[bool]:
        failed: set[str] = set()
        for first in range(0, len(runs), 50):
            done = subprocess.run(
                [self.program, "--format", "csv", *options, reference, *runs[first : first + 50]],
                capture_output=True,
                text=True,
            )
            if done.returncode == 2:
                sys.exit(done.stderr)
            rows = csv.DictReader(io.StringIO(done.stdout))
            failed |= {row["b"] for row in rows if row["verdict"] == "different"}
        return [str(run) not in failed for run in runs]

    def passes(
        self, reference: Path, trusted: Sequence[str | Path], runs: list[Path]
    ) -> list[bool]:
        by = "step" if reference.suffix == ".grib" else "time"
        with tempfile.TemporaryDirectory() as folder:
            policy = Path(folder, "policy.toml")
            command = [self.program, "calibrate", "-q", "--by", by, "-o", str(policy)]
            done = subprocess.run([*command, reference, *trusted], capture_output=True, text=True)
            if done.returncode != 0:
                sys.exit(done.stderr)
            return self.verdicts(reference, runs, "--policy", policy)

    def running(self, model: Path) -> Gate:
        """Makes its own runs in place of the members."""

        def gate(reference: Path, _: list[Path], runs: list[Path]) -> list[bool]:
            command = f"{shlex.quote(str(model))} {{}}/out{reference.suffix}"
            return self.passes(reference, ["--run", command], runs)

        return gate


@dataclass
class Runs:
    """The files of one precision and format."""

    reference: Path
    ensembles: list[list[Path]]
    further: list[Path]
    builds: list[Path]
    # Only those that change this kind of file.
    bugs: dict[str, Path]
    # For each coefficient, from the greatest change down.
    changes: dict[str, dict[float, Path]]


def runs_of(flow: Flow, suffix: str, options: argparse.Namespace) -> Runs:
    def run(build: Build | None = None, **settings: float) -> Path:
        return flow.run(build, **settings).with_suffix(suffix)

    calibrating = MEMBERS * options.ensembles
    seeds = range(1, calibrating + options.further + 1)
    members = [run(seed=seed, ulps=options.ulps) for seed in seeds]
    bugs = {name: run(Build(bug=name)) for name in BUGS}
    least = -7 if flow.real == "float" else -16
    sizes = [float(f"{m}e{power}") for power in range(-2, least - 1, -1) for m in [5, 2, 1]]
    return Runs(
        run(),
        [members[first : first + MEMBERS] for first in range(0, calibrating, MEMBERS)],
        members[calibrating:],
        [run(build) for build in BUILDS],
        {name: path for name, path in bugs.items() if path.read_bytes() != run().read_bytes()},
        {name: {size: run(None, **{name: size}) for size in sizes} for name in COEFFICIENTS},
    )


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def measure(gate: Gate, runs: Runs) -> tuple[dict[str, str], bool]:
    """A column of the table, and whether the gate did all that is asked of repdiff."""
    changed = [path for sizes in runs.changes.values() for path in sizes.values()]
    candidates = [*runs.further, *runs.builds, *runs.bugs.values(), *changed]
    trials = [
        dict(zip(candidates, gate(runs.reference, members, candidates), strict=True))
        for members in runs.ensembles
    ]
    alarms = [
        statistics.mean(not passed[run] for run in runs.further)
        for passed in trials
        if runs.further
    ]
    good = [all(passed[run] for passed in trials) for run in runs.builds]
    caught = {name: not any(passed[run] for passed in trials) for name, run in runs.bugs.items()}
    column = {
        "false alarms, mean": f"{statistics.mean(alarms):.1%}" if alarms else "",
        "false alarms, worst ensemble": f"{max(alarms):.1%}" if alarms else "",
        "builds that always pass": share(good),
        "bugs always caught": share(list(caught.values())),
    }
    for name, sizes in runs.changes.items():
        smallest = []
        for passed in trials:
            failing = itertools.takewhile(lambda size: not passed[sizes[size]], sizes)  # noqa: B023
            smallest.append(min(failing, default=float("inf")))
        column[f"least change of {name} caught"] = f"{statistics.median(smallest):.0e}"
    column["missed"] = "; ".join(name for name in caught if not caught[name])
    return column, max(alarms, default=0) <= 0.01 and all(good) and sum(caught.values()) >= 10


def describe_builds(repdiff: Repdiff, runs: Runs) -> dict[str, str]:
    reference, *sums = (
        hashlib.sha256(path.read_bytes()).digest() for path in [runs.reference, *runs.builds]
    )
    by_default = repdiff.verdicts(runs.reference, runs.builds)
    return {
        "SHA256 differs from the reference's": share([each != reference for each in sums]),
        "distinct sums": str(len({reference, *sums})),
        "fail the default rule": share([not passed for passed in by_default]),
    }


def print_table(title: str, columns: dict[str, dict[str, str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(column[row] for column in columns.values())} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the runs, which take 1.4 GB")
    parser.add_argument("--repdiff", default="build/repdiff")
    parser.add_argument("--ensembles", type=int, default=5, help=f"of {MEMBERS} members each")
    parser.add_argument("--further", type=int, default=200, help="members, for false alarms")
    parser.add_argument("--ulps", type=float, default=8.0, help="the size of the perturbation")
    options = parser.parse_args()
    repdiff = Repdiff(options.repdiff)

    builds = {}
    sound = True
    for real, precision in [("double", "double"), ("float", "single")]:
        flow = Flow(options.folder, real, Build(), [".nc", ".grib"])
        columns = {}
        for suffix, kind in [(".nc", "NetCDF"), (".grib", "GRIB")]:
            runs = runs_of(flow, suffix, options)
            columns[f"{kind}, members"], met = measure(repdiff.passes, runs)
            own = repdiff.running(flow.program(flow.reference))
            # A perturbed input is no good run of the same input.
            columns[f"{kind}, `--run`"], _ = measure(own, replace(runs, further=[]))
            columns[f"{kind}, probtest"], _ = measure(probtest_rule.passes, runs)
            builds[f"{precision}, {kind}"] = describe_builds(repdiff, runs)
            sound &= met
        print_table(f"{precision} precision", columns)
    print_table("builds", builds)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
