"""What `repdiff calibrate` learns, and what it refuses."""

import eccodes
import h5py
import numpy as np
import pytest
from ensembles import BASE, STEPS, TIMES, Ensemble, chaotic, noise, plain, write


@pytest.fixture
def ensemble(repdiff, tmp_path):
    return lambda *arguments, **options: Ensemble(repdiff, tmp_path, *arguments, **options)


def fitted_limits(logs):
    """The method of docs/calibrate.md, on base-2 logarithms indexed by member, measure and step."""

    def crowd(x):
        upper = np.sort(x, axis=0)[(len(x) - 1) // 2 :]
        own = np.sqrt(((upper[1:] - upper[0]) ** 2).mean(axis=0) + 0.25**2)
        beside = np.pad(own, [(0, 0), (1, 1)])
        return upper[0], np.clip(np.maximum(beside[:, :-2], beside[:, 2:]), own, 2 * own)

    scores = []
    for i, member in enumerate(logs):
        centre, spread = crowd(np.delete(logs, i, axis=0))
        scores.append(((member - centre) / spread).max())
    top = np.sort(scores)[-11:]
    threshold = top[0] + (top - top[0]).sum() * ((11 / 21 / 0.01) ** (1 / 10) - 1)
    assert threshold > 3
    centre, spread = crowd(logs)
    return np.maximum(2 ** (centre + threshold * spread), 10 * 2 ** logs.max(axis=0))


def test_the_limits_are_those_of_the_documented_method(ensemble):
    runs = ensemble(lambda seed: {"x": BASE + noise(seed)}).calibrate("--by", "time")
    members = np.array([BASE + noise(seed) for seed in range(1, 21)])
    rel_diff = np.linalg.norm(BASE - members, axis=2) / np.linalg.norm(BASE + members, axis=2)
    expected = fitted_limits(np.log2(np.stack([abs(BASE - members).max(axis=2), rel_diff], 1)))
    checks = runs.variables(runs.run(99))["x"]["envelope"]["checks"]
    ratios = np.array([[check["atol"], check["norm_tol"]] for check in checks]).T / expected
    assert ratios.min() >= 1 and ratios.max() < 1.1  # They are rounded up to two digits.


def test_the_policy_does_not_depend_on_order_threads_or_instructions(ensemble):
    runs = ensemble().calibrate("--by", "time")
    first = runs.policy.read_bytes()
    runs.policy.unlink()
    runs.members.reverse()
    scalar = runs.repdiff("--simd", "list").stdout.split()[-1]
    assert runs.calibrate("--by=time", "--threads=3", "--simd", scalar).policy.read_bytes() == first


def jumping(seed):
    """A switch flips at a step that differs from run to run."""
    onset = 11 - np.random.default_rng(seed).gumbel()
    return {"x": BASE + noise(seed, growth=2.0) * np.where(TIMES > onset, 1e6, 1)}


def scalars(seed):
    return {f"s{i}": (BASE + noise(seed))[:, i] for i in range(20)}


def rounded_to_single(seed):
    return {"x": (BASE + noise(seed, 1e-14)).astype("f4")}


def printed(seed):
    return {"x": np.vectorize(lambda x: float(f"{x:.6e}"))(BASE + noise(seed, 1e-13, 4.0))}


def counted(seed):
    wet = 1000 * BASE + 1000 * noise(seed, growth=5.0)
    return {"x": BASE + noise(seed), "n": wet.round().astype("i4").sum(axis=1, dtype="i4")}


def starting_from_zero(seed):
    return {"x": np.maximum(BASE + noise(seed) + TIMES - 8, 0)}


def with_fill_values(seed):
    x = BASE + noise(seed)
    x[:, 50:60] = 1e36
    x[:, 60:70] = np.nan
    return {"x": x}


@pytest.mark.parametrize(
    ("model", "name", "bug"),
    [
        (jumping, "x", 1e-9),
        (scalars, "s7", 1e-8),
        (rounded_to_single, "x", 1e-4),
        (printed, "x", 1e-5),
        (counted, "n", 1),
        (starting_from_zero, "x", 1e-9),
        (with_fill_values, "x", 1e-9),
    ],
)
def test_good_runs_pass_and_a_small_early_bug_fails(ensemble, model, name, bug):
    runs = ensemble(model).calibrate("--by", "time")
    assert runs.false_alarms(100) <= 1
    where = (1, 3)[: model(0)[name].ndim]
    assert runs.variables(runs.changed(name, where, bug))[name]["first_failing_slice"] == 1


def write_grib(path, variables):
    message = eccodes.codes_grib_new_from_samples("regular_ll_pl_grib2")
    eccodes.codes_set_key_vals(message, {"Ni": 10, "Nj": 10, "bitsPerValue": 16})
    with path.open("wb") as file:
        for step, values in enumerate(variables["t"]):
            eccodes.codes_set(message, "forecastTime", 6 * step)
            eccodes.codes_set_values(message, values)
            eccodes.codes_write(message, file)
    eccodes.codes_release(message)
    return path


def test_packed_fields_are_limited_by_their_step_label(ensemble):
    runs = ensemble(lambda seed: {"t": 280 + BASE + noise(seed, 1e-9)}, write_grib, ".grib")
    runs.calibrate("--by", "step")
    assert runs.false_alarms(40) == 0
    bug = runs.changed("t", (2, 3), 1e-3)
    assert "at step 12h, the greatest difference" in runs.check(bug).stdout
    # Without the first fields, the others must keep their own limits.
    (variable,) = runs.variables(bug, "--exclude=*=0h", "--exclude=*=6h").values()
    assert variable["envelope"]["first_outside_slice"] == 0


def write_steps(folder, variables):
    for step, values in enumerate(variables["x"]):
        write(folder / f"f{step}.nc", {"x": values})
    return folder


def test_a_file_for_each_step_is_followed_as_one_series(ensemble):
    runs = ensemble(jumping, write_steps, "").calibrate()
    assert runs.false_alarms(10) == 0
    done = runs.check(runs.changed("x", slice(2, 4), 1e-8))
    (row,) = [line for line in done.stdout.splitlines() if line.startswith("OUTSIDE")]
    assert done.returncode == 1 and "f0.nc to f15.nc: x" in row and row.count("file f2.nc") == 2


def write_hdf5(path, variables):
    with h5py.File(path, "w") as file:
        file.update(variables)
    return path


def test_names_are_not_taken_for_patterns(ensemble):
    sizes = {"a*": 1e-3, "a[1]": 1e-3, 'a"\\': 1e-3, "a1": 1e-12, "ab": 0}
    runs = ensemble(
        lambda seed: {name: BASE[0] + noise(seed, size)[0] for name, size in sizes.items()},
        write_hdf5,
        ".h5",
    ).calibrate()
    assert runs.check(runs.run(99)).returncode == 0
    for name in ["a1", "ab"]:
        assert runs.variables(runs.changed(name, 0, 1e-6))[name]["verdict"] == "different"


@pytest.mark.parametrize("unit", [1e-310, 1e-30, 1e30, 1e300])
def test_the_unit_does_not_matter(ensemble, unit):
    runs = ensemble(lambda seed: {"x": unit * (BASE + noise(seed)), "y": BASE + noise(seed)})
    done = runs.calibrate("--by", "time").check(runs.run(99))
    assert done.returncode == 0 and "warning" not in done.stdout
    assert runs.check(runs.changed("x", (1, 3), max(unit * 1e-9, 1e-305))).returncode == 1


def test_a_rate_of_false_alarms_is_claimed_from_ten_members_on(ensemble):
    runs = ensemble()
    done = runs.try_to_calibrate(members=runs.members[:9])
    assert done.returncode == 0 and "8 times the noise seen in 9" in done.stdout
    runs.policy.unlink()
    done = runs.try_to_calibrate(members=runs.members[:10])
    assert done.returncode == 0 and "1 in 11" in " ".join(done.stdout.split())


def test_a_dimension_of_time_needs_no_by(ensemble):
    runs = ensemble()
    by_time = runs.calibrate("--by", "time").policy.read_text()
    runs.policy.unlink()
    assert runs.calibrate().policy.read_text() == by_time
    # What is selected need not have the policy's dimension.
    assert runs.check(runs.run(99), "--only", "hills").returncode == 0


def test_nor_does_one_that_comes_last(ensemble):
    runs = ensemble(lambda seed: {"t": chaotic(seed).T}).calibrate()
    assert 'by = "time"' in runs.policy.read_text()
    assert runs.check(runs.run(99)).returncode == 0
    assert runs.check(runs.changed("t", (5, 1), 1e-6)).returncode == 1


def test_unfit_members_are_named_and_nothing_is_written(ensemble):
    runs = ensemble()
    cut = runs.run(30)
    cut.write_bytes(cut.read_bytes()[:-100])
    lacking = runs.save("lacking", {"t": chaotic(31)})
    unfit = {
        cut: "cannot be compared",
        lacking: "differs beyond any limit",
        runs.changed("q", (5, 5), np.nan): "differs beyond any limit: q: NaN",
    }
    done = runs.try_to_calibrate("--by", "time", members=[*runs.members, *unfit])
    assert done.returncode == 2 and not runs.policy.exists()
    assert len(done.stderr.splitlines()) == len(unfit) + 1
    for path, complaint in unfit.items():
        assert f"{path} {complaint}" in done.stderr


def test_a_copy_of_a_member_is_named_and_not_counted(ensemble):
    runs = ensemble()
    twin = runs.save("twin", plain(3))
    done = runs.try_to_calibrate(members=[*runs.members[:9], twin, runs.save("equal", plain(0))])
    assert "seen in 9 distinct runs" in done.stdout and "is equal to the reference" in done.stderr
    runs.policy.unlink()
    done = runs.try_to_calibrate(members=[twin, *runs.members])
    assert "20 members" in done.stdout and f"is the same run as {twin}" in done.stderr


def write_log(path, variables):
    lines = (f"step {step} energy = {x:.7E}\n" for step, x in enumerate(variables["energy"]))
    path.write_text("".join(lines))
    return path


def test_a_log_has_limits_for_each_line(ensemble):
    runs = ensemble(lambda seed: {"energy": (BASE + noise(seed, 1e-11))[:, 0]}, write_log, ".log")
    assert runs.calibrate("--by", "0").false_alarms(50) == 0
    assert runs.variables(runs.changed("energy", 2, 1e-6))["energy"]["location"] == "line 3"


@pytest.mark.parametrize("count", [1, 4])
def test_far_members_do_not_hide_each_other(ensemble, count):
    runs = ensemble()
    far = [runs.changed("q", (2, 3), 1e-14, seed) for seed in range(50, 50 + count)]
    done = runs.try_to_calibrate("--by", "time", members=far + runs.members)
    named = [line.split()[1] for line in done.stderr.splitlines() if "in q at time 2" in line]
    assert done.returncode == 2 and named == list(map(str, far))


def test_a_mask_that_moves_in_good_runs_can_be_left_out(ensemble):
    def model(seed):
        return plain(seed) | {"top": np.where(chaotic(seed) > 281, BASE, np.nan)}

    runs = ensemble(model)
    assert "--exclude top" in runs.try_to_calibrate("--by", "time").stderr
    assert runs.calibrate("--by", "time", "--exclude", "top").check(runs.run(99)).returncode == 0


def test_an_ensemble_that_tests_nothing_is_refused(ensemble):
    def model(seed):
        lost = 280 + np.random.default_rng(seed).normal(size=BASE.shape)
        return {"t": np.where(TIMES == 0, BASE, lost), "hills": BASE[0]}

    done = ensemble(model).try_to_calibrate("--by", "time")
    assert done.returncode == 2 and "nothing is still tested" in done.stderr


def test_no_file_is_written_over(ensemble):
    runs = ensemble()
    runs.policy.write_text("reviewed")
    assert runs.try_to_calibrate().returncode == 2 and runs.policy.read_text() == "reviewed"
    runs.policy = runs.members[STEPS]
    assert "because it is the input" in runs.try_to_calibrate().stderr
