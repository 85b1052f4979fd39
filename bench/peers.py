"""Times repdiff beside other tools, as whole processes, and prints a Markdown table.

Every copy of a peer on the PATH is tried, with each of its quick sets of flags that still looks at
every value, and the fastest counts.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import exodus
import expected
import numpy as np
import writers as w

NUMPY = [f"python3 {Path(__file__).with_name('numpy_peer.py')}"]
OPENSSL = ["openssl sha256"]
H5DIFF = ["h5diff -d 1e30", "h5diff --nan -d 1e30"]
NCCMP = ["nccmp -d -t 1e30", "nccmp -d -t 1e30 -n 2"]
CDO = ["cdo -s diffn,abslim=1e30,rellim=1e30", "cdo -s -P 2 diffn,abslim=1e30,rellim=1e30"]
GRIB_COMPARE = ["grib_compare -c values -A 1e30"]
NUMDIFF = [r"numdiff -q -r 1e-9 -s \n,\x20"]
FIELDCOMPARE = ["fieldcompare file -atol 1e30 --verbosity 0"]
EXODIFF = ["exodiff -q -absolute -t 1e30", "exodiff -q -absolute -t 1e30 -match_file_order"]
NETCDF4 = CDO + NCCMP + H5DIFF[:1]
GRIB = CDO + GRIB_COMPARE
# cdo takes longer to start than the others take on a small file.
CORPUS_PEERS = {"grib": GRIB_COMPARE, "hdf5": H5DIFF[:1], "netcdf": NCCMP[:1]}
DEFLATE: dict[str, Any] = {
    "zlib": True,
    "complevel": 1,
    "shuffle": True,
    "chunksizes": (1, *w.GRID),
}
CLASSIC = "NETCDF3_64BIT_OFFSET"
F32 = w.last_bits("f4")


@dataclass
class Workload:
    name: str
    suffix: str
    write: w.Writer
    peers: list[str]
    verdict: str = "close"
    # Writes the same values, where Python's modules cannot read the files themselves.
    write_readable: w.Writer | None = None
    readable_suffix: str = ""
    flags: tuple[str, ...] = ()


# fmt: off
WORKLOADS = [
    Workload("raw f32, 512 MiB", "f32", w.raw(128), NUMPY),
    Workload("raw f32, 512 MiB, against hashing", "f32", w.raw(128), OPENSSL),
    Workload("HDF5 contiguous f64, 512 MiB", "h5", w.hdf5("f8", 64, w.last_bits("f8")), H5DIFF),
    Workload("HDF5 f32, 256 MiB, 5% apart, 30% NaN, 30 decades", "h5",
             w.hdf5("f4", 64, w.far_apart), H5DIFF, "different"),
    Workload("HDF5, 4,000 datasets of 2,048 values", "h5", w.many_datasets, H5DIFF),
    Workload("NetCDF-3 f32, records and fill values, 380 MiB", "nc",
             w.netcdf(CLASSIC, 96, w.with_land, fill_value=1e20), NCCMP + CDO),
    Workload("NetCDF-4 shuffle and deflate, 50 M values", "nc",
             w.netcdf("NETCDF4", 48, F32, **DEFLATE), NETCDF4),
    Workload("NetCDF-4, only history differing", "nc",
             w.netcdf("NETCDF4", 48, w.unchanged, **DEFLATE), CDO + NCCMP, "identical"),
    Workload("Exodus II, 500,000 elements, 8 fields, 10 steps", "exo", exodus.write, EXODIFF),
    Workload("GRIB2 simple 16-bit, 120 fields", "grib", w.grib(120), GRIB),
    Workload("GRIB2 CCSDS, 80 fields", "grib", w.grib(80, "grid_ccsds"), GRIB),
    Workload("GRIB2 complex with spatial differencing, 40 fields", "grib",
             w.grib(40, "grid_complex_spatial_differencing"), GRIB),
    Workload("GRIB2, 4,000 small messages", "grib", w.grib(4000, shape=(31, 60)), GRIB),
    Workload("GRIB2, one small message", "grib", w.grib(1, shape=(31, 60)), GRIB),
    Workload("GRIB1 simple 16-bit, 40 fields", "grib", w.grib(40, edition=1), GRIB),
    Workload("GRIB2 simple 12-bit, 40 fields", "grib", w.grib(40, bits=12), GRIB),
    Workload("GRIB2 simple 24-bit, 40 fields", "grib", w.grib(40, bits=24), GRIB),
    Workload("GRIB2 with bitmaps, 40 fields", "grib", w.grib(40, masked=True), GRIB),
    Workload("GRIB2 JPEG 2000, 4 fields", "grib", w.grib(4, "grid_jpeg"), GRIB),
    Workload("GRIB2 PNG, 8 fields", "grib", w.grib(8, "grid_png"), GRIB),
    Workload("NetCDF-3 packed int16, 50 M values", "nc",
             w.netcdf(CLASSIC, 48, F32, packed=True), NCCMP + CDO),
    Workload("NetCDF-4 zstd, 25 M values", "nc", w.zstd(24), NETCDF4,
             write_readable=w.netcdf("NETCDF4", 24, F32)),
    Workload("HDF5 big-endian f32, 256 MiB", "h5", w.hdf5(">f4", 64, F32), H5DIFF),
    Workload("HDF5 int32, 256 MiB", "h5", w.hdf5("i4", 64, w.counts), H5DIFF, "different"),
    Workload("HDF5 f16, 32 MiB", "h5", w.hdf5("f2", 16, w.last_bits("f2")), H5DIFF),
    Workload("HDF5, 98,304 tiny deflated chunks", "h5",
             w.hdf5("f4", 6, F32, [(1, 8, 8)] * 2, compression=1), H5DIFF),
    Workload("HDF5, one deflated chunk of 128 MiB", "h5",
             w.hdf5("f4", 32, F32, [(32, 1024, 1024)] * 2, compression=1, shuffle=True), H5DIFF),
    Workload("HDF5 deflated, 128 MiB, chunked crosswise", "h5",
             w.hdf5("f4", 32, F32, [(1, 1024, 1024), (32, 64, 64)], compression=1, shuffle=True),
             H5DIFF),
    Workload("npy f32, 512 MiB", "npy", w.npy(128), NUMPY),
    Workload("npy f32 in Fortran order, 256 MiB", "npy", w.npy(64, "FF"), NUMPY),
    Workload("npy f32, C order against Fortran order, 256 MiB", "npy", w.npy(64, "CF"), NUMPY),
    Workload("safetensors f32, 128 tensors, 512 MiB", "safetensors",
             w.safetensors(128, "F32"), NUMPY),
    Workload("safetensors bf16, 128 tensors, 256 MiB", "safetensors",
             w.safetensors(128, "BF16"), NUMPY),
    Workload("PyTorch f32, 128 tensors, 512 MiB", "pt", w.pytorch(128), [w.TORCH],
             write_readable=w.safetensors(128, "F32"), readable_suffix=".safetensors"),
    Workload("npz stored, 64 arrays, 256 MiB", "npz", w.npz(64, np.savez), NUMPY),
    Workload("npz deflated, 32 arrays, 128 MiB", "npz", w.npz(32, np.savez_compressed), NUMPY),
    Workload("npz deflated, one array of 128 MiB", "npz",
             w.npz(32, np.savez_compressed, joined=True), NUMPY),
    Workload("Fortran f32, 64 records, 256 MiB", "dat", w.fortran(64), NUMPY,
             flags=("--dtype", "f32")),
    Workload("VTU base64 and zlib, 2 M points, 6 fields", "vtu", w.vtu("zlib"), FIELDCOMPARE,
             write_readable=w.vtu("npz")),
    Workload("VTU base64, 2 M points, 6 fields", "vtu", w.vtu("base64"), FIELDCOMPARE,
             write_readable=w.vtu("npz")),
    Workload("VTU appended raw, 2 M points, 6 fields", "vtu", w.vtu("raw"), FIELDCOMPARE,
             write_readable=w.vtu("npz")),
    Workload("CSV, 250,000 rows of 8 doubles", "csv",
             w.printed(250_000, "%d" + ",%.17g" * 8, "step,a,b,c,d,e,f,g,h"), NUMDIFF),
    Workload("log, 400,000 lines of 3 doubles", "log",
             w.printed(400_000, "step %d energy = %.15e force = %.15e work = %.15e"), NUMDIFF),
]
# fmt: on


def seconds(commands: list[list[str]], files: list[Path], cold: bool) -> tuple[float, int]:
    """The time until all of these, started together, have ended, and their worst status."""
    for path in files if cold else []:
        with open(path) as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    quiet = subprocess.DEVNULL
    start = time.perf_counter()
    running = [subprocess.Popen(command, stdout=quiet, stderr=quiet) for command in commands]
    status = max(abs(process.wait()) for process in running)
    return time.perf_counter() - start, status


def copies(peer: str) -> list[list[str]]:
    program, *flags = peer.split()
    paths = (Path(folder, program) for folder in os.environ["PATH"].split(os.pathsep))
    return [[str(path), *flags] for path in sorted({p.resolve() for p in paths if p.is_file()})]


def fastest_peer(
    peers: list[str], files: list[Path], cold: bool, patience: int = 600
) -> list[str] | None:
    """Among those that get through both files in time, and find them within their tolerance."""
    commands = [[*copy, *map(str, files)] for peer in peers for copy in copies(peer)]
    trials = [(*seconds([["timeout", str(patience), *c]], files, cold), c) for c in commands]
    return min(((took, c) for took, status, c in trials if status == 0), default=(0, None))[1]


def expected_numbers(options: argparse.Namespace, workload: Workload, files: list[Path]) -> Any:
    """They are kept beside the files, since they take longer than all the timing."""
    kept = files[0].with_suffix(".json")
    if not kept.exists() or kept.stat().st_mtime < files[0].stat().st_mtime:
        with tempfile.TemporaryDirectory() as scratch:
            if workload.write_readable:
                files = [Path(scratch, path.name + workload.readable_suffix) for path in files]
                workload.write_readable(files, options.scale)
            kept.write_text(json.dumps(expected.expected(files)))
    return json.loads(kept.read_text())


def check(options: argparse.Namespace, workload: Workload, files: list[Path]) -> None:
    command = [options.repdiff, *workload.flags, *map(str, files), "--format=json"]
    report = json.loads(subprocess.run(command, capture_output=True).stdout)
    if report["verdict"] != workload.verdict:
        sys.exit(f"{workload.name}: the verdict is {report['verdict']}, not {workload.verdict}")
    wanted = expected_numbers(options, workload, files)
    if wrong := expected.disagreements(wanted, report["files"][0]["variables"]):
        sys.exit(f"{workload.name}: {'; '.join(wrong[:5])}")


def profile(command: list[str]) -> tuple[int, str]:
    """Peak memory in MiB, and the share of time under a lock."""
    timed = ["time", "-f", "peak %M", *command, "--profile"]
    said = subprocess.run(timed, capture_output=True, text=True).stderr
    return int(re.findall(r"peak (\d+)", said)[0]) // 1024, re.findall(r"\((\d+%)\)", said)[0]


def best_times(
    options: argparse.Namespace, contenders: dict[str, list[list[str]]], files: list[Path]
) -> dict[str, float]:
    """They take turns, so that a busy spell slows all of them."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(options.runs):
        for name, commands in contenders.items():
            best[name] = min(best[name], seconds(commands, files, options.cold)[0])
    return best


def row(options: argparse.Namespace, workload: Workload, files: list[Path]) -> list[str]:
    check(options, workload, files)
    ours = [options.repdiff, *workload.flags, *map(str, files)]
    peak, locked = profile(ours)
    peer = None if options.alone else fastest_peer(workload.peers, files, options.cold)
    contenders = {
        "repdiff": [ours],
        "reading": [["dd", f"if={path}", "of=/dev/null", "bs=128k"] for path in files],
    }
    if peer:
        contenders["peer"] = [peer]
    best = best_times(options, contenders, files)
    ms = {name: f"{1000 * took:.0f}" for name, took in best.items()}
    rival = ["none", "", ""]
    if peer:
        scripts = {NUMPY[0]: "NumPy", w.TORCH: "PyTorch"}
        name = scripts.get(workload.peers[0], Path(peer[0]).name)
        rival = [name, ms["peer"], f"{best['peer'] / best['repdiff']:.1f}×"]
    return [
        workload.name,
        ms["repdiff"],
        *rival,
        ms["reading"],
        str(peak),
        locked,
    ]


def time_against_copy(
    options: argparse.Namespace, path: Path, peers: list[str]
) -> tuple[float, float] | None:
    """repdiff's time and the fastest peer's, if both find the file equal to its copy."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [path, Path(shutil.copyfile(path, Path(scratch, path.name)))]
        ours = [options.repdiff, *map(str, files)]
        peer = fastest_peer(peers, files, options.cold, patience=2)
        if not peer or seconds([ours], files, options.cold)[1] != 0:
            return None
        best = best_times(options, {"repdiff": [ours], "peer": [peer]}, files)
        return best["repdiff"], best["peer"]


def time_corpus(options: argparse.Namespace) -> None:
    print("| folder | files | left out | repdiff ms | peers ms | slower on | by at most, ms |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for folder, peers in CORPUS_PEERS.items():
        paths = sorted(path for path in (options.corpus / folder).glob("*") if path.is_file())
        times = [found for path in paths if (found := time_against_copy(options, path, peers))]
        gaps = [ours - theirs for ours, theirs in times if ours > theirs]
        totals = " | ".join(f"{1000 * sum(pair[side] for pair in times):.0f}" for side in (0, 1))
        print(
            f"| {folder} | {len(times)} | {len(paths) - len(times)} | {totals} | {len(gaps)} "
            f"| {1000 * max(gaps, default=0):.1f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repdiff")
    parser.add_argument("--only", default="", help="a regular expression for the workloads' names")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files for the next run")
    parser.add_argument(
        "--scale", type=int, default=1, help="make the files this many times longer"
    )
    parser.add_argument("--runs", type=int, default=5, help="the best of this many counts")
    parser.add_argument(
        "--cold", action="store_true", help="drop the files from the cache each time"
    )
    parser.add_argument("--alone", action="store_true", help="time no peers")
    parser.add_argument(
        "--corpus",
        type=Path,
        help="instead, time each file in this folder's grib/, hdf5/ and netcdf/ against a copy",
    )
    options = parser.parse_args()
    if options.corpus:
        return time_corpus(options)

    print("| workload | repdiff ms | fastest peer | ms | ratio | reading ms | MiB | locked |")
    print("| --- | --: | --- | --: | --: | --: | --: | --: |")
    for workload in (each for each in WORKLOADS if re.search(options.only, each.name)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.keep or Path(scratch)
            folder.mkdir(exist_ok=True)
            stem = re.sub(r"\W+", "_", workload.name.split(", against")[0])
            files = [folder / f"{stem}_x{options.scale}_{side}.{workload.suffix}" for side in "ab"]
            if not all(path.exists() for path in files):
                try:
                    workload.write(files, options.scale)
                except subprocess.CalledProcessError as error:
                    print(f"| {workload.name} | not written: {error.cmd[0]} failed |")
                    continue
                os.sync()
            print("|", " | ".join(row(options, workload, files)), "|", flush=True)


if __name__ == "__main__":
    main()
