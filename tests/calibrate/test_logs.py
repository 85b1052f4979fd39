"""What trusted runs teach about logs: which lines and numbers are no results."""

import numpy as np
import pytest

DATES = [
    "Mon Jan  4 11:43:23 UTC 2027",
    "Mon Jan  4 11:48:00 UTC 2027",
    "Tue Feb 16 09:01:55 CET 2027",
]


def log(seed, energy=1.0, drift=1.0, slowness=1.0, steps=6):
    random = np.random.default_rng(seed)

    def clock():
        return slowness * random.uniform(0.5, 2)

    lines = [
        f"Started on {DATES[seed % 3]}",
        f"Host: node{'abc'[seed % 3]}.cluster",
        f"Writing to /scratch/{'xyz'[seed % 3]}/out",
        f"Running with {seed + 1} threads",
        "Grid spacing 312.5",
    ]
    for step in range(steps):
        value = energy * (1.2345678 + step) * (1 + 1e-13 * seed * random.normal())
        lines.append(f"step {step} time {step / 4:.2f} energy {value:.15e} ({clock():.3f} s)")
        lines.append(f"2027-01-0{1 + seed // 2} 12:00:{seed}{step} mass {28.1255 * energy:.4f}")
    lines += [
        f"mass drift: {drift * random.choice([-1, 1]) * random.uniform(1, 4) * 1e-15:.6e}",
        f"CPU Time: {clock():.5f} sec",
        "",
        "Profiler Output   Time   Percentage",
        f"Advection : {clock():.4f} {30 * clock():.4f}",
        f"Reset : {0.0001 * slowness:.4f} {clock():.4f}",
    ]
    return "\n".join(lines) + "\n"


@pytest.fixture
def run(tmp_path):
    def saved(name, text):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "run.log").write_text(text)
        (tmp_path / name / "other.log").write_text("Host: must match\n")
        return tmp_path / name

    return saved


@pytest.fixture(params=["noise", "policy", "files"])
def gate(request, repdiff, run, tmp_path):
    def path(name, text):
        return run(name, text) / ("run.log" if request.param == "files" else "")

    a, trusted = path("a", log(0)), path("trusted", log(1))
    how = ["--noise", trusted]
    if request.param != "noise":
        how = ["--policy", tmp_path / "p.toml"]
        assert repdiff("calibrate", a, trusted, "-o", how[1]).returncode == 0
    return lambda text: repdiff(*how, a, path("b", text)).returncode


def test_a_later_run_on_a_slower_host_passes(gate):
    assert gate(log(2, slowness=1000)) == 0


@pytest.mark.parametrize(
    "text",
    [
        log(2, energy=1 + 1e-9),
        log(2, drift=1e4),
        log(2, steps=5),
        log(2).replace("312.5", "312.0"),
        log(2).replace("time 0.25", "time 0.26"),
        log(2).replace("mass 28.1255", "mass 28.1355", 1),
        log(2) + "WARNING: no convergence\n",
    ],
    ids=["energy", "drift", "steps", "setting", "time", "mass", "warning"],
)
def test_the_results_among_them_still_count(gate, text):
    assert gate(text) == 1


def test_the_policy_lists_them_for_one_file_and_limits_no_timing(repdiff, run, tmp_path):
    policy = tmp_path / "p.toml"
    a = run("a", log(0))
    summary = repdiff("calibrate", a, run("trusted", log(1)), "-o", policy).stdout
    assert "left out as no result: run.log:" in summary
    listed, *rules = policy.read_text().split("[[rule]]")
    assert '"CPU Time"' in listed and "Host" in listed
    assert [rule.split('"')[3] for rule in rules] == ["energy", "mass drift"]
    assert "residual = true" in rules[1]
    (run("b", log(2)) / "other.log").write_text("Host: another\n")
    assert repdiff("--policy", policy, a, tmp_path / "b").returncode == 1


def test_a_draft_limits_no_timing(repdiff, saved, tmp_path):
    a, b, c = saved(*(f"x = 1.0{i}\ntook {t} s\n" for i, t in [(1, 0.5), (2, 0.7), (2, 900.1)]))
    repdiff(a, b, "--write-policy", tmp_path / "p.toml")
    assert repdiff(a, c, "--policy", tmp_path / "p.toml").returncode == 0


def test_a_run_that_takes_other_steps_is_refused(repdiff, run):
    a = run("a", log(0))
    done = repdiff("--noise", run("trusted", log(1, steps=7)), a, a)
    assert done.returncode == 2 and "differs beyond any limit" in done.stderr


def test_lines_that_wander_are_left_out(repdiff, saved):
    def text(where, x):
        lines = [f"x = {x + i}\n" for i in range(5)]
        return "".join([*lines[:where], "thread is ready\n", *lines[where:]])

    for x, status in [(0.5, 0), (0.6, 1)]:
        a, trusted, b = saved(text(0, 0.5), text(2, 0.5), text(4, x))
        assert repdiff("--noise", trusted, a, b).returncode == status


def test_a_number_without_telling_words_is_a_timing_only_if_a_rerun_moves_it(repdiff, tmp_path):
    def run(name, seed, number):
        (tmp_path / name).mkdir()
        (tmp_path / name / "log.txt").write_text(f"dynamics {number}\n")
        np.save(tmp_path / name / "x", np.arange(1, 99) + seed * 1e-12)
        return tmp_path / name

    a, rerun, other = run("a", 0, 1.512), run("rerun", 0, 1.534), run("other", 1, 1.521)
    slow = run("slow", 1, 70.1)
    assert repdiff("--noise", other, a, slow).returncode == 1
    assert repdiff("--noise", other, "--noise", rerun, a, slow).returncode == 0


def test_wall_is_a_timing_only_as_a_whole_label(repdiff, saved):
    def cycles(seed, factor=1):
        clock = np.random.default_rng(seed).uniform(1, 2, 9) * factor
        return "".join(
            f"cycle {i}, T wall = {2**i * factor * (1 + seed / 80):.4e}, wall = {took:.4e}\n"
            for i, took in enumerate(clock)
        )

    a, trusted, b = saved(cycles(0), cycles(1), cycles(2, 100))
    found = repdiff.variables("--noise", trusted, a, b)
    assert "wall" not in found
    assert found["T wall"]["verdict"] == "different"


def test_a_column_of_timings_is_left_out(repdiff, saved):
    def table(seed, factor=1):
        times = np.random.default_rng(seed).uniform(1, 2, 20) * factor
        return "step,wall_shear,cpu\n" + "".join(
            f"{i},{(i + 1) * factor * (1 + seed * 0.002):.6f},{t:.3f}\n"
            for i, t in enumerate(times)
        )

    a, trusted, b = saved(table(0), table(1), table(2, 3), suffix="csv")
    found = repdiff.variables("--noise", trusted, a, b)
    assert {name: v["verdict"] for name, v in found.items()} == {
        "step": "identical",
        "wall_shear": "different",
    }


@pytest.mark.parametrize(
    ("line", "right", "wrong"),
    [
        ("Temperature profile\nT_mid {x}\nT_top {noisy}", "0.993", "8.940"),
        ("Timers\nsetup {clock}\nsolve {clock}\nFinal energy {x}", "-123.4", "1.0e10"),
        ("{stamp} Test set: correct {x}/10000", "9912", "1135"),
        ("Mon Mar 4 {stamp} 2024 particles lost: {x}", "0", "5000"),
        ("{stamp} checksum {x}", "0x1f", "0x2e"),
        ("WARNING: /tmp/{host}/x{x}", "", "\nWARNING: the solver did not converge"),
        ("system time {x}", "86400.0", "3600.0"),
        ("min pressure = {x}{seed} mb", "950.2", "300.0"),
        ("T max {x}{seed} min 250.1", "310.1", "999.5"),
        ("cross section 3.1{seed}e-{x}", "28", "27"),
    ],
)
def test_a_result_is_not_taken_for_what_varies_beside_it(repdiff, saved, line, right, wrong):
    def text(seed, x):
        own = {"stamp": f"10:00:0{seed}", "clock": 1.5 + seed, "noisy": 1 + seed / 100}
        lines = line.format(x=x, seed=seed, host="abc"[seed], **own)
        return f"Run of the model\nenergy {1 + seed * 1e-12:.15f}\n{lines}\n"

    for x, status in [(right, 0), (wrong, 1)]:
        a, trusted, b = saved(text(0, right), text(1, right), text(2, x))
        assert repdiff("--noise", trusted, a, b).returncode == status


@pytest.mark.parametrize("other", ["energy = -15.9 Ry\n" * 3, "Result on beta: e = -15.8\n"])
def test_lines_with_results_are_never_left_out(repdiff, saved, other):
    a, trusted = saved(other.replace("beta", "alpha").replace("Ry\nenergy = -15.9 ", "", 1), other)
    done = repdiff("--noise", trusted, a, a)
    assert done.returncode == 2 and "--ignore-lines" in done.stderr


def test_late_noise_excuses_no_early_bug(repdiff, saved):
    def text(seed, error=0.0):
        noise = seed * np.logspace(-15, -2, 40) * np.random.default_rng(seed).normal(size=40)
        return "".join(f"energy {x:.16e}\n" for x in np.linspace(1, 2, 40) + noise + error)

    for error, status in [(0, 0), (1e-7, 1)]:
        a, trusted, b = saved(text(0), text(1), text(2, error))
        assert repdiff("--noise", trusted, a, b).returncode == status
