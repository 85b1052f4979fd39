"""The default rule for floats passes rounding noise, and lets nothing hide behind larger values."""

from collections import Counter

import numpy as np
import pytest
from float_rule import broken_condition


def jittered(values, ulps=1, seed=0):
    """With noise of so many ULPs of each value's own."""
    noise = np.random.default_rng(seed).standard_normal(values.shape)
    return (values + ulps * noise * np.spacing(values)).astype(values.dtype)


def random_pair(seed, dtype):
    """A kind of field, a kind of noise, and in most a fault of some size."""
    random = np.random.default_rng(seed)
    shape = [(9,), (700,), (30, 40), (6, 20, 25)][random.integers(4)]
    eps = float(np.finfo(dtype).eps)
    wave = random.standard_normal(shape)
    decades = np.linspace(0, random.uniform(0, 3 if eps > 1e-4 else 9), shape[0])
    a = [
        wave,
        100 + wave * 10 ** random.uniform(np.log10(eps) + 2, 1),
        (wave.T * 10**-decades).T,
        np.rint(200 + 30 * wave),
    ][random.choice(4, p=[0.3, 0.25, 0.4, 0.05])]
    noise = random.standard_normal(shape) * eps * 10 ** random.uniform(-1, 1.5)
    b = a + noise * (a if random.random() < 0.5 else np.abs(a).max() / 4)
    if np.all(a == np.rint(a)):
        b = a + (random.random(shape) < 0.002)
    where = [..., -1, random.random(shape) < 0.005][random.integers(3)]
    fault = 10 ** random.uniform(np.log10(eps), 0) * (random.random() < 0.7)
    b[where] *= 1 + fault * (1 if random.random() < 0.6 else wave[where])
    return a.astype(dtype), b.astype(dtype)


def test_verdicts_are_those_of_the_stated_rule(repdiff, tmp_path):
    types = ["f2", "f4", "f4", "f8", "f8"]
    pairs = {f"v{seed}": random_pair(seed, types[seed % 5]) for seed in range(2000)}
    for side, name in enumerate(["a.npz", "b.npz"]):
        np.savez(tmp_path / name, **{key: pair[side] for key, pair in pairs.items()})
    found = repdiff.variables(tmp_path / "a.npz", tmp_path / "b.npz")
    broken = {name: broken_condition(*pair) for name, pair in pairs.items()}
    for name, condition in broken.items():
        assert (found[name]["verdict"] == "different") == (condition is not None), (name, condition)
    assert len(Counter(broken.values())) >= 9, Counter(broken.values())


@pytest.fixture
def reason(repdiff, tmp_path):
    """Why two arrays fail; None if they pass."""

    def compare(a, b, *options):
        np.save(tmp_path / "a.npy", a)
        np.save(tmp_path / "b.npy", b)
        (found,) = repdiff.variables(tmp_path / "a.npy", tmp_path / "b.npy", *options).values()
        assert found["verdict"] in ("close", "different"), found
        return found.get("reason")

    return compare


WAVE = np.sin(np.arange(40 * 50).reshape(40, 50) / 7.3)
# From 1e-2 down to 1e-12.
TRACE_GAS = ((2 + WAVE).T * np.logspace(-2, -12, 40)).T.astype("f4")


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_an_anomaly_keeps_the_error_of_its_background(reason, dtype):
    anomaly = (WAVE.T * np.logspace(0, -5 if dtype == "f4" else -13, 40)).T.astype(dtype)
    noise = jittered(np.ones_like(anomaly), 2) - 1
    assert reason(anomaly, anomaly + noise) is None


def test_rows_of_any_size_may_have_noise_of_their_own(reason):
    assert reason(TRACE_GAS, jittered(TRACE_GAS, 3)) is None


@pytest.mark.parametrize("factor", [0, -1, 1.001, 1e5])
@pytest.mark.parametrize("where", [np.s_[-1], np.s_[-1, :3], np.s_[30:, 7]])
def test_small_values_do_not_hide_behind_large_ones(reason, where, factor):
    b = jittered(TRACE_GAS)
    b[where] *= factor
    assert reason(TRACE_GAS, b)


@pytest.mark.parametrize("change", [np.flipud, np.zeros_like, lambda x: np.roll(x, 1, axis=1)])
def test_a_pattern_does_not_hide_behind_an_offset(reason, change):
    a, b = ((101325 + pattern).astype("f4") for pattern in (WAVE, change(WAVE)))
    assert "range of the values" in reason(a, b)
    assert reason(a, jittered(a)) is None


def test_one_level_with_another_constant_fails(reason):
    a = (280 + 10 * WAVE).astype("f4")
    b = jittered(a)
    b[3] += 0.01
    assert "without the smaller differences" in reason(a, b)


def test_subtracting_a_background_leaves_its_last_bit(reason):
    kelvin = (280 + 30 * WAVE).astype("f4")
    assert reason(kelvin - np.float32(273.15), jittered(kelvin) - np.float32(273.15)) is None


@pytest.mark.parametrize("size", [1e-4, 1e-6, 1e-8])
@pytest.mark.parametrize("options", [[], ["--outliers", "1"]])
def test_a_zeroed_row_is_no_noise_whatever_its_size(reason, size, options):
    a = (3 * WAVE).astype("f4")
    a[7] *= size
    b = a + (jittered(np.ones_like(a), 4) - 1)
    b[7] = 0
    b[20, 20] += len(options)
    assert reason(a, b, *options)


def test_a_flipped_level_does_not_hide_in_the_range_of_all(reason):
    a = (np.linspace(1e5, 5e4, 20).reshape(20, 1, 1) + 3 * WAVE).astype("f4")
    b = jittered(a)
    assert reason(a, b) is None
    b[2] = b[2, ::-1]
    assert "a level along axis 0" in reason(a, b)


@pytest.mark.parametrize("land", [0, -9999])
def test_land_does_not_widen_the_range_of_a_pattern(reason, land):
    a = (101325 + WAVE / 2).astype("f4")
    b = np.fliplr(a).copy()
    a[:9] = b[:9] = land
    assert f"apart from the fill value {land}" in reason(a, b)


def test_a_16_bit_type_may_not_lose_its_small_values_or_move_as_one(reason):
    x = np.random.default_rng(0).standard_normal((64, 64)).astype("f2")
    assert reason(np.maximum(x, x / 4000), np.maximum(x, 0))
    assert reason(x, x * np.float16(1.004))


def test_no_limit_is_offered_that_would_leave_a_small_level_unchecked(repdiff, tmp_path):
    b = jittered(TRACE_GAS)
    b[-1] *= 1.2
    np.save(tmp_path / "a.npy", TRACE_GAS)
    np.save(tmp_path / "b.npy", b)
    found = repdiff.variables(tmp_path / "a.npy", tmp_path / "b.npy")["data"]["diagnosis"]
    assert found["kind"] == "small_values" and "limit" not in found


@pytest.mark.parametrize("fill", [1e20, 9.97e36, -9999, -1e6, 99999.9])
@pytest.mark.parametrize("options", [[], ["--norm-tol", "1e-6"]])
def test_an_undeclared_fill_value_swamps_no_verdict(reason, fill, options):
    a = (3 + WAVE).astype("f4")
    noisy, scaled = jittered(a), jittered(a * np.float32(1.00003), 40)
    for values in a, noisy, scaled:
        values[:10] = fill
        values[10] = 1e15
    assert reason(a, noisy, *options) is None
    assert reason(a, scaled, *options)


def test_an_undeclared_fill_value_adds_no_digits(repdiff, tmp_path):
    for name, values in ("a.npy", 3 + WAVE), ("b.npy", (3 + WAVE) * 1.0002):
        values[0, 0] = 1e20
        np.save(tmp_path / name, values)
    assert repdiff.variables(tmp_path / "a.npy", tmp_path / "b.npy")["data"]["digits"] == 3


def test_one_broadcast_copy_is_not_diluted_by_the_rest(reason):
    a = (3 + WAVE[0]).astype("f4")
    copies = jittered(np.tile(a, (64, 1)))
    assert reason(a, copies, "--broadcast") is None
    copies[9] *= np.float32(1.00005)
    assert reason(a, copies, "--broadcast")


def test_better_agreement_does_not_make_the_rule_stricter(reason):
    a = np.random.default_rng(0).standard_normal(100_000).astype("f2")
    b = a.copy()
    b.view("u2")[17] += 2
    assert reason(a, b) is None


def test_a_second_look_depends_on_neither_threads_nor_tiles(repdiff, tmp_path):
    random = np.random.default_rng(0)
    a = random.standard_normal((30, 200, 150)).astype("f4")
    b = a + (3e-7 * random.standard_normal(a.shape)).astype("f4")
    np.savez(tmp_path / "a.npz", good=a, bad=a)
    bad = b.copy()
    bad.flat[np.abs(a).argmin()] += 9e-5
    np.savez(tmp_path / "b.npz", good=b, bad=bad)
    files = tmp_path / "a.npz", tmp_path / "b.npz"
    expected = repdiff.variables(*files)
    assert (expected["good"]["verdict"], expected["bad"]["failing"]) == ("close", 1)
    for choice in ["--threads", 1], ["--threads", 5, "--memory", "600K"], ["--simd", "scalar"]:
        assert repdiff.variables(*files, *choice) == expected, choice
