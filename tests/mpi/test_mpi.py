"""repdiff-mpi under Open MPI, on this machine's shared memory, against the plain program."""

import os
import shutil
import signal
import subprocess
import tarfile
import time
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm_rsh_agent": "false",
    # Or each job that ends with a status other than 0 takes two seconds longer.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "REPDIFF_MPI_PATIENCE": "30",
}
REPORTS = ["report.json", "report.html", "report.csv", "report.xml", "report.md"]


@pytest.fixture(scope="module")
def launch(repdiff):
    """Starts a job. Each of `groups` is a number of ranks, their folder and their arguments."""

    def start(*groups, options=(), **environment):
        command = [os.environ.get("MPIEXEC", "mpiexec"), "--oversubscribe", *options]
        for ranks, folder, arguments in groups:
            program = [repdiff.path + "-mpi", *map(str, arguments)]
            command += ["-n", str(ranks), "--wdir", str(folder), *program, ":"]
        return subprocess.Popen(
            command[:-1],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | ENVIRONMENT | environment,
        )

    return start


def outcome(job):
    try:
        output, errors = job.communicate(timeout=60)
    finally:
        job.terminate()
    return job.returncode, output, errors


@pytest.fixture(scope="module")
def runs(root, tmp_path_factory):
    """A reference, two runs and a truth: files of every size and format, one of them damaged."""
    folder = tmp_path_factory.mktemp("runs")
    random = np.random.default_rng(0)
    truth = random.uniform(1, 2, (24, 300, 500))
    noisy = (truth * (1 + random.normal(0, 1e-7, truth.shape))).astype("f4")
    noisy[17, 200, 3] = 9
    for name, values, source in [("a", truth.astype("f4"), "old"), ("b", noisy, "bug")]:
        (folder / name).mkdir()
        for suffix in ("grib", "nc"):
            shutil.copy(root / "testdata" / f"{source}.{suffix}", folder / name / f"x.{suffix}")
        for layer in range(12):
            values[layer, :20].tofile(folder / name / f"layer{layer}.f32")
        with h5py.File(folder / name / "large.h5", "w") as file:
            file.create_dataset("t", data=values, chunks=(5, 100, 500) if name == "b" else None)
            # Its values near zero need a second look.
            file["anomaly"] = np.where(values < 9, values, truth.astype("f4")) - np.float32(1.5)
            steady = np.broadcast_to(np.float32(0.5), truth.shape)
            file.create_dataset("same", data=steady, chunks=(1, 300, 500), compression=1)
            file.update({f"small{i}": values[i, 0] for i in range(20)})
    shutil.copytree(folder / "b", folder / "c")
    shutil.copytree(folder / "b", folder / "damaged")
    os.truncate(folder / "damaged" / "x.grib", 5000)
    (folder / "damaged" / "layer3.f32").unlink()
    with h5py.File(folder / "damaged" / "large.h5", "r+") as file:
        for first in (9, 20):
            file["same"].id.write_direct_chunk((first, 0, 0), b"no deflate stream")
    # Off by one in the last place, which only the leader excuses, and once by more.
    for name, row, last in [("a", "1.23456", "1.23456"), ("b", "1.23457", "1.3")]:
        (folder / f"{name}.csv").write_text("x\n" + f"{row}\n" * 250_000 + f"{last}\n")
    with h5py.File(folder / "truth.h5", "w") as file:
        file["t"] = truth
    with h5py.File(folder / "slice.h5", "w") as file:
        file["t"] = truth[0].astype("f4")
    with tarfile.open(folder / "b.tgz", "w:gz", compresslevel=0) as archive:
        archive.add(folder / "b", "b")
    (folder / "order.txt").write_text("layer9\nlayer2\nsmall7\nt\nanomaly\n")
    (folder / "policy.toml").write_text(
        '[[rule]]\nvariables = "q"\natol = 1\n[[rule]]\nvariables = "none"\natol = 1\n'
    )
    return folder


@pytest.mark.parametrize(
    ("ranks", "command", "status"),
    [
        *[(ranks, "a b c damaged --policy policy.toml", 2) for ranks in (1, 2, 3, 5)],
        *[(ranks, "a/large.h5 b/large.h5 --by 2 --truth truth.h5", 1) for ranks in (1, 2, 3, 5)],
        (3, "a/large.h5 b/large.h5 c/large.h5 --by 0 --memory 4M --atol 10", 0),
        (2, "slice.h5 b/large.h5 --only t --broadcast", 1),
        (3, "a/x.grib b/x.grib --by level", 1),
        (3, "a/x.grib a/x.nc b/x.nc --by level", 1),
        (3, "a.csv b.csv b.csv", 1),
        (2, "a b.tgz", 1),
        (3, "a/large.h5 b/large.h5 --noise c/large.h5", 0),
        (3, "a b --order order.txt", 1),
    ],
)
def test_the_reports_are_those_of_one_process(repdiff, launch, runs, ranks, command, status):
    arguments = [*command.split(), *(f"--report={name}" for name in REPORTS)]
    alone = repdiff(*arguments, cwd=runs)
    expected = [(runs / name).read_bytes() for name in REPORTS]
    for name in REPORTS:
        (runs / name).unlink()

    returned, output, errors = outcome(launch((ranks, runs, arguments)))
    assert (returned, output) == (status, alone.stdout)
    assert alone.returncode == status
    assert alone.stderr in errors
    assert [(runs / name).read_bytes() for name in REPORTS] == expected


@pytest.mark.parametrize("command", ["a/large.h5 b/large.h5", "a/x.grib b/x.grib --by level"])
def test_the_difference_file_is_that_of_one_process(repdiff, launch, runs, tmp_path, command):
    alone, ranks = tmp_path / "alone.nc", tmp_path / "ranks.nc"
    assert repdiff(*command.split(), "--diff", alone, cwd=runs).returncode == 1
    assert outcome(launch((3, runs, [*command.split(), "--diff", ranks])))[0] == 1
    assert ranks.read_bytes() == alone.read_bytes()
    assert outcome(launch((2, runs, ["a", "b", "--diff", ranks])))[0] == 2
    assert not ranks.exists()


@pytest.mark.parametrize("name", ["", "/large.h5"])
def test_a_fingerprint_and_its_verdict_are_those_of_one_process(
    repdiff, launch, runs, tmp_path, name
):
    alone, ranks = tmp_path / "alone", tmp_path / "ranks"
    assert repdiff("fingerprint", f"a{name}", "-o", alone, cwd=runs).returncode == 0
    assert outcome(launch((3, runs, ["fingerprint", f"a{name}", "-o", ranks])))[0] == 0
    assert ranks.read_bytes() == alone.read_bytes()
    check = [alone, f"b{name}", "--format=json"]
    assert outcome(launch((3, runs, check)))[:2] == (1, repdiff(*check, cwd=runs).stdout)
    assert outcome(launch((2, runs, ["fingerprint", "damaged", "-o", tmp_path / "none"])))[0] == 2


def test_one_large_variable_is_shared_out_and_only_summaries_are_sent(launch, runs):
    arguments = ["a/large.h5", "b/large.h5", "--only", "t", "--atol", "10", "--profile"]
    words = outcome(launch((2, runs, arguments)))[2].replace(",", "").split()
    assert int(words[words.index("tasks") - 1]) >= 8
    assert int(words[words.index("sent") + 1]) < 30_000


def test_calibration_and_its_gate_are_those_of_one_process(repdiff, launch, tmp_path):
    names = [f"run{seed}.nc" for seed in range(13)]
    for seed, name in enumerate(names):
        noise = np.random.default_rng(seed).normal(0, 1e-12, (4, 30_000)) * (seed > 0)
        with netCDF4.Dataset(tmp_path / name, "w", format="NETCDF3_CLASSIC") as file:
            axes = [file.createDimension(*axis) for axis in [("time", 4), ("x", 30_000)]]
            file.createVariable("t", "f8", axes)[:] = np.sin(np.arange(30_000)) + noise
    calibrate = ["calibrate", *names[:12], "-o"]
    assert repdiff(*calibrate, "alone.toml", cwd=tmp_path).returncode == 0
    assert outcome(launch((3, tmp_path, [*calibrate, "ranks.toml"])))[0] == 0
    assert (tmp_path / "ranks.toml").read_text() == (tmp_path / "alone.toml").read_text()
    gate = [names[12], *names[9:12], "--policy", "ranks.toml", "--format", "json"]
    assert outcome(launch((2, tmp_path, gate)))[:2] == (0, repdiff(*gate, cwd=tmp_path).stdout)
    # Only the leader finds that this is another case's reference.
    with netCDF4.Dataset(tmp_path / gate[0], "a") as file:
        file["t"][:] *= 2
    assert outcome(launch((2, tmp_path, gate)))[:2] == (2, repdiff(*gate, cwd=tmp_path).stdout)


def test_a_pipe_is_read_by_one_rank(launch, runs, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    job = launch((3, tmp_path, [runs / "a" / "x.nc", "pipe"]))
    (tmp_path / "pipe").write_bytes((runs / "a" / "x.nc").read_bytes())
    assert outcome(job)[0] == 0
    status, _, errors = outcome(launch((2, runs, ["a", "b", "--policy", tmp_path / "pipe"])))
    assert (status, errors.count("give it as a file")) == (2, 1)


def test_a_mistake_is_reported_once(launch, runs):
    status, _, errors = outcome(launch((3, runs, ["a", "b", "--atol", "x"])))
    assert (status, errors.count("--atol needs")) == (2, 1)


def test_calibrate_starts_no_runs_from_ranks(launch, runs):
    arguments = ["calibrate", "a", "--run", "touch {}/x", "-o", "p.toml"]
    status, _, errors = outcome(launch((2, runs, arguments)))
    assert (status, errors.count("cannot start runs")) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a/x.nc", "a/x.grib"], "a/x.nc: cannot open"),
        (["a", "a"], "1 path of"),
        (["b", "b"], "b is no directory"),
        (["a/x.grib", "a/x.grib", "--policy", "policy.toml"], "policy.toml: cannot open"),
    ],
)
def test_a_rank_that_cannot_see_a_path_ends_the_job(launch, runs, tmp_path, arguments, cause):
    (tmp_path / "a").mkdir()
    shutil.copy(runs / "a" / "x.grib", tmp_path / "a")
    status, _, errors = outcome(launch((2, runs, arguments), (1, tmp_path, arguments)))
    assert status == 2
    assert "rank 2" in errors
    assert cause in errors


def is_busy_as(rank, process):
    try:
        if f"OMPI_COMM_WORLD_RANK={rank}\0".encode() not in (process / "environ").read_bytes():
            return False
        return any(os.readlink(fd).endswith("zeros.f32") for fd in (process / "fd").iterdir())
    except OSError:
        # It is still starting, and closes descriptors as they are listed.
        return False


def busy_rank(job, rank):
    """The process of that rank, once it has opened the files."""
    while job.poll() is None:
        for pid in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split():
            if is_busy_as(rank, Path("/proc", pid)):
                return int(pid)
        time.sleep(0.01)
    pytest.fail(job.stderr.read())


@pytest.mark.parametrize(
    ("rank", "fate", "cause"),
    [
        (0, signal.SIGKILL, "signal 9"),
        (2, signal.SIGKILL, "signal 9"),
        (1, signal.SIGSTOP, "rank 1"),
    ],
)
def test_a_rank_that_dies_or_freezes_ends_the_job(launch, tmp_path, rank, fate, cause):
    with open(tmp_path / "zeros.f32", "wb") as sparse:
        sparse.truncate(2**38)
    arguments = ["zeros.f32", "zeros.f32", "--threads", "1", "--report", "report.json"]
    job = launch((3, tmp_path, arguments), REPDIFF_MPI_PATIENCE="3")
    os.kill(busy_rank(job, rank), fate)
    status, output, errors = outcome(job)
    assert status not in (0, 1)
    assert cause in errors
    assert not output
    assert not (tmp_path / "report.json").exists()


def test_a_rank_compares_directories_without_forking(launch, tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        with open(tmp_path / side / "zeros.f32", "wb") as sparse:
            sparse.truncate(2**38)
    job = launch((2, tmp_path, ["a", "b", "--threads", "1"]))
    rank = busy_rank(job, 1)
    children = Path(f"/proc/{rank}/task/{rank}/children").read_text()
    os.kill(rank, signal.SIGKILL)
    outcome(job)
    assert children == ""
