"""Small levels have limits of their own, along any axis."""

import numpy as np
import pytest


def profile(shape, axis, seed, dtype="f4"):
    """Falls by ten orders of magnitude along the axis. Seed 0 has no noise."""
    scale = np.logspace(0, -10, shape[axis]).reshape(-1, *[1] * (len(shape) - axis - 1))
    values = scale * (1 + np.random.default_rng(0).random(shape))
    noise = np.random.default_rng(seed).normal(size=shape)
    return (values * (1 + (seed > 0) * 1e-4 * noise)).astype(dtype)


@pytest.fixture
def save(tmp_path):
    def saved(name, values):
        np.save(tmp_path / name, values)
        return tmp_path / f"{name}.npy"

    return saved


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((60,), 0), ((30, 20, 20), 0), ((500, 40), 1), ((3, 25, 40), 1), ((5000,), 0)],
)
@pytest.mark.parametrize("drafted", [False, True])
def test_a_small_level_cannot_be_zeroed(repdiff, save, tmp_path, shape, axis, drafted):
    a, trusted, good = (save(str(seed), profile(shape, axis, seed)) for seed in range(3))
    how = ["--noise", trusted]
    if drafted:
        how = ["--policy", tmp_path / "p.toml"]
        repdiff(a, trusted, "--write-policy", how[1])
    bug = profile(shape, axis, 2)
    np.moveaxis(bug, axis, 0)[-3] = 0
    assert repdiff(*how, a, good).returncode == 0
    done = repdiff(*how, a, save("bug", bug), "-q")
    assert done.returncode == 1 and f"of axis {axis}, the greatest difference" in done.stderr


@pytest.mark.parametrize("where", [np.s_[:, 5], np.s_[::7, ::5], np.s_[301]])
def test_small_values_between_large_ones_cannot_be_lost(repdiff, save, where):
    def run(seed, factor=1):
        values = 1 + np.random.default_rng(0).random((600, 12))
        values[where] *= 1e-9 * factor
        noise = np.random.default_rng(seed).normal(size=values.shape)
        return save(str(seed), values * (1 + (seed > 0) * 1e-7 * noise))

    assert repdiff("--noise", run(1), run(0), run(2)).returncode == 0
    assert repdiff("--noise", run(1), run(0), run(2, 1.1)).returncode == 1


def test_levels_are_followed_within_each_step(repdiff, save):
    def run(seed):
        values = profile((4, 30, 50), 1, 0, "f8")
        growth = np.logspace(-14, -2, 4)[:, None, None]
        return values * (
            1 + (seed > 0) * growth * np.random.default_rng(seed).normal(size=values.shape)
        )

    a, trusted = save("a", run(0)), save("trusted", run(1))
    bug = run(2)
    bug[0, 28] *= 1.0001
    assert repdiff("--by=0", "--noise", trusted, a, save("good", run(2))).returncode == 0
    done = repdiff("--by=0", "--noise", trusted, a, save("bug", bug), "-q")
    assert "at index 0 of axis 0, at index 28 of axis 1" in done.stderr


@pytest.mark.parametrize("seed", range(24))
def test_the_margin_of_a_level_is_that_of_its_greatest_difference(repdiff, save, tmp_path, seed):
    random = np.random.default_rng(seed)
    shapes = [
        (200,),
        (7, 3, 2),
        (130, 137),
        (9, 200, 200),
        (70_000, 5),
        (2, 100, 3, 90),
        (4, 99_999),
    ]
    shape = shapes[seed % len(shapes)]
    dtype = random.choice(["f2", "<f4", ">f4", "f8", "i2", "i8"])
    a, b = (100 * random.normal(size=(2, *shape))).astype(dtype)
    if a.dtype.kind == "f":
        a.flat[::7] = b.flat[::7] = np.nan
    axis = random.choice([k for k, length in enumerate(shape) if length <= 256])
    first, last = np.sort(random.integers(shape[axis], size=2))
    level = f"{{ axis = {axis}, first = {first}, last = {last}, atol = 1 }}"
    (tmp_path / "p.toml").write_text(f"[[rule]]\natol = 1e9\nlevels = [{level}]")
    greatest = np.nanmax(
        np.moveaxis(abs(a.astype("f8") - b).astype(np.promote_types(dtype, "f4")), axis, 0)[
            first : last + 1
        ]
    )
    files = save("a", a), save("b", b)
    targets = repdiff("--simd", "list").stdout.split()
    for options in [f"--simd={random.choice(targets)}", "--threads=3", "--by=0"]:
        (found,) = repdiff.variables(*files, "--policy", tmp_path / "p.toml", options).values()
        assert found["envelope"]["margin"] == 1 / float(greatest)


@pytest.mark.parametrize(
    ("levels", "cause"),
    [
        ("{ axis = 2, first = 0, last = 1, atol = 1 }", "of axis 2, which it lacks"),
        ("{ axis = 0, first = 0, last = 4, atol = 1 }", "index 0 to 4 of axis 0, which it lacks"),
        ("{ axis = 0, first = 2, last = 1, atol = 1 }", "levels must be a list such as"),
        ("{ axis = 0, first = 0, atol = 1 }", "levels must be a list such as"),
    ],
)
def test_limits_for_other_levels_are_refused(repdiff, save, tmp_path, levels, cause):
    (tmp_path / "p.toml").write_text(f"[[rule]]\natol = 1\nlevels = [{levels}]")
    a = save("a", np.ones((4, 4)))
    done = repdiff(a, a, "--policy", tmp_path / "p.toml")
    assert done.returncode == 2 and cause in done.stderr
