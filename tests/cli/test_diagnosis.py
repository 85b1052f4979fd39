"""What a failure says that it looks like, and whether its advice is safe to follow."""

import re
import shlex

import netCDF4
import numpy as np
import pytest

FIELD = 5 + np.random.default_rng(1).normal(size=(8, 6, 20, 24))
NOISE = np.random.default_rng(2).normal(size=FIELD.shape)


def write(path, **variables):
    path.parent.mkdir(exist_ok=True)
    with netCDF4.Dataset(path, "w") as file:
        for name, values in variables.items():
            axes = ("time", "level", "y", "x")
            for axis, length in zip(axes, values.shape, strict=True):
                if axis not in file.dimensions:
                    file.createDimension(axis, length)
            file.createVariable(name, values.dtype, axes)[:] = values
    return path


def diagnosis(repdiff, tmp_path, a, b, *options):
    files = write(tmp_path / "a.nc", t=a), write(tmp_path / "b.nc", t=b)
    return repdiff.variables(*files, *options)["t"].get("diagnosis", {})


def changed(index, values=FIELD, by=1e-3):
    values = values.copy()
    values[index] += by * (2 + np.sin(values[index] * 1000))
    return values


def pasted(output):
    return re.findall(r"^ {8}(\S.*)", output, re.MULTILINE)


def policy_from(output, path):
    path.write_text("\n".join(line for line in pasted(output) if not line.startswith("repdiff")))
    return ["--policy", path]


BORDER = np.ones(FIELD.shape, bool)
BORDER[..., 1:-1, 1:-1] = False
STEPS = np.arange(8).reshape(8, 1, 1, 1)
SYMPTOMS = {
    "scaled": (FIELD * 1.002, "scaled", "B is A times 1.002"),
    "slightly scaled": (FIELD * (1 - 3e-6), "scaled", "B is A times (1 - 3e-06)"),
    "other units": (FIELD / 1000, "scaled", "B is A times 0.001"),
    "biased": (FIELD + 0.01, "biased", "B is A plus 0.01"),
    "negated": (-FIELD, "negated", "opposite sign"),
    "zeroed": (0 * FIELD, "zeroed", "B is all zero"),
    "rolled": (np.roll(FIELD, -1, 3), "shifted", "along x: B[i] = A[i + 1]"),
    "stale": (FIELD[[0, 0, 1, 2, 3, 4, 5, 6]], "shifted", "along time: B[i] = A[i - 1]"),
    "level": (changed(np.s_[:, 4]), "region", "lies at level 4"),
    "corner": (changed(np.s_[..., :3, -1]), "region", "lies at y 0 to 2, x 23"),
    "border": (changed(BORDER), "region", "within 1 cell of the edges"),
    "cell": (changed(np.s_[1, 2, 3, 4]), "few_values", "in 1 of 23,040 values"),
    "growth": (FIELD + NOISE * 1e-14 * 20.0**STEPS, "growth", "grows from the last bits"),
    "jump": (changed(np.s_[3:]), "jump", "all at once, at time 3"),
    "rounded": (FIELD.astype("f4").astype("f8"), "single_precision", "A rounded to single"),
    "single": (FIELD * (1 + 4e-8 * NOISE), "single_precision", "size of single-precision"),
}


@pytest.mark.parametrize("case", SYMPTOMS)
def test_a_failure_says_what_it_looks_like(repdiff, tmp_path, case):
    values, kind, text = SYMPTOMS[case]
    found = diagnosis(repdiff, tmp_path, FIELD, values)
    assert (found["kind"], text in found["text"]) == (kind, True), found
    assert found["in_doubt"] == (kind == "growth")
    if kind in ("negated", "zeroed", "shifted"):
        assert "limit" not in found


def test_a_difference_without_a_pattern_gets_no_name(repdiff, tmp_path):
    assert "kind" not in diagnosis(repdiff, tmp_path, FIELD, FIELD + 1e-3 * NOISE)


def test_a_large_level_does_not_pass_for_the_only_one_that_fails(repdiff, tmp_path):
    a = FIELD * 1000.0 ** np.arange(6).reshape(6, 1, 1)
    assert "kind" not in diagnosis(repdiff, tmp_path, a, a * (1 + 1e-3 * NOISE), "--rtol", 1e-6)


def test_what_a_part_shows_is_not_said_of_the_whole(repdiff, tmp_path):
    a = np.tile(FIELD, (4, 1, 8, 1))
    b = a.copy()
    b[:16] *= 1.01
    b[4, 3, 80, 12] = a[4, 3, 80, 12] = 20
    b[4, 3, 80, 12] *= 1.01
    found = diagnosis(repdiff, tmp_path, a, b)
    assert found["text"] == "around the worst value, B is A times 1.01"
    for threads in (1, 3):
        assert diagnosis(repdiff, tmp_path, a, b, "--threads", threads) == found
    assert diagnosis(repdiff, tmp_path, a, a * 1.01)["text"] == "B is A times 1.01"


def test_small_values_may_be_cancellation(repdiff, tmp_path):
    a = FIELD - 5
    found = diagnosis(repdiff, tmp_path, a, a + 1e-13 * NOISE, "--rtol", 1e-11)
    assert (found["kind"], list(found["limit"])) == ("small_values", ["atol"])
    # The user has set the limit, so the doubt is not repdiff's.
    assert not found["in_doubt"]


def test_a_doubt_names_the_command_that_settles_it_once(repdiff, tmp_path):
    for side, seed in (("old", 3), ("new", 4)):
        residual = 1e-16 * np.random.default_rng(seed).normal(size=FIELD.shape)
        write(tmp_path / side / "out.nc", mass=residual, energy=2 * residual)
    for form in ("table", "markdown"):
        output = repdiff("old", "new", "--format", form, cwd=tmp_path).stdout
        assert output.count("repdiff calibrate old --run 'COMMAND {}' -o gate.toml") == 1
        assert "--noise" in output
        assert "[[rule]]" not in output


@pytest.mark.parametrize(
    ("bits", "text"),
    [
        ((0, 1 << 63), "the sign of a zero differs at [1, 2, 3, 4]"),
        ((0x7FF8 << 48, 0xFFF8 << 48), "the sign or payload of a NaN differs at [1, 2, 3, 4]"),
    ],
)
def test_an_exact_failure_gives_its_cause(repdiff, tmp_path, bits, text):
    sides = [FIELD.copy(), FIELD.copy()]
    for side, own in zip(sides, bits, strict=True):
        side.view("u8")[1, 2, 3, 4] = own
    assert diagnosis(repdiff, tmp_path, *sides, "--exact")["text"] == text


def test_an_exact_failure_may_be_in_the_last_bits(repdiff, tmp_path):
    found = diagnosis(repdiff, tmp_path, FIELD, np.nextafter(FIELD, 99), "--exact")
    assert (found["kind"], found["limit"]) == ("last_bits", {"ulps": 1})


@pytest.mark.parametrize("form", ["table", "markdown", "junit", "html"])
def test_each_report_has_the_diagnosis_and_the_advice(repdiff, tmp_path, form):
    a, b = write(tmp_path / "a.nc", t=FIELD), write(tmp_path / "b.nc", t=FIELD * 1.002)
    output = repdiff(a, b, "--format", form).stdout
    assert "B is A times 1.002" in output
    assert "would pass with --rtol 0.002" in output
    assert repdiff(a, b, "--rtol", 0.002).returncode == 0


def test_like_failures_are_explained_once(repdiff, tmp_path):
    a = write(tmp_path / "a.nc", t=FIELD, u=FIELD + 1, v=FIELD, w=FIELD)
    b = write(tmp_path / "b.nc", t=FIELD * 2, u=FIELD * 2 + 2, v=-FIELD, w=FIELD * 2)
    output = repdiff(a, b).stdout
    assert (output.count("B is A times 2"), output.count("opposite sign")) == (1, 1)
    assert "likewise: u, w" in output
    assert "--ulps" not in output
    assert repdiff(a, b, "-v").stdout.count("B is A times 2") == 3


@pytest.mark.parametrize("name", ["t", "t[0]*", 'it\'s "t"'])
@pytest.mark.parametrize("options", [[], ["--exact"], ["--atol", "1e-9", "--norm-tol", "1e-9"]])
def test_a_rule_accepts_that_variable_of_that_file_alone(repdiff, tmp_path, name, options):
    off = FIELD + 1e-3 * NOISE
    for side, own in (("old", FIELD), ("new", off)):
        write(tmp_path / side / "a[1].nc", **{name: own, "u": FIELD})
        write(tmp_path / side / "a1.nc", **{name: FIELD})
    run = [tmp_path / "old", tmp_path / "new", *options]
    output = repdiff(*run).stdout
    assert "would pass with" not in output
    run += policy_from(output, tmp_path / "policy.toml")
    assert repdiff(*run).returncode == 0
    write(tmp_path / "new" / "a1.nc", **{name: off})
    assert repdiff(*run).returncode == 1
    write(tmp_path / "new" / "a1.nc", **{name: FIELD})
    write(tmp_path / "new" / "a[1].nc", **{name: off, "u": off})
    assert repdiff(*run).returncode == 1


def test_a_rule_for_two_files_works_too(repdiff, tmp_path):
    a = write(tmp_path / "a.nc", t=FIELD, u=FIELD)
    b = write(tmp_path / "b.nc", t=FIELD + 0.01, u=FIELD)
    policy = policy_from(repdiff(a, b).stdout, tmp_path / "policy.toml")
    assert repdiff(a, b, *policy).returncode == 0
    write(b, t=FIELD + 0.02, u=FIELD)
    assert "add above that rule" in repdiff(a, b, *policy).stdout


LOGS = {
    "line": ("CPU Time: 0.73455 sec", "CPU Time: 1.25818 sec", "--ignore-lines"),
    "lines": (
        "Wall clock 0.7345\nCPU time 0.6512",
        "Wall clock 1.2581\nCPU time 1.1034",
        "--ignore-lines",
    ),
    "beside a result": (
        "energy {} wall time 0.73455",
        "energy {} wall time 1.25818",
        "--exclude",
    ),
    "time of day": ("Started 2024-03-01 12:00:01", "Started 2024-03-02 09:10:11", "--ignore-lines"),
    "date": (
        "Started Mon Jan 29 12:00:01 2024",
        "Started Thu Feb 1 09:10:11 2024",
        "--ignore-lines",
    ),
}


def log(line, energy="1.500000", mass="2.500000"):
    return f"{line.format(energy)}\nfinal energy = {energy}\nfinal mass = {mass}\n"


@pytest.mark.parametrize("case", LOGS)
def test_advice_for_a_timing_or_a_date_hides_no_result(repdiff, saved, case):
    old, new, option = LOGS[case]
    files = saved(log(old), log(new), suffix="log")
    output = repdiff(*files).stdout
    assert "--atol" not in output
    options = shlex.split(" ".join(pasted(output)))
    assert set(options[::2]) == {option}
    assert repdiff(*files, *options).returncode == 0
    for bug in (log(new, mass="2.500100"), log(new.format("1.500100"), energy="1.500100")):
        assert repdiff(*saved(log(old), bug, suffix="log"), *options).returncode == 1


def test_an_exclusion_in_directories_is_for_its_file_alone(repdiff, tmp_path):
    for side, line in zip(("old", "new"), LOGS["beside a result"], strict=False):
        (tmp_path / side).mkdir()
        (tmp_path / side / "run.log").write_text(log(line))
    run = [tmp_path / "old", tmp_path / "new"]
    output = repdiff(*run).stdout
    assert pasted(output)[:2] == ["[[file]]", 'files = "run.log"']
    assert repdiff(*run, *policy_from(output, tmp_path / "policy.toml")).returncode == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("checksum 3fa9c1", "checksum 7be204"),
        ("solver converged", "solver diverged"),
        ("Started Mon Jan 29 12:00:01", "Started Thu Feb 1 09:10:11\nWARNING: negative density"),
    ],
)
def test_other_words_are_not_taken_for_dates(repdiff, saved, old, new):
    run = repdiff(*saved(log(old), log(new), suffix="log"))
    assert (run.returncode, "--ignore-lines" in run.stdout) == (1, False)


def test_activations_of_a_16_bit_type_are_told_of_precision(repdiff, tmp_path):
    a, b = FIELD.astype("f4"), FIELD.astype("f2").astype("f4")
    assert "--precision f16" in diagnosis(repdiff, tmp_path, a, b)["text"]
    assert diagnosis(repdiff, tmp_path, a, b, "--precision", "f16") == {}
