"""Limits from a few trusted runs, through --noise and through a policy."""

import json

import jsonschema
import numpy as np
import pytest
from ensembles import BASE, chaotic, noise, plain, write

FIELD = 1 + np.random.default_rng(0).random((40, 50))


def jittered(values, seed, size):
    return values + (seed > 0) * size * np.random.default_rng(seed).normal(size=np.shape(values))


@pytest.fixture
def save(tmp_path):
    return lambda name, **variables: write(tmp_path / f"{name}.nc", variables)


@pytest.fixture
def gate(repdiff, tmp_path):
    """The status under --noise. A calibrated policy must give the same report."""

    def status(reference, trusted, run, *options):
        policy = tmp_path / "learnt.toml"
        policy.unlink(missing_ok=True)
        assert repdiff("calibrate", reference, *trusted, "-o", policy, *options).returncode == 0
        flags = [word for path in trusted for word in ("--noise", path)]
        done = [
            repdiff(*how, reference, run, "--format=json")
            for how in ([*flags, *options], ["--policy", policy])
        ]
        judged = [
            [
                (v["name"], v["verdict"], v.get("reason"), v.get("failing", 0), v.get("envelope"))
                for file in json.loads(each.stdout)["files"]
                for v in file["variables"]
            ]
            for each in done
        ]
        assert judged[0] == judged[1] and done[0].returncode == done[1].returncode
        return done[0].returncode

    return status


def test_each_limit_is_eight_times_the_furthest_run(repdiff, save, root):
    runs = [jittered(FIELD, seed, size) for seed, size in enumerate([0, 1e-7, 3e-7, 1e-7])]
    a, near, far, b = (save(i, x=values) for i, values in enumerate(runs))
    report = repdiff.json("--noise", near, "--noise", far, a, b)
    jsonschema.validate(report, json.loads((root / "docs/report.schema.json").read_text()))
    (check,) = report["files"][0]["variables"][0]["envelope"]["checks"]
    d = FIELD - runs[2]
    assert 1 <= check["atol"] / (8 * abs(d).max()) < 1.1
    assert 1 <= check["norm_tol"] / (8 * np.linalg.norm(d) / np.linalg.norm(2 * FIELD)) < 1.1
    assert report["noise"] == [str(near), str(far)] and report["verdict"] == "close"


def test_it_is_looser_than_the_default_where_the_program_is_noisy(repdiff, gate, save):
    a, trusted, good = (save(seed, x=jittered(FIELD, seed, 1e-6)) for seed in range(3))
    assert repdiff(a, good).returncode == 1
    assert gate(a, [trusted], good) == 0
    assert gate(a, [trusted], save("bug", x=FIELD * (1 + 2e-5))) == 1


@pytest.mark.parametrize("size", [1e-15, 1e-9])
def test_it_is_tighter_where_f64_is_stored_as_f32(repdiff, gate, save, size):
    a, trusted = (save(seed, x=jittered(FIELD, seed, size).astype("f4")) for seed in range(2))
    bug = FIELD.copy()
    bug[3, :7] *= 1 + 8e-6
    bug = save("bug", x=jittered(bug, 3, 1e-7).astype("f4"))
    assert repdiff(a, bug).returncode == 0
    assert gate(a, [trusted], save("good", x=jittered(FIELD, 2, 1e-9).astype("f4"))) == 0
    assert gate(a, [trusted], bug) == 1


def test_an_unmoved_variable_of_a_noisy_program_keeps_the_default(gate, save):
    def run(name, seed, change):
        x = jittered(FIELD, seed, 1e-4)
        return save(name, x=x.astype("f4"), y=(FIELD * change).astype("f4"))

    a, trusted = run("a", 0, 1), run("trusted", 1, 1)
    assert gate(a, [trusted], run("good", 2, 1 + 5e-7)) == 0
    assert gate(a, [trusted], run("bug", 2, 1 + 5e-4)) == 1


def test_each_step_has_its_own_limit(gate, save):
    a, trusted, good = (save(seed, x=BASE + noise(seed)) for seed in range(3))
    bug = BASE + noise(2)
    bug[1, 7] += 1e-9
    assert (gate(a, [trusted], good), gate(a, [trusted], save("bug", x=bug))) == (0, 1)


@pytest.mark.parametrize("fill", [1e20, -9999.0, -999.9, -8888.0, -9.99e8])
def test_an_undeclared_fill_value_loosens_nothing(gate, save, fill):
    def run(name, seed, factor=1):
        x = jittered(1e-6 * FIELD * factor, seed, 1e-13)
        return save(name, x=np.where(FIELD < 1.2, fill, x).astype("f4"))

    a, trusted = run("a", 0), run("trusted", 1)
    assert (gate(a, [trusted], run("good", 2)), gate(a, [trusted], run("bug", 2, 1.0001))) == (0, 1)


def test_round_numbers_are_not_taken_for_coarse_printing(gate, save):
    a = np.linspace(0, 300, 31)
    trusted, bug = a.copy(), a.copy()
    trusted[0], bug[5] = 1e-12, 51
    assert gate(save("a", x=a), [save("trusted", x=trusted)], save("bug", x=bug)) == 1


def test_single_numbers_rarely_fail_by_chance(repdiff, save):
    def run(seed):
        values = jittered(np.ones(300), seed, 1e-12)
        return save(seed, **{f"s{i}": values[i : i + 1] for i in range(300)})

    found = repdiff.variables("--noise", run(1), run(0), run(2)).values()
    # At eight times the noise, one in twelve would.
    assert sum(v["verdict"] == "different" for v in found) <= 2


def test_precision_gives_the_last_bit(repdiff, gate, save):
    def bf16(values):
        return (values.astype("f4").view("u4") + 0x8000 & 0xFFFF0000).view("f4")

    a, same, good = (save(i, x=bf16(jittered(FIELD, i, 1e-3 * (i == 2)))) for i in range(3))
    assert gate(a, [same], good) == 1 and repdiff(a, good).returncode == 1
    assert gate(a, [same], good, "--precision", "bf16") == 0
    assert repdiff(a, good, "--precision", "bf16").returncode == 0
    assert gate(a, [same], save("bug", x=bf16(FIELD * 1.1)), "--precision", "bf16") == 1


def test_a_wider_precision_tightens_the_default(repdiff, save):
    a, good, bug = (
        save(i, x=jittered(FIELD, i, size).astype("f4")) for i, size in enumerate([0, 1e-10, 1e-6])
    )
    assert repdiff(a, bug).returncode == 0
    assert [repdiff(a, b, "--precision", "f64").returncode for b in (good, bug)] == [0, 1]


def test_the_least_change_caught_is_caught_and_a_fifth_of_it_is_not(repdiff, save):
    a, trusted = (save(seed, x=jittered(FIELD, seed, 1e-7)) for seed in range(2))
    (check,) = repdiff.variables("--noise", trusted, a, trusted)["x"]["envelope"]["checks"]
    for factor, status in [(1.01, 1), (0.2, 0)]:
        scaled = save("scaled", x=FIELD * (1 + factor * check["catches"]))
        assert repdiff("--noise", trusted, a, scaled).returncode == status
    rows = repdiff("--noise", trusted, a, trusted).stdout.splitlines()
    assert any(row.startswith("inside") and f"{check['catches']:.2g}" in row for row in rows)


@pytest.mark.parametrize(
    ("offset", "size", "warning"),
    [
        (0, 1e-7, None),
        (0, 0, "no trusted run differs"),
        (0, 1e-3, "the noise is so large that a change of"),
        (1e-6, 1e-12, "an offset and not noise"),
    ],
)
def test_doubtful_runs_earn_a_warning(repdiff, save, offset, size, warning):
    runs = [save(seed, x=jittered(FIELD * (1 + offset), seed, size)) for seed in (1, 2)]
    a = save("a", x=FIELD)
    warnings = repdiff.json("--noise", runs[0], "--noise", runs[1], a, a).get("warnings", [])
    assert [warning in text for text in warnings] == ([True] if warning else [])


def test_a_run_far_from_the_others_earns_a_warning(repdiff, save, tmp_path):
    runs = [save(i, x=jittered(FIELD, i, 1e-6 if i == 3 else 1e-13)) for i in range(4)]
    done = repdiff("calibrate", *runs, "-o", tmp_path / "p.toml")
    assert done.returncode == 0 and f"{runs[3]} is over 10,000 times as far" in done.stderr


def test_what_is_no_longer_tested_does_not_look_like_agreement(repdiff, save):
    a, trusted, b = (save(seed, **plain(seed), last=chaotic(seed)[-1]) for seed in range(3))
    rows = [line.split() for line in repdiff("--noise", trusted, a, b).stdout.splitlines()]
    statuses = {row[1]: row[0] for row in rows if row[2:3] == ["f64"]}
    assert statuses == {"t": "partly", "last": "untested", "q": "ok"}
    page = repdiff("--noise", trusted, a, b, "--format=html", "--exclude=q").stdout
    assert '"untested":true' in page.split('"map"')[1] and '"passed"' not in page


def test_runs_that_test_nothing_are_refused(repdiff, save):
    a, trusted, b = (save(seed, t=chaotic(seed)[-1]) for seed in range(3))
    done = repdiff("--noise", trusted, a, b)
    assert done.returncode == 2 and "nothing is still tested" in done.stderr


def test_a_trusted_run_excuses_nothing_but_numbers(repdiff, save):
    a = save("a", x=FIELD, lat=FIELD[0])
    unfit = {
        "NaN": save("nan", x=np.where(FIELD > 1.9, np.nan, FIELD), lat=FIELD[0]),
        "lat": save("moved", x=FIELD, lat=FIELD[0] + 1),
        "missing": save("lacking", x=FIELD),
        "cannot open": a.with_name("absent.nc"),
    }
    for cause, trusted in unfit.items():
        done = repdiff("--noise", trusted, a, a)
        assert done.returncode == 2 and cause in done.stderr and str(trusted) in done.stderr


def test_it_takes_no_other_limit_and_no_pipe(repdiff, save):
    a = save("a", x=FIELD)
    assert "keep one" in repdiff("--noise", a, "--exact", a, a).stderr
    assert "is a pipe" in repdiff("--noise", a, a, "-", input="").stderr


def test_a_policy_may_name_the_runs_and_its_rules_stand(repdiff, save, tmp_path):
    def run(seed):
        return save(seed, x=jittered(FIELD, seed, 1e-6), y=jittered(FIELD, seed, 1e-6))

    policy = tmp_path / "p.toml"
    policy.write_text(f'noise = "{run(1)}"\n[[rule]]\nvariables = "y"\natol = 1e-9\n')
    found = repdiff.variables("--policy", policy, run(0), run(2))
    assert [(v["verdict"], v["rule"][:6]) for v in found.values()] == [
        ("close", "--nois"),
        ("different", "rule 1"),
    ]


def test_in_directories_each_file_has_its_own_limits(repdiff, gate, tmp_path):
    def run(name, seed, error=0):
        for file, size in {"quiet.nc": 1e-12, "noisy.nc": 1e-5}.items():
            write(tmp_path / name / file, {"x": jittered(FIELD, seed, size) + error})
        return tmp_path / name

    a, trusted, bug = run("a", 0), run("trusted", 1), run("bug", 2, 1e-8)
    assert (gate(a, [trusted], run("good", 2)), gate(a, [trusted], bug)) == (0, 1)
    repdiff(a, trusted, "--exact", "--write-policy", tmp_path / "draft.toml")
    for how in ["--noise", trusted], ["--policy", tmp_path / "draft.toml"]:
        files = repdiff.json(*how, a, bug)["files"]
        assert [f["name"] for f in files if f["verdict"] == "different"] == ["quiet.nc"]
    (tmp_path / "good" / "noisy.nc").unlink()
    assert repdiff("--noise", trusted, a, tmp_path / "good").returncode == 1
