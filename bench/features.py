"""Times each feature beside a yardstick, as whole processes, and prints a Markdown table.

A yardstick that starts with no program is repdiff itself. library.cpp times the library.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import writers as w
from ranks import deflated

F32 = w.last_bits("f4")


def versions(truth: w.Array, seed: int) -> dict[str, w.Array]:
    a, b = F32(truth, seed)
    return {"a": a, "b": b, "twin": b, "c": F32(truth, seed + 1)[1], "truth": truth}


def save_variables(path: Path, arrays: w.Array, prefix: str = "") -> None:
    names = (f"{prefix}block{i // 10}.w{i % 10}" for i in range(len(arrays)))
    w.save_safetensors(path, dict(zip(names, arrays, strict=True)), "F32")


def large(folder: Path) -> None:
    """64 fields, also as one plane and as directories of four such files."""
    fields = np.stack([w.weather(step, (1024, 1024)) for step in range(64)])
    sides = versions(fields, 0)
    sides["one"] = sides["a"][1]
    sides["ones"] = np.broadcast_to(sides["one"], fields.shape)
    sides["near"] = F32(sides["ones"], 0)[1]
    # Anomalies cancel to values that keep the noise of the whole field.
    anomalies = np.random.default_rng(0).normal(0, 30, fields.shape)
    for name, values in zip("ab", F32(280 + anomalies, 0), strict=True):
        sides[f"zeros_{name}"] = values - np.float32(280)
    for name, values in sides.items():
        np.save(folder / name, values)
    for name in "ab":
        np.save(folder / f"flat_{name}", sides[name].reshape(8192, 8192))
        (folder / name).mkdir()
        for copy in range(4):
            os.link(folder / f"{name}.npy", folder / name / f"{copy}.npy")
    slices = "".join(f"{{ at = {step}, atol = 1e-3 }},\n" for step in range(64))
    (folder / "slices.toml").write_text(f"by = 0\n[[rule]]\nslices = [{slices}]\n")


def compressed(folder: Path) -> None:
    def others(field: w.Array, step: int) -> w.Pair:
        return F32(field, step + 1)[1], F32(field, step + 2)[1]

    deflated(12)([folder / "a.nc", folder / "b.nc"], 1)
    deflated(12, others)([folder / "c.nc", folder / "truth.nc"], 1)


def gzipped(folder: Path) -> None:
    fields = np.stack([w.weather(step, (1000, 1000)) for step in range(32)])
    for name, values in zip("ab", F32(fields, 0), strict=True):
        with netCDF4.Dataset(folder / f"{name}.nc", "w", format="NETCDF3_64BIT_OFFSET") as file:
            for axis, length in zip("zyx", values.shape, strict=True):
                file.createDimension(axis, length)
            file.createVariable("t", "f4", tuple("zyx"))[:] = values
        script = f"tar czf {name}.tgz {name}.nc --transform s/^./x/ && gzip {name}.nc"
        subprocess.run(script, shell=True, cwd=folder, check=True)


def aligned(folder: Path) -> None:
    """One pair of fields, with B also in a halo, turned, and with its points shuffled."""
    a, b = F32(np.stack([w.weather(step, (1000, 1000)) for step in range(32)]), 0)
    wet = a[0] > np.median(a[0])
    order = np.random.default_rng(0).permutation(wet.size)
    spiky = b.copy()
    spiky[7, 500, :10] *= 2
    files: dict[str, dict[str, tuple[str, w.Array]]] = {
        "a": {"t": ("zyx", a), "wet": ("yx", wet.astype("i1"))},
        "b": {"t": ("zyx", b), "wet": ("yx", wet.astype("i1"))},
        "spiky": {"t": ("zyx", spiky), "wet": ("yx", wet.astype("i1"))},
        "halo": {"t": ("zyx", np.pad(b, ((0, 0), (3, 3), (3, 3))))},
        "turned": {"t": ("zxy", b.transpose(0, 2, 1))},
        "reversed": {"t": ("xyz", b.T)},
        "points_a": {"t": ("zi", a.reshape(32, -1)), "id": ("i", np.arange(wet.size))},
        "points_b": {"t": ("zi", b.reshape(32, -1)), "id": ("i", np.arange(wet.size))},
        "shuffled": {"t": ("zi", b.reshape(32, -1)[:, order]), "id": ("i", order)},
    }
    for name, variables in files.items():
        with netCDF4.Dataset(folder / f"{name}.nc", "w") as file:
            for key, (axes, values) in variables.items():
                for axis in set(axes) - set(file.dimensions):
                    file.createDimension(axis, values.shape[axes.index(axis)])
                file.createVariable(key, values.dtype, tuple(axes))[:] = values


def tiny(folder: Path) -> None:
    """20,000 files of 64 values, and 2,000 of them in a chain of 400 directories."""
    for name, values in versions(w.weather(1, (20_000, 64)), 0).items():
        for i, row in enumerate(values):
            file = f"{i}.f{8 * row.itemsize}"
            path = folder / name / f"step{i // 200}" / file
            if i % 200 == 0:
                path.parent.mkdir(parents=True)
            row.tofile(path)
            if i < 2000 and name in "ab":
                deep = folder / f"deep_{name}{'/d' * (i // 5)}"
                deep.mkdir(exist_ok=True)
                os.link(path, deep / file)


def many(folder: Path) -> None:
    """50,000 variables of 64 values, and a rule for every tenth."""
    a, b = F32(w.weather(1, (50_000, 64)), 0)
    for name, arrays in {"a": a, "b": b, "bug": b * np.float32(1.01)}.items():
        save_variables(folder / name, arrays)
    save_variables(folder / "wrapped", b, "module.")
    for name, pattern in {"names": "block{}.w0", "globs": "*k{}.w0"}.items():
        patterns = [pattern.format(i) for i in range(5000)]
        rules = (f'[[rule]]\nvariables = "{each}"\nulps = 4\n' for each in patterns)
        (folder / f"{name}.toml").write_text("".join(rules))
    (folder / "only.toml").write_text(f"only = {patterns[::5]}")


def chunked(folder: Path) -> None:
    """The same 100 fields in deflated chunks of 16 MiB, and in one of 400 MiB."""
    fields = np.stack([w.weather(step, (1024, 1024)) for step in range(100)])
    for side, values in zip("ab", F32(fields, 0), strict=True):
        for name, length in {"many": 4, "one": 100}.items():
            with h5py.File(folder / f"{name}_{side}.h5", "w") as file:
                chunks = (length, 1024, 1024)
                file.create_dataset("t", data=values, chunks=chunks, compression=1, shuffle=True)


def alike(folder: Path) -> None:
    """800 runs with the same numbers, since each has another single value one ULP off."""
    values = np.random.default_rng(0).uniform(1, 2, 4096)
    np.save(folder / "ref", values)
    for run in range(800):
        np.save(folder / f"r{run:03}", values + (np.arange(values.size) == run) * 2.0**-52)


def long(folder: Path) -> None:
    for name, values in zip("ab", F32(w.weather(1, (500_000, 16)), 0), strict=True):
        np.save(folder / name, values)


def ensemble(members: int, shape: tuple[int, ...]) -> Callable[[Path], None]:
    """Variables, steps and values, with noise that doubles at each step."""

    def write(folder: Path) -> None:
        random = np.random.default_rng(0)
        reference = random.normal(280, 10, shape).astype("f4")
        growth = 3e-4 * 2 ** np.arange(shape[1], dtype="f4")[:, None]
        save_variables(folder / "ref", reference)
        for member in range(members):
            noise = growth * random.standard_normal(shape, "f4")
            save_variables(folder / f"m{member}", reference + noise)

    return write


PAIR = "repdiff a.npy b.npy"
CALIBRATE = (
    "calibrate",
    "repdiff calibrate --by 0 ref m* -o out.toml",
    "repdiff --by 0 --atol 1 ref m*",
)
# For each input: a feature, its command, and the yardstick's.
# fmt: off
CASES: dict[str, tuple[Callable[[Path], None], list[tuple[str, str, str]]]] = {
    "npy f32, 64 × 1024 × 1024": (large, [
        *((f"`{flag}`", f"{PAIR} {flag}", PAIR) for flag in (
            "--exact", "--fail-on-nan", "--by 0", "--by 1", "--by 2",
            "--format html", "--truth truth.npy", "--noise c.npy")),
        ("limits for each slice", f"{PAIR} --policy slices.toml", PAIR),
        ("a third run", f"{PAIR} c.npy", PAIR),
        ("a third run, equal to the second", f"{PAIR} twin.npy", PAIR),
        ("a second look", "repdiff zeros_a.npy zeros_b.npy", PAIR),
        ("`fingerprint`", "repdiff fingerprint a.npy -o out.toml", "openssl sha256 a.npy"),
        ("`--broadcast`", "repdiff --broadcast one.npy near.npy", "repdiff ones.npy near.npy"),
        ("as 8192 × 8192, with its map", "repdiff flat_a.npy flat_b.npy --format html", PAIR),
        ("four in a directory, as HTML", "repdiff a b --format html", "repdiff a b"),
        ("`stats`", "repdiff stats a.npy", PAIR),
    ]),
    "NetCDF-4 deflated, 12 M values": (compressed, [
        ("a third run", "repdiff a.nc b.nc c.nc", "repdiff a.nc b.nc"),
        ("`--truth`", "repdiff a.nc b.nc --truth truth.nc", "repdiff a.nc b.nc"),
        ("`--noise`", "repdiff a.nc b.nc --noise c.nc", "repdiff a.nc b.nc"),
        ("`--by lon`", "repdiff a.nc b.nc --by lon", "repdiff a.nc b.nc"),
    ]),
    "NetCDF f32 in gzip, 32 × 1000 × 1000": (gzipped, [
        ("`.nc.gz`", "repdiff a.nc.gz b.nc.gz", "zcat a.nc.gz b.nc.gz"),
        ("`.tgz`", "repdiff a.tgz b.tgz", "zcat a.tgz b.tgz"),
    ]),
    "NetCDF-4 f32, 32 × 1000 × 1000": (aligned, [
        *((feature, f"repdiff --only t a.nc {rest}", "repdiff --only t a.nc b.nc")
          for feature, rest in {
            "`--slice`, a halo": "halo.nc --slice B:x=3:-3 --slice B:y=3:-3",
            "`--transpose`, two axes": "turned.nc --transpose",
            "`--transpose`, three axes": "reversed.nc --transpose",
            "`--where`": "b.nc --where wet",
            "`--outliers` with a limit": "spiky.nc --outliers 10 --rtol 1e-5",
            "`--outliers` with no limit": "spiky.nc --outliers 10",
            "`--diff`": "b.nc --diff out.nc",
        }.items()),
        ("`--sort-by`, a million points", "repdiff points_a.nc shuffled.nc --sort-by id",
         "repdiff points_a.nc points_b.nc"),
    ]),
    "20,000 files of 64 values": (tiny, [
        ("all equal", "repdiff b twin", "diff -rq b twin"),
        ("all close", "repdiff a b", "diff -rq a b"),
        ("a third run", "repdiff a b c", "repdiff a b"),
        ("`--truth`", "repdiff a b --truth truth", "repdiff a b"),
        ("`--noise`", "repdiff a b --noise c", "repdiff a b"),
        ("2,000 of them, 400 levels deep", "repdiff deep_a deep_b", "diff -rq deep_a deep_b"),
    ]),
    "50,000 variables of 64 values": (many, [
        *((f"`--format {name}`, all failing", f"repdiff a bug --format {name}", "repdiff a bug -q")
          for name in ("table", "json", "csv", "junit", "html")),
        ("`-v --histogram`", "repdiff a b -v --histogram", "repdiff a b -q"),
        ("`--rename`", "repdiff a wrapped --rename 'module.*=*'", "repdiff a b"),
        ("5,000 rules by name", "repdiff a b --policy names.toml", "repdiff a b"),
        ("5,000 rules that start with `*`", "repdiff a b --policy globs.toml", "repdiff a b"),
        ("`only`, 1,000 globs", "repdiff a b --policy only.toml", "repdiff a b"),
        ("`--noise`", "repdiff a b --noise b", "repdiff a b"),
        ("`--write-policy`", "repdiff a bug --write-policy out.toml", "repdiff a bug"),
        ("`stats`", "repdiff stats a", "repdiff a b"),
    ]),
    "HDF5 deflated, 400 MiB": (chunked, [
        ("16 MiB chunks, 32 threads, `--memory 200M`",
         "repdiff many_a.h5 many_b.h5 --threads 32 --memory 200M", "repdiff many_a.h5 many_b.h5"),
        ("one chunk", "repdiff one_a.h5 one_b.h5", "repdiff many_a.h5 many_b.h5"),
    ]),
    "runs of 4,096 values, with the same numbers": (alike, [
        ("800 runs", "repdiff ref.npy r[0-7]*", "repdiff ref.npy r[01]*"),
    ]),
    "500,000 slices of 16 values": (long, [
        ("`--by 0`", f"{PAIR} --by 0", PAIR),
        ("as JSON", f"{PAIR} --by 0 --format json", f"{PAIR} --by 0"),
    ]),
    "20 members, 4 variables, 8 steps of 100,000": (ensemble(20, (4, 8, 100_000)), [CALIBRATE]),
    "20 members, 2,000 variables, 8 steps of 64": (ensemble(20, (2000, 8, 64)), [CALIBRATE]),
    "50 members, 500 variables, 8 steps of 64": (ensemble(50, (500, 8, 64)), [CALIBRATE]),
}
# fmt: on


def measure(options: argparse.Namespace, command: str, folder: Path) -> tuple[float, int]:
    """Milliseconds, and peak memory in MiB."""
    (folder / "out.toml").unlink(missing_ok=True)
    line = "exec time -f '%U %S %M' " + re.sub("^repdiff", options.repdiff, command)
    start = time.perf_counter()
    run = subprocess.run(
        line, shell=True, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    took = time.perf_counter() - start
    if run.returncode > 1:
        sys.exit(f"{command}: {run.stderr}")
    user, system, peak = map(float, run.stderr.split()[-3:])
    return 1000 * (user + system if options.cpu else took), int(peak) // 1024


def row(options: argparse.Namespace, commands: list[str], folder: Path) -> str:
    """They take turns, so that a busy spell slows both."""
    trials = [[measure(options, each, folder) for each in commands] for _ in range(options.runs)]
    (ours, peak), (other, other_peak) = map(min, zip(*trials, strict=True))
    yardstick = commands[1].removeprefix("repdiff ")
    return f"{ours:.0f} | {peak} | `{yardstick}` | {other:.0f} | {other_peak} | {ours / other:.1f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repdiff", type=os.path.abspath)
    parser.add_argument("--only", default="", help="a regular expression for inputs and features")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files for the next run")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    print("| input | feature | ms | MiB | yardstick | ms | MiB | ratio |")
    print("| --- | --- | --: | --: | --- | --: | --: | --: |")
    for name, (write, cases) in CASES.items():
        chosen = [case for case in cases if re.search(options.only, f"{name} {case[0]}")]
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)) / re.sub(r"\W+", "_", name)
            if chosen and not folder.exists():
                folder.mkdir(parents=True)
                write(folder)
                os.sync()
            for i, (feature, *commands) in enumerate(chosen):
                cells = row(options, commands, folder)
                print(f"| {'' if i else name} | {feature} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
