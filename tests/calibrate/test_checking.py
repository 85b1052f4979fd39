"""How a policy's envelope is applied and reported."""

import csv
import io
import json

import jsonschema
import numpy as np
import pytest
from ensembles import BASE, STEPS, Ensemble, plain, write


@pytest.fixture(scope="module")
def runs(repdiff, tmp_path_factory):
    return Ensemble(repdiff, tmp_path_factory.mktemp("runs")).calibrate("--by", "time")


def test_a_good_run_passes_with_no_other_option(runs, repdiff):
    good = runs.run(99)
    assert (runs.check(good).returncode, repdiff(runs.reference, good).returncode) == (0, 1)


def test_margins_and_failing_counts_are_those_of_the_limits(runs, root):
    bug = runs.changed("q", (slice(3, 5), slice(0, 7)), 1e-13)
    report = json.loads(runs.check(bug, "--format=json").stdout)
    jsonschema.validate(report, json.loads((root / "docs/report.schema.json").read_text()))
    q = runs.variables(bug)["q"]
    margins = [
        min(check["atol"] / max(-s["min_diff"], s["max_diff"]), check["norm_tol"] / s["rel_diff"])
        for check, s in zip(q["envelope"]["checks"], q["slices"], strict=True)
    ]
    assert [check["margin"] for check in q["envelope"]["checks"]] == margins
    assert (q["envelope"]["margin"], q["envelope"]["first_outside_slice"]) == (min(margins), 3)
    assert [s["failing"] for s in q["slices"]] == [0, 0, 0, 7, 7] + [0] * (STEPS - 5)
    rows = csv.DictReader(io.StringIO(runs.check(bug, "--format=csv").stdout))
    assert [float(row["margin"]) for row in rows if row["variable"] == "q"] == [min(margins)]
    assert "first outside at time 3" in runs.check(bug, "--format=markdown").stdout


def test_rel_diff_catches_what_no_single_value_shows(runs):
    allowed = runs.variables(runs.run(99))["q"]["envelope"]["checks"][1]["atol"]
    q = runs.variables(runs.changed("q", 1, 0.9 * allowed, seed=0))["q"]
    assert q["failing"] == 0 and q["reason"].startswith("at time 1, rel-diff")


def test_a_variable_that_no_member_moves_keeps_the_default_rule(runs):
    assert "keep the default rule: hills" in runs.summary
    assert runs.check(runs.changed("hills", 5, 1e-15)).returncode == 0
    assert runs.check(runs.changed("hills", 5, 1e-8)).returncode == 1


def test_saturated_steps_are_reported_and_fail_only_if_they_blow_up(runs):
    checks = runs.variables(runs.run(99))["t"]["envelope"]["checks"]
    tested = [check["tested"] for check in checks]
    assert all(tested[:8]) and not any(tested[9:])
    assert f"{tested.index(False)} to 15" in runs.check(runs.run(99)).stdout
    assert runs.check(runs.changed("t", 12, 5)).returncode == 0
    assert runs.check(runs.changed("t", (12, 0), 1e3)).returncode == 1
    assert runs.check(runs.changed("t", (12, 0), np.nan)).returncode == 1


def test_a_run_in_which_nothing_is_tested_does_not_pass(repdiff, tmp_path):
    def last_step(seed):
        return {name: plain(seed)[name][-1] for name in "tq"}

    runs = Ensemble(repdiff, tmp_path, last_step).calibrate()
    assert runs.check(runs.run(99)).returncode == 0
    done = runs.check(runs.run(99), "--exclude", "q")
    assert done.returncode == 2 and "nothing is still tested" in done.stderr


def test_another_reference_is_noticed(runs, repdiff):
    done = repdiff("--policy", runs.policy, runs.members[0], runs.run(99))
    assert done.returncode == 0 and "is another run" in " ".join(done.stdout.split())
    other = runs.changed("q", slice(None), 1e-7)
    done = repdiff("--policy", runs.policy, other, other)
    assert done.returncode == 2 and "calibrated on another reference" in done.stderr
    # Every digit, since a bug may be too small for fewer.
    assert any(f"went from {step.min()} to" in done.stderr for step in plain(0)["q"])


def test_limits_are_not_applied_to_other_slices(runs, repdiff):
    assert "do not fit --by 1" in runs.check(runs.run(99), "--by", "1").stderr
    short = runs.save("short", plain(0) | {"q": BASE[:5]})
    assert runs.variables(short)["q"]["verdict"] == "different"
    done = repdiff("--policy", runs.policy, short, short)
    assert done.returncode == 2 and "limits for 16 slices" in done.stderr


@pytest.fixture
def by_hand(repdiff, tmp_path):
    def check(policy):
        (tmp_path / "p.toml").write_text(policy)
        a = write(tmp_path / "a.nc", {"x": np.zeros(2) + 1})
        b = write(tmp_path / "b.nc", {"x": np.array([1.25, 1.5])})
        return repdiff("--policy", tmp_path / "p.toml", a, b)

    return check


def test_slices_can_be_limited_by_hand(by_hand):
    policy = "by = 0\n[[rule]]\nvariables = '?'\nslices = [{at=0, atol=%s}, {at=1, atol=0.5}]"
    assert [by_hand(policy % limit).returncode for limit in [0.25, 0.249]] == [0, 1]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("[[rule]]\nslices = [{at=0, atol=1}, {at=1, atol=1}]", "needs a key `by`"),
        ("by=0\n[[rule]]\nslices = [{at=1, atol=1}, {at=0, atol=1}]", "not 0, 1, 2"),
        ("by=0\n[[rule]]\nslices = [{at=0, atol=1}]", "limits for 1 slice, but it has 2"),
        ("by=0\n[[rule]]\nslices = [{at=0}]", "p.toml:3: an envelope needs atol"),
        ("by=0\n[[rule]]\nslices = [{atol=1}]", "needs at"),
        ("by=0\n[[rule]]\nslices = [{at=0, atol=1, rtol=1}]", "rtol is not a key"),
        ("by=0\n[[rule]]\nslices = []", "must be a list"),
        ("by=0\n[[rule]]\natol = 1\nslices = [{at=0, atol=1}]", "beside another limit"),
        ("[[rule]]\natol = 1\nmembers = [2, 1]", "members must be two numbers"),
    ],
)
def test_a_mistaken_envelope_is_refused(by_hand, policy, cause):
    done = by_hand(policy)
    assert done.returncode == 2 and cause in done.stderr


def test_the_first_matching_rule_is_found_among_many(repdiff, tmp_path):
    random = np.random.default_rng(1)
    names = sorted({"".join(random.choice(list("ab"), random.integers(1, 9))) for _ in range(200)})
    patterns = [name + random.choice(["", "*"], p=[0.8, 0.2]) for name in random.permutation(names)]
    (tmp_path / "p.toml").write_text("".join(f"[[rule]]\nvariables = '{p}'\n" for p in patterns))
    file = write(tmp_path / "a.nc", {name: np.zeros(1) for name in names})
    for name, found in repdiff.variables(file, file, "--policy", tmp_path / "p.toml").items():
        fits = [p == name or (p[-1] == "*" and name.startswith(p[:-1])) for p in patterns]
        assert found["rule"].startswith(f"rule {fits.index(True) + 1} ")
