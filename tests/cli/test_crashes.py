"""Crashes, signals and shortages: who is blamed, and what is left behind."""

import contextlib
import functools
import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

SHAPE = (12000, 12000)

limits_memory = pytest.mark.skipif(
    "REPDIFF_SANITIZED" in os.environ, reason="sanitizers need a vast address space"
)


@pytest.fixture
def runs(root, tmp_path):
    for side in ["old", "new"]:
        (tmp_path / side).mkdir()
        for name in ["a.grib", "z.nc"]:
            shutil.copy(root / "testdata" / f"{side}{name[1:]}", tmp_path / side / name)
    return tmp_path / "old", tmp_path / "new"


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    return False


def worker_of(process):
    """The child of the process, or itself if it has none."""
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{process.pid}\n" in status.read_text():
                return int(status.parent.name)
    return process.pid


@contextlib.contextmanager
def started(repdiff, *arguments, **environment):
    command = [repdiff.path, "--threads", "1", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def crash_in_hdf5(repdiff, runs, tmp_path):
    """new/m.h5 makes HDF5 load a plugin, which is a pipe, so a signal finds it in the library."""
    with h5py.File(runs[0] / "m.h5", "w") as file:
        file["x"] = np.ones(4, "f4")
    with h5py.File(runs[1] / "m.h5", "w") as file:
        x = file.create_dataset("x", (4,), "f4", compression=40000, allow_unknown_filter=True)
        x.id.write_direct_chunk((0,), bytes(16))
    (tmp_path / "plugins").mkdir()
    plugin = tmp_path / "plugins/libstall.so"
    os.mkfifo(plugin)

    def open_plugin():
        with contextlib.suppress(OSError):
            return os.open(plugin, os.O_WRONLY | os.O_NONBLOCK)

    def crash(*arguments):
        environment = {"HDF5_PLUGIN_PATH": str(plugin.parent), "HDF5_PLUGIN_PRELOAD": ""}
        with started(repdiff, *arguments, **environment) as process:
            writer = wait_until(open_plugin)
            os.kill(worker_of(process), signal.SIGSEGV)
            output, complaint = process.communicate(timeout=60)
        os.close(writer)
        assert process.returncode == 2
        return output, complaint

    return crash


def test_a_crash_in_a_library_names_the_file(crash_in_hdf5, runs):
    _, complaint = crash_in_hdf5(runs[0] / "m.h5", runs[1] / "m.h5")
    assert complaint.startswith(f"repdiff: {runs[1]}/m.h5: crashed while reading it")


def test_in_directories_it_costs_only_that_file(crash_in_hdf5, runs, tmp_path):
    # A pipe can be read only once, however often the comparison starts.
    os.mkfifo(tmp_path / "policy")
    with subprocess.Popen(["sh", "-c", "echo 'exact = true' > policy"], cwd=tmp_path):
        output, complaint = crash_in_hdf5(*runs, "--format=json", "--policy", tmp_path / "policy")
    assert "m.h5: crashed while reading it" in complaint
    verdicts = [file["verdict"] for file in json.loads(output)["files"]]
    assert verdicts == ["different", "error", "different"]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Large, compressed and in Fortran order, so that it is unpacked to a temporary file."""
    path = tmp_path_factory.mktemp("archive") / "x.npz"
    np.savez_compressed(path, x=np.zeros(SHAPE, "u1", order="F"))
    return path


@pytest.fixture
def busy(repdiff, runs, archive, tmp_path):
    """Yields a long directory run that holds a temporary file, and its worker."""
    spool = tmp_path / "spool"
    spool.mkdir()
    for side in runs:
        (side / "huge.f32").write_text(side.name)
        os.truncate(side / "huge.f32", 1 << 38)
    shutil.copy(archive, runs[0] / "0.npz")
    np.lib.format.open_memmap(runs[1] / "0.npz", "w+", "u1", SHAPE)
    with started(repdiff, *runs, "--report", tmp_path / "r.json", TMPDIR=str(spool)) as process:
        # No process can tidy up after a kill in the instant in which it creates the file.
        wait_until(lambda: any(path.stat().st_size for path in spool.glob("*/*")))
        worker = worker_of(process)
        assert worker != process.pid
        yield process, worker
    assert not is_running(worker)
    assert not list(spool.iterdir())
    assert not list(tmp_path.glob("r.json*"))


@pytest.mark.parametrize("name", ["INT", "TERM", "KILL", "HUP", "ALRM", "USR1", "USR2"])
def test_the_worker_ends_with_its_parent(busy, name):
    process, worker = busy
    ending = signal.Signals[f"SIG{name}"]
    if signal.getsignal(ending) == signal.SIG_IGN:
        process.terminate()
        pytest.skip("the signal is ignored here")
    process.send_signal(ending)
    assert process.wait() == -ending
    if ending == signal.SIGKILL:
        wait_until(lambda: not is_running(worker))
    assert not is_running(worker)


def test_a_signal_leaves_none_of_many_temporary_files(repdiff, tmp_path):
    spool = tmp_path / "spool"
    spool.mkdir()
    files = [tmp_path / f"{i}.txt.gz" for i in range(300)]
    for path in files:
        path.write_bytes(gzip.compress(b"1.5\n"))
    os.mkfifo(tmp_path / "silent")
    with started(repdiff, *files, tmp_path / "silent", TMPDIR=str(spool)) as process:
        wait_until(lambda: len(list(spool.glob("*/*"))) >= 280)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert not list(spool.iterdir())


@pytest.mark.parametrize(
    ("ending", "message"),
    [(signal.SIGKILL, "the machine ran out of memory"), (signal.SIGTERM, "not the files")],
)
def test_a_worker_that_is_killed_is_status_2(busy, ending, message):
    process, worker = busy
    os.kill(worker, ending)
    output, complaint = process.communicate(timeout=60)
    assert (process.returncode, output) == (2, "")
    assert message in complaint


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--exact"], 1)])
def test_an_ignored_sigchld_does_not_lose_the_status(repdiff, runs, options, status):
    done = repdiff(
        *runs, *options, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    )
    assert done.returncode == status


@limits_memory
@pytest.mark.parametrize(("name", "threads"), [("", 1), ("", 64), ("a.grib", 64), ("z.nc", 64)])
def test_a_shortage_is_put_down_to_the_machine(repdiff, runs, name, threads):
    failures = 0
    for size in range(10 << 20, 200 << 20, 10 << 20):
        limit = functools.partial(resource.setrlimit, resource.RLIMIT_AS, (size, size))
        if repdiff("--version", preexec_fn=limit).returncode != 0:
            continue
        done = repdiff(*(side / name for side in runs), f"--threads={threads}", preexec_fn=limit)
        assert done.returncode == 0 or (done.returncode == 2 and "the machine" in done.stderr)
        assert "damaged" not in done.stderr
        failures += done.returncode == 2
    assert failures > 0


@limits_memory
def test_a_lack_of_memory_is_told_in_words(repdiff, tmp_path):
    for name in "ab":
        np.full(1 << 23, ord(name), "u1").tofile(tmp_path / f"{name}.u8")
    limit = functools.partial(resource.setrlimit, resource.RLIMIT_AS, (1 << 30, 1 << 30))
    done = repdiff("a.u8", "b.u8", "--by", 0, "--threads=1", cwd=tmp_path, preexec_fn=limit)
    assert done.returncode == 2
    assert "data: the machine ran out of memory" in done.stderr


@limits_memory
def test_without_threads_or_a_worker_one_thread_still_compares(repdiff, runs):
    if os.geteuid() == 0:
        pytest.skip("root is exempt from the limit on processes")

    def limit():
        resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))

    assert repdiff(*runs, "--threads=1", preexec_fn=limit).returncode == 0
    done = repdiff(*runs, "--threads=64", preexec_fn=limit)
    assert done.returncode == 2
    assert "the machine" in done.stderr
