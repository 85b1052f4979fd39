"""The numbers are right, and depend on nothing but the values."""

import importlib.util
import json

import h5py
import netCDF4
import numpy as np
import pytest


def noisy_pair(seed, dtype, count):
    random = np.random.default_rng(seed)
    info = np.finfo(dtype)
    with np.errstate(all="ignore"):
        scale = [1.0, 300.0, float(info.tiny) * 4, float(info.max) / 4][seed % 4]
        a = (random.standard_normal(count) * scale).astype(dtype)
        if seed % 5 == 0:
            a = (a * 10 ** random.uniform(-4, 0, count)).astype(dtype)
        if seed % 7 == 0:
            a = np.rint(random.uniform(0, 2.0**info.nmant, count)).astype(dtype)
            return a, (a + (random.random(count) < 0.01)).astype(dtype)
        noise = random.standard_normal(count) * float(info.eps) * 10 ** random.uniform(-1, 3)
        b = (a + noise * (scale if seed % 3 else a)).astype(dtype)
    if seed % 11 == 0:
        a[::9] = np.nan
        b[:: 9 if seed % 2 else 18] = np.nan
    return a, b


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_numbers_agree_with_the_reference(repdiff, extra_data, tmp_path, dtype):
    spec = importlib.util.spec_from_file_location("reference", extra_data / "reference.py")
    reference = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)
    pairs = {f"v{seed}": noisy_pair(seed, dtype, 1 + seed * 37 % 3000) for seed in range(1, 120)}
    for side, name in enumerate(["a.h5", "b.h5"]):
        with h5py.File(tmp_path / name, "w") as file:
            file.update({key: pair[side] for key, pair in pairs.items()})

    found = repdiff.variables(tmp_path / "a.h5", tmp_path / "b.h5")
    for name, pair in pairs.items():
        expected = reference.compare(*pair)
        if expected["verdict"] == "identical":
            expected = {"verdict": "identical"}
        else:
            # These are of another rule than today's.
            expected = {k: v for k, v in expected.items() if k not in ("verdict", "failing")}
        for key, value in expected.items():
            got = found[name][key]
            assert (float(got) if isinstance(value, float) else got) == value, (name, key)
    assert {"close", "different"} <= {v["verdict"] for v in found.values()}


SHAPE = (37, 120, 130)


def write_hdf5(path, values, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("data", data=values, **options)


def write_netcdf(path, values, kind, **options):
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for name, length in zip("tyx", (None, *SHAPE[1:]), strict=True):
            file.createDimension(name, length)
        variable = file.createVariable("data", "f4", ("t", "y", "x"), fill_value=-1e9, **options)
        variable[:] = np.ma.masked_invalid(values)


WRITERS = {
    "plain.f32": lambda path, v: v.tofile(path),
    "swapped.f32be": lambda path, v: v.astype(">f4").tofile(path),
    "contiguous.h5": write_hdf5,
    "series.h5": lambda path, v: write_hdf5(path, v, chunks=(37, 7, 9), compression=1),
    "classic.nc": lambda path, v: write_netcdf(path, v, "NETCDF3_CLASSIC"),
    "maps.nc": lambda path, v: write_netcdf(
        path, v, "NETCDF4", zlib=True, complevel=1, chunksizes=(2, 120, 130)
    ),
}


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layouts")
    a, b = (side.reshape(SHAPE) for side in noisy_pair(1, "float32", np.prod(SHAPE)))
    a[:, 40:70, :50] = b[:, 40:70, :50] = np.nan
    # A tie, which tiles in another order meet the other way round.
    for index in [(30, 0, 0), (2, 119, 129)]:
        a[index], b[index] = 3, 4
    for name, write in WRITERS.items():
        write(folder / f"a_{name}", a)
        write(folder / f"b_{name}", b)
    return folder


def test_no_number_depends_on_format_or_chunking(repdiff, layouts):
    shape = ",".join(map(str, SHAPE))
    expected = repdiff.variables(layouts / "a_plain.f32", layouts / "b_plain.f32", "--shape", shape)
    assert expected["data"]["worst"] == {"index": [2, 119, 129], "a": 3, "b": 4}
    for a in WRITERS:
        for b in list(WRITERS)[2:]:
            assert repdiff.variables(layouts / f"a_{a}", layouts / f"b_{b}") == expected, (a, b)


def test_no_byte_depends_on_threads_instruction_set_or_memory(repdiff, layouts):
    files = [layouts / "a_maps.nc", layouts / "b_series.h5", "--format", "json"]
    expected = repdiff(*files).stdout
    targets = repdiff("--simd", "list").stdout.split()
    assert targets[-1] == "scalar"
    choices = [["--simd", target] for target in targets]
    choices += [["--threads", 1], ["--threads", 7], ["--memory", "600K"]]
    for choice in choices:
        assert repdiff(*files, *choice).stdout == expected, choice


def test_a_gpu_gives_the_same_bytes_or_is_refused(repdiff, layouts):
    files = [layouts / "a_maps.nc", layouts / "b_series.h5", "--format", "json"]
    result = repdiff(*files, "--device", "cuda")
    if result.returncode == 2:
        assert result.stderr.startswith("repdiff: no GPU is usable: ")
        assert result.stdout == ""
        pytest.skip("no GPU; only the refusal was checked")
    assert result.stdout == repdiff(*files).stdout


def test_stats_describe_the_valid_values(repdiff, tmp_path):
    write_hdf5(tmp_path / "a.h5", np.array([[3e200, np.nan], [-4e200, np.inf]]))
    report = json.loads(repdiff("stats", tmp_path / "a.h5", "--format", "json").stdout)
    assert report == {
        "version": 1,
        "variables": [
            {"name": "data", "dtype": "f64", "shape": [2, 2], "count": 4, "valid": 2}
            | {"min": -4e200, "max": 3e200, "norm": pytest.approx(5e200, rel=3e-16)}
        ],
    }


@pytest.mark.parametrize(("wide", "narrow"), [("f8", "f4"), ("f8", "f2"), ("f4", "f2")])
@pytest.mark.parametrize("edge", ["tiny", "eps", "max"])
def test_ulps_of_a_narrower_type_round_to_even(repdiff, tmp_path, wide, narrow, edge):
    """Ties and their neighbours, in blocks that lie within the normal range or cross its ends."""
    random = np.random.default_rng(0)
    size = float(getattr(np.finfo(narrow), edge))
    scales = np.repeat([0.1, 0.2, 0.45] if edge == "max" else [0.3, 1, 2, 4], 4096)
    b = (size * scales * random.uniform(1, 2, scales.size)).astype(narrow)
    b *= random.choice([-1, 1], b.size).astype(narrow)
    a = (
        b.astype(wide)
        + np.spacing(b).astype(wide) * random.integers(-8, 9, b.size).astype(wide) / 4
    )
    np.save(tmp_path / "a", a)
    np.save(tmp_path / "b", b)
    codes = f"i{b.itemsize}"
    widths = np.frexp(abs(a.astype(narrow).view(codes).astype("i8") - b.view(codes)))[1]
    found = repdiff.variables(tmp_path / "a.npy", tmp_path / "b.npy")["data"]
    assert found["ulp_histogram"] == np.bincount(widths).tolist()
