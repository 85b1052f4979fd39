"""Large chunks and many threads: the same numbers, in bounded memory."""

import os
import shutil
import subprocess
import zlib

import h5py
import numpy as np
import pytest

SHAPE = (40, 500, 600)
CHUNK_MIB = 4 * np.prod(SHAPE) / 2**20


measures_memory = pytest.mark.skipif(
    "REPDIFF_SANITIZED" in os.environ or not shutil.which("time"),
    reason="it needs GNU time, and sanitizers take memory of their own",
)


def peak_mib(repdiff, *arguments):
    """Through GNU time, since a child of Python starts with Python's own peak."""
    command = ["time", "-f", "%M", repdiff.path, *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 1, run.stderr
    return int(run.stderr.split()[-1]) / 1024


def numbers(repdiff, *arguments):
    """A diagnosis is not sought where it would decode a large chunk again."""
    return repdiff.variables(*arguments)["t"] | {"diagnosis": None, "advice": None}


def save(path, values, libver=None, **storage):
    with h5py.File(path, "w", libver=libver) as file:
        file.create_dataset("t", data=values, **storage)
    return path


@pytest.fixture(scope="module")
def fields():
    # Mostly zeros, which compress quickly.
    a = np.zeros(SHAPE, "f4")
    a[:, ::50] = np.random.default_rng(0).uniform(1, 2, a[:, ::50].shape)
    b = a * np.float32(1 + 2**-23)
    b[-1, -1, -1] = 3
    return a, b


@pytest.fixture(scope="module")
def plain(fields, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return [save(folder / name, values) for name, values in zip("ab", fields, strict=True)]


def deflated(folder, fields, chunks=SHAPE, **options):
    return [
        save(folder / name, values, chunks=chunks, compression=1, **options)
        for name, values in zip("ab", fields, strict=True)
    ]


@pytest.mark.parametrize(
    "storage",
    [
        {},
        {"shuffle": True},
        {"shuffle": True, "libver": "latest"},
        {"shuffle": True, "chunks": (39, 490, 590)},
        {"fletcher32": True},
    ],
    ids=str,
)
def test_a_large_chunk_gives_the_numbers_of_plain_storage(
    repdiff, fields, plain, tmp_path, storage
):
    a, b = deflated(tmp_path, fields, **storage)
    for options in [[], ["--by", 0], ["--slice", "2=7:8"], ["--slice", "1=50:400"]]:
        assert numbers(repdiff, a, b, *options) == numbers(repdiff, *plain, *options)
    assert numbers(repdiff, a, plain[1], "--by", 2) == numbers(repdiff, *plain, "--by", 2)
    assert repdiff("--exact", a, plain[0]).returncode == 0


def test_equal_bytes_up_to_the_last_value_do_not_pass(repdiff, fields, tmp_path):
    changed = fields[0].copy()
    changed[-1, -1, -1] = 1
    assert repdiff(*deflated(tmp_path, [fields[0], changed])).returncode == 1
    assert repdiff(*deflated(tmp_path, [changed, changed])).returncode == 0


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("damage", ["checksum", "middle", "short", "long"])
def test_a_damaged_large_chunk_is_an_error(repdiff, fields, plain, tmp_path, shuffle, damage):
    path = save(tmp_path / "a", fields[0], chunks=SHAPE, compression=1, shuffle=shuffle)
    with h5py.File(path, "r+") as file:
        stored = bytearray(file["t"].id.read_direct_chunk((0, 0, 0))[1])
        if damage in ("short", "long"):
            values = zlib.decompress(stored)
            stored = zlib.compress(values[:-4] if damage == "short" else values + bytes(4), 1)
        elif damage == "middle":
            stored[len(stored) // 2 : len(stored) // 2 + 100] = bytes(range(100))
        else:
            stored[-1] ^= 1
        file["t"].id.write_direct_chunk((0, 0, 0), bytes(stored))
    for options in [[], ["--slice", "0=0:1"]]:
        run = repdiff(path, plain[0], *options)
        assert run.returncode == 2
        assert f"{path}: " in run.stderr and "damaged" in run.stderr


def test_bytes_after_a_large_chunk_are_ignored_as_hdf5_does(repdiff, fields, plain, tmp_path):
    path = save(tmp_path / "a", fields[0], chunks=SHAPE, compression=1)
    with h5py.File(path, "r+") as file:
        stored = file["t"].id.read_direct_chunk((0, 0, 0))[1]
        file["t"].id.write_direct_chunk((0, 0, 0), stored + bytes(3))
    assert repdiff("--exact", path, plain[0]).returncode == 0


@measures_memory
@pytest.mark.parametrize(
    ("libver", "options"), [("latest", []), (None, ["--by", 0]), (None, ["--format", "html"])]
)
def test_a_large_chunk_is_not_held(repdiff, fields, tmp_path, libver, options):
    files = deflated(tmp_path, fields, shuffle=True, libver=libver)
    assert peak_mib(repdiff, *files, "--threads", 2, *options) < CHUNK_MIB


@measures_memory
def test_threads_take_turns_under_the_cap(repdiff, tmp_path):
    a = np.zeros((32, 1024, 1024), "f4")
    files = deflated(tmp_path, [a, a + 1], (1, 1024, 1024))
    # Each thread would hold 8 MiB.
    assert peak_mib(repdiff, *files, "--threads", 32, "--memory", "32M") < 32 + 24
