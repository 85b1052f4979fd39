"""A fingerprint stands in for a file or a directory."""

import base64
import json
import shutil
from fractions import Fraction

import h5py
import jsonschema
import netCDF4
import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
# Its levels go from 1 down to 1e-9.
FIELD = ((2 + RANDOM.random((4, 10, 24, 30))) * np.logspace(0, -9, 10).reshape(-1, 1, 1)).astype(
    "f4"
)


def noisy(values, seed=1, ulps=1):
    noise = np.random.default_rng(seed).standard_normal(values.shape)
    return (values + ulps * noise * np.spacing(values)).astype(values.dtype)


def changed(index, change, values=FIELD):
    values = noisy(values)
    values[index] = change(values[index])
    return values


@pytest.fixture
def make(repdiff, tmp_path):
    def fingerprint(path, *options):
        output = tmp_path / f"{path.name}.fingerprint"
        done = repdiff("fingerprint", path, "--force", "-o", output, *options)
        assert done.returncode == 0, done.stderr
        return output

    return fingerprint


@pytest.fixture
def netcdf(tmp_path):
    def write(name, values, units="K", kind="NETCDF4", history="", **options):
        with netCDF4.Dataset(tmp_path / f"{name}.nc", "w", format=kind) as file:
            axes = zip(("time", "level", "y", "x")[-values.ndim :], values.shape, strict=True)
            dimensions = [file.createDimension(*axis) for axis in axes]
            variable = file.createVariable("t", values.dtype, dimensions, **options)
            variable[:] = values
            variable.units, file.history = units, history
        return tmp_path / f"{name}.nc"

    return write


@pytest.fixture
def judged(repdiff, make, tmp_path):
    """The result for one array against the fingerprint of another."""

    def compare(a, b, *options):
        np.save(tmp_path / "a.npy", a)
        np.save(tmp_path / "b.npy", b)
        return repdiff.variables(make(tmp_path / "a.npy"), tmp_path / "b.npy", *options)["data"]

    return compare


def scrambled(x):
    for _ in range(2):
        x = (x ^ x >> 32) * 0xD6E8FEB86659FD93 % 2**64
    return x ^ x >> 32


def test_version_1_has_the_sums_and_the_hash_that_the_docs_define(make, tmp_path):
    values = RANDOM.standard_normal(300).astype("f4")
    np.save(tmp_path / "a.npy", values)
    line = make(tmp_path / "a.npy").read_text().splitlines()[2]
    fields = dict(field.split("=", 1) for field in line.split("\t")[1:])

    def key(n):
        return n * 0x9E3779B97F4A7C15 % 2**64

    sums, hashes = [Fraction(0)] * 64, []
    for position, value in enumerate(values.astype("f8")):
        row, column = divmod(position, 64)
        rotation, offset = divmod(scrambled(key(row + 1)), 1024)
        bits = scrambled(key(offset + column + 1))
        weight = (1 + Fraction(bits % 256, 256)) * (-1 if bits >> 63 else 1)
        sums[(column - rotation) % 64] += weight * Fraction(value)
        hashes.append(scrambled(int(value.view("u8")) ^ key(position)))
    stored = np.frombuffer(base64.b64decode(fields["sketch"] + "=")[:-6])
    assert list(stored[:2]) == [values.min(), values.max()]
    assert stored[2] == pytest.approx(np.linalg.norm(values.astype("f8")), 1e-15)
    assert list(stored[3:]) == [float(each) for each in sums]
    products = sum((each % 2**32) * (each >> 32) for each in hashes)
    assert fields["hash"] == f"{sum(hashes) % 2**64:016x}{products % 2**64:016x}"


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_no_byte_depends_on_layout_threads_or_instruction_set(repdiff, make, netcdf, dtype):
    values = RANDOM.standard_normal((5, 7, 90, 131)) * 10 ** RANDOM.uniform(-30, 25, (5, 7, 90, 1))
    values = np.ma.masked_where(RANDOM.random(values.shape) < 0.1, values.astype(dtype))
    values[0, 0, 0, :3] = np.nan, np.inf, -0.0
    expected = make(netcdf("a", values)).read_bytes()
    for options in [
        {"kind": "NETCDF3_CLASSIC", "history": "copied", "fill_value": -1e9},
        {"zlib": True, "chunksizes": (2, 7, 13, 9)},
        {"chunksizes": (5, 1, 90, 1)},
    ]:
        assert make(netcdf("b", values, **options)).read_bytes() == expected, options
    path = netcdf("c", values, chunksizes=(1, 3, 40, 50))
    choices = [["--simd", target] for target in repdiff("--simd", "list").stdout.split()]
    for choice in [*choices, ["--threads", 1], ["--threads", 5, "--memory", "300K"]]:
        assert make(path, *choice).read_bytes() == expected, choice


def test_it_takes_a_kibibyte_and_128_bytes_for_each_level_or_step(make, netcdf):
    (line,) = (x for x in make(netcdf("a", FIELD)).read_text().splitlines() if "sketch=" in x)
    assert len(line) <= 1024 + 128 * (4 + 10)


def test_rel_diff_is_within_a_factor_of_one_and_a_half(repdiff, make, tmp_path):
    random, pairs = np.random.default_rng(1), {}
    for n in range(600):
        a = random.standard_normal(random.integers(40, 5000))
        share = 10 ** random.uniform(-2.5, 0.5)
        d = random.standard_normal(a.size) * (random.random(a.size) < share)
        d[random.integers(a.size)] += 1
        pairs[f"v{n}"] = a, a + d * 10 ** random.uniform(-12, -1)
    for side, name in enumerate("ab"):
        np.savez(tmp_path / name, **{key: pair[side] for key, pair in pairs.items()})
    found = repdiff.variables(make(tmp_path / "a.npz"), tmp_path / "b.npz")
    ratios = np.array(
        [
            found[k]["rel_diff"] * np.linalg.norm(a + b) / np.linalg.norm(a - b)
            for k, (a, b) in pairs.items()
        ]
    )
    assert np.mean((ratios > 1 / 1.5) & (ratios < 1.5)) >= 0.99


def test_noise_passes_and_its_numbers_are_marked_as_estimates(repdiff, make, netcdf, root):
    files = make(netcdf("a", FIELD)), netcdf("b", noisy(FIELD))
    report = repdiff.json(*files, "--by", "time")
    jsonschema.validate(report, json.loads((root / "docs/report.schema.json").read_text()))
    (found,) = report["files"][0]["variables"]
    assert (found["verdict"], found["estimated"], len(found["slices"])) == ("close", True, 4)
    assert "max_diff" not in found and "worst" not in found
    for form in "table", "markdown", "junit", "html":
        assert "could pass" in repdiff(*files, "--format", form).stdout, form
    assert repdiff("--exact", *files).returncode == 1
    assert repdiff.json("--exact", files[0], netcdf("c", FIELD))["verdict"] == "identical"


FAULTS = {
    "shifted": (..., lambda x: np.roll(x, 1, -1)),
    "scaled": (..., lambda x: x * np.float32(1.00001)),
    "small level zeroed": (np.s_[:, -1], lambda x: 0 * x),
    "small level flipped": (np.s_[:, -1], lambda x: x[:, ::-1]),
    "swapped": (np.s_[1, 0, 3, 4:6], lambda x: x[::-1]),
    "nan": ((1, 9, 3, 4), lambda x: np.nan),
    "huge": ((1, 9, 3, 4), lambda x: 1e20),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails(judged, fault):
    assert judged(FIELD, changed(*FAULTS[fault]))["verdict"] == "different"


def test_the_step_at_fault_is_named(repdiff, make, netcdf):
    b = netcdf("b", changed(2, lambda x: x[..., ::-1]))
    assert "furthest off at time 2" in repdiff(make(netcdf("a", FIELD)), b).stdout


@pytest.mark.parametrize("options", [[], ["--norm-tol", "1e-5"]])
def test_an_error_beyond_the_one_that_is_called_unseen_fails(judged, options):
    unseen = judged(FIELD, noisy(FIELD), *options)["unseen_error"]
    for index in RANDOM.integers(0, FIELD.shape, (8, 4)):
        b = changed(tuple(index), lambda x: x + np.float32(1.1 * unseen))
        assert judged(FIELD, b, *options)["verdict"] == "different"


@pytest.mark.parametrize("fill", [1e20, -9999, -1e6])
def test_an_undeclared_fill_value_swamps_nothing(judged, fill):
    a, good, bad = (x[0, 0].copy() for x in (FIELD, noisy(FIELD), noisy(FIELD, ulps=1000)))
    a[:5] = good[:5] = bad[:5] = fill
    assert (judged(a, good)["verdict"], judged(a, bad)["verdict"]) == ("close", "different")


@pytest.mark.parametrize("count", [5, 500])
@pytest.mark.parametrize(
    ("dtype", "x", "y"),
    [("i4", 7, 8), ("i8", 2**62, 2**62 + 1), ("U3", "ab", "ac"), ("f4", 1e6, 1e6 + 1)],
)
def test_integers_and_text_stay_exact(judged, count, dtype, x, y):
    a = np.full(count, x, dtype)
    b = a.copy()
    assert judged(a, b)["verdict"] == "identical"
    b[3] = y
    assert judged(a, b)["verdict"] == "different"


def test_metadata_must_match(repdiff, make, netcdf):
    own = make(netcdf("a", FIELD))
    assert repdiff(own, netcdf("b", FIELD, history="again")).returncode == 0
    assert "units" in repdiff(own, netcdf("b", FIELD, units="Pa")).stdout
    assert repdiff(own, netcdf("b", FIELD[:3])).returncode == 1


@pytest.mark.parametrize("suffix", ["grib", "nc"])
def test_the_sample_files_keep_their_verdicts(repdiff, make, root, suffix):
    old, new, bug = (root / "testdata" / f"{name}.{suffix}" for name in ("old", "new", "bug"))
    for other in old, new, bug:
        expected = {name: v["verdict"] for name, v in repdiff.variables(old, other).items()}
        for files in (make(old), other), (old, make(other)), (make(old), make(other)):
            assert {name: v["verdict"] for name, v in repdiff.variables(*files).items()} == expected


def test_a_directory_with_logs_and_other_files(repdiff, make, tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    for side, values, seconds in (a, FIELD, 1.5), (b, noisy(FIELD), 7.5):
        (side / "out").mkdir(parents=True)
        values.tofile(side / "out/t.f32")
        (side / "run.log").write_text(f"energy 1.25 é\nelapsed {seconds}\n")
        (side / "blob").write_bytes(bytes(range(256)))
        (side / "empty").touch()
    own = make(a)
    shutil.rmtree(a)
    assert repdiff(own, b).returncode == 1
    assert repdiff(own, b, "--ignore-lines", "elapsed").returncode == 0
    (b / "blob").write_bytes(bytes(256))
    assert repdiff(own, b, "--exclude-files", "run.log").returncode == 1
    (b / "blob").unlink()
    assert "missing from B" in repdiff(own, b, "--exclude-files", "run.log").stdout


def test_limits_are_learnt_from_fingerprints(repdiff, make, netcdf, tmp_path):
    growth = np.logspace(0, 4, 4).reshape(4, 1, 1, 1)
    a = make(netcdf("a", FIELD))
    trusted = [make(netcdf(f"t{seed}", noisy(FIELD, seed, growth))) for seed in (1, 2)]
    good = netcdf("good", noisy(FIELD, 3, growth))
    early = netcdf("early", noisy(FIELD, 4, growth[::-1]))
    assert repdiff(a, good).returncode == 1
    assert repdiff("calibrate", a, *trusted, "-o", tmp_path / "p.toml").returncode == 0
    for how in ["--policy", tmp_path / "p.toml"], ["--noise", trusted[0], "--noise", trusted[1]]:
        assert repdiff(*how, a, good).returncode == 0
        assert "at time 0" in repdiff(*how, a, early).stdout


@pytest.mark.parametrize(
    "option",
    [
        "--ulps=4",
        "--atol=1",
        "--histogram",
        "--diff=d.nc",
        "--outliers=3",
        "--by=x",
        "--slice=x=0:5",
    ],
)
def test_what_needs_the_values_is_refused(repdiff, make, netcdf, tmp_path, option):
    done = repdiff(option, make(netcdf("a", FIELD)), netcdf("b", noisy(FIELD)), cwd=tmp_path)
    assert done.returncode == 2
    assert option.split("=")[0] in done.stderr and "needs the values" in done.stderr


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace(b"\n", b"\r\n"), None),
        (lambda text: b"\xef\xbb\xbf" + text + b"\n", None),
        (lambda text: text.rstrip(), None),
        (lambda text: text[: len(text) // 2], "cut, edited or damaged"),
        (lambda text: text.replace(b"text=K", b"text=C"), "cut, edited or damaged"),
        (lambda text: text.replace(b"fingerprint 1", b"fingerprint 2"), "version 2"),
    ],
)
def test_one_that_was_saved_again_or_changed(repdiff, make, netcdf, edit, cause):
    path = netcdf("a", FIELD)
    own = make(path)
    own.write_bytes(edit(own.read_bytes()))
    done = repdiff(own, path)
    assert done.returncode == (2 if cause else 0)
    assert not cause or (cause in done.stderr and own.name in done.stderr)


def test_nothing_is_replaced_unasked_or_by_a_failure(repdiff, make, netcdf, tmp_path):
    a, b = netcdf("a", FIELD), netcdf("b", noisy(FIELD))
    own = make(a)
    before = {path: path.read_bytes() for path in (a, b, own)}
    with h5py.File(tmp_path / "dangling.h5", "w") as file:
        file["x"] = h5py.ExternalLink("none.h5", "x")
    for arguments in [
        (b, "-o", own),
        (b, "-o", a, "--force"),
        (b, "-o", b, "--force"),
        (tmp_path / "dangling.h5", "-o", own, "--force"),
        (tmp_path, "-o", own, "--force"),
    ]:
        assert repdiff("fingerprint", *arguments).returncode == 2, arguments
    assert before == {path: path.read_bytes() for path in before}


def test_huge_values_may_have_noise_but_hide_nothing(judged):
    a = FIELD[0, 0] * np.float32(1e22)
    assert judged(a, noisy(a))["verdict"] == "close"
    assert judged(a, a * np.float32(1.001))["verdict"] == "different"
    b = -a
    a[0] = b[0] = 1e36
    assert judged(a, b, "--norm-tol", "1e-3")["verdict"] == "different"


def test_a_header_must_be_declared(repdiff, tmp_path):
    (tmp_path / "a.bin").write_bytes(np.int32([24, 30]).tobytes() + FIELD[0, 0].tobytes())
    (tmp_path / "b.bin").write_bytes(FIELD[0, 0].tobytes())
    done = [repdiff("fingerprint", "--dtype=f32", f"{x}.bin", "-o", x, cwd=tmp_path) for x in "ab"]
    assert [each.returncode for each in done] == [2, 0] and "--layout" in done[0].stderr


def test_a_long_log_is_read_with_the_lines_that_it_was_made_with(repdiff, make, saved):
    steps = "".join(f"step {n} energy {np.sin(n):.15f}\n" for n in range(12_000))
    a, b = saved(f"took 1.5\n{steps}", f"took 2.5\n{steps}", suffix="log")
    own = make(a, "--only-lines", "step")
    assert own.stat().st_size < 5000
    assert repdiff("--only-lines", "step", own, b).returncode == 0
    assert "made with --only-lines" in repdiff(own, b).stderr


def test_a_policy_is_drafted_and_stats_are_listed(repdiff, make, netcdf, tmp_path):
    a = netcdf("a", FIELD)
    files = make(a), netcdf("b", noisy(FIELD, ulps=1000))
    assert repdiff(*files, "--write-policy", tmp_path / "p.toml").returncode == 1
    assert repdiff(*files, "--policy", tmp_path / "p.toml").returncode == 0
    assert repdiff("stats", files[0]).stdout == repdiff("stats", a).stdout
