"""Times repdiff-mpi with one single-threaded rank and with two, and prints a Markdown table."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import writers as w

MPIEXEC = ["mpiexec", "--allow-run-as-root", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
F32 = w.last_bits("f4")


def deflated(steps: int, change: w.Change = F32) -> w.Writer:
    chunks = (1, *w.GRID)
    return w.netcdf("NETCDF4", steps, change, zlib=True, complevel=1, chunksizes=chunks)


def write_directories(folder: Path, copies: int) -> list[Path]:
    """Of GRIB, NetCDF and raw files. Links stand for all but the first of each kind."""
    sides = [folder / "old", folder / "new"]
    for side in sides:
        side.mkdir()
    for suffix, write in {"grib": w.grib(20), "nc": deflated(8), "f32": w.raw(16)}.items():
        write([side / f"0.{suffix}" for side in sides], 1)
        for side in sides:
            for copy in range(1, copies):
                os.link(side / f"0.{suffix}", side / f"{copy}.{suffix}")
    return sides


def write_large(folder: Path, steps: int) -> list[Path]:
    """One variable, whose few distinct chunks repeat, since deflating all would take minutes."""
    distinct = 8
    files = [folder / "old.h5", folder / "new.h5"]
    chunks = [(1, 1024, 1024)] * 2
    w.hdf5("f4", distinct, F32, chunks, compression=1, maxshape=(None, 1024, 1024))(files, 1)
    for path in files:
        with h5py.File(path, "r+") as file:
            data = file["t"]
            data.resize(steps, axis=0)
            for step in range(distinct, steps):
                _, chunk = data.id.read_direct_chunk((step % distinct, 0, 0))
                data.id.write_direct_chunk((step, 0, 0), chunk)
    return files


def best_of(runs: int, command: list[str]) -> tuple[float, subprocess.CompletedProcess[str]]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times), result


def row(build: Path, name: str, paths: list[Path], runs: int) -> str:
    arguments = [*map(str, paths), "--threads=1", "--format=json", "--profile"]
    plain, expected = best_of(runs, [str(build / "repdiff"), *arguments])
    times = []
    for ranks in ("1", "2"):
        took, result = best_of(
            runs, [*MPIEXEC, "-n", ranks, str(build / "repdiff-mpi"), *arguments]
        )
        if result.stdout != expected.stdout:
            sys.exit(f"{name}: the report of {ranks} ranks is not that of one process")
        times.append(took)
    traffic = result.stderr.splitlines()[-1].removeprefix("repdiff: ")
    one, two = times
    return f"| {name} | {plain:.2f} | {one:.2f} | {two:.2f} | {one / two:.2f}× | {traffic} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--runs", type=int, default=2, help="the best of this many counts")
    options = parser.parse_args()
    print("| workload | repdiff s | one rank s | two ranks s | ratio | with two ranks |")
    print("| --- | --: | --: | --: | --: | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, paths in {
            "120 GRIB, NetCDF and raw files": write_directories(folder, 40),
            "one deflated variable of 400 M values": write_large(folder, 384),
        }.items():
            os.sync()
            print(row(options.build, name, paths, options.runs), flush=True)
    subprocess.run([*MPIEXEC, "-n", "2", options.build / "bench_coordinator"], check=True)


if __name__ == "__main__":
    main()
