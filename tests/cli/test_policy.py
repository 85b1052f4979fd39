"""Policies: reading, applying and drafting them."""

import netCDF4
import numpy as np
import pytest

X = np.array([0.5, 1.5, 2.5], "f4")


def write(path, **shifts):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("x", 3)
        for name in ["x", "t", "t2", "q", "odd[1]*"]:
            file.createVariable(name, "f4", "x")[:] = X + shifts.get(name[:3], 0)
        file["t"].peak = 2.5 + shifts.get("peak", 0)
    return path


@pytest.fixture
def judge(repdiff, tmp_path):
    def judge(policy, *options, **shifts):
        (tmp_path / "p.toml").write_text(policy)
        files = [write(tmp_path / "a.nc"), write(tmp_path / "b.nc", **shifts)]
        found = repdiff.variables(*files, "--policy", tmp_path / "p.toml", *options)
        return {name for name, variable in found.items() if variable["verdict"] == "different"}

    return judge


def test_the_first_matching_rule_judges_and_the_command_line_serves_the_rest(judge):
    policy = """version = 1
        [[rule]]
        variables = "t2"
        atol = 0.1
        [[rule]]
        variables = ["t*"]
        atol = 1"""
    assert judge(policy, t=0.5, t2=0.5, q=0.5) == {"t2", "q"}
    assert judge(policy, "--atol", 9, t=0.5, t2=0.5, q=0.5) == {"t2"}
    assert judge("atol = 1", q=0.5) == set()
    assert judge("atol = 1", "--atol", 0.1, q=0.5) == {"q"}
    assert judge('exclude = "q"', q=0.5) == set()


def test_rules_keep_their_order_whichever_end_has_the_wildcard(judge):
    def policy(*patterns):
        """Only the first is loose."""
        rules = (
            f"[[rule]]\nvariables = '{p}'\natol = {int(i == 0)}\n" for i, p in enumerate(patterns)
        )
        return "".join(rules)

    shifts = {"t": 0.5, "t2": 0.5, "q": 0.5, "odd": 0.5}
    assert judge(policy("*2", "t*", "*"), **shifts) == {"t", "q", "odd[1]*"}
    assert judge(policy("t*", "*2", "*q"), **shifts) == {"q", "odd[1]*"}
    assert judge(policy("*[tq]", "*q"), **shifts) == {"t2", "odd[1]*"}
    assert judge(policy(r"*\*", "o*"), **shifts) == {"t", "t2", "q"}
    assert judge("[[rule]]\nfiles = '*/a.nc'\natol = 1", **shifts) == set()


def test_a_rule_lifts_no_more_than_it_says(judge):
    assert judge("[[rule]]\nallow-missing = true", "--ulps", 0, q=2e-7) == {"q"}
    assert judge('[[rule]]\nvariables = "t"\natol = 1', t=0.5, peak=0.5) == {"t@peak"}


def test_a_rule_can_be_for_some_files_only(judge):
    assert judge('[[rule]]\nfiles = "a.*"\natol = 1', q=0.5) == set()
    assert judge('[[rule]]\nfiles = "other*"\natol = 1', q=0.5) == {"q"}


def test_only_its_own_name_loosens_a_coordinate(judge):
    assert judge('[[rule]]\nvariables = "x*"\natol = 1', x=0.5) == {"x"}
    assert judge('[[rule]]\nvariables = "x"\natol = 1', x=0.5) == set()


def test_a_rule_that_matches_nothing_is_a_warning(repdiff, tmp_path):
    (tmp_path / "p.toml").write_text('\n[[rule]]\nvariables = "typo"\natol = 1\n')
    path = write(tmp_path / "a.nc")
    result = repdiff(path, path, "--policy", tmp_path / "p.toml", "--format", "rows")
    assert result.returncode == 0
    assert "rule 1 (line 2) matches nothing" in result.stderr


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("version = 2", "p.toml:1: version"),
        ("\nexclude_files = []", "p.toml:2: exclude_files is not a key"),
        ("[[rule]]\natoll = 1", "p.toml:2: atoll is not a key"),
        ("[[rule]]\n\natol = -1", "p.toml:3: atol must be"),
        ("[[rule]]\natol = nan", "p.toml:2: atol must be"),
        ('[[rule]]\natol = "1e-3"', "p.toml:2: atol must be"),
        ("[[rule]]\nulps = 1.5", "p.toml:2: ulps must be"),
        ("[[rule]]\nvariables = []\natol = 1", "p.toml:2: variables is an empty list"),
        ("[[rule]]\nexact = true\natol = 1", "p.toml:2: exact cannot"),
        ("[rule]\natol = 1", "p.toml:1: rule must be written [[rule]]"),
        ("exact = true\nulps = 1", "p.toml:1: exact cannot"),
        ('shape = ["2"]', "p.toml:1: shape must be"),
        ('dtype = "f33"', "p.toml:1: dtype must be"),
        ('rename = "a"', "p.toml:1: rename is wrong"),
        ("only = 1", "p.toml:1: only must be"),
        ("\n\natol = .5", "p.toml:3: "),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_key(repdiff, tmp_path, policy, message):
    (tmp_path / "p.toml").write_text(policy)
    write(tmp_path / "a.nc")
    result = repdiff("a.nc", "a.nc", "--policy", "p.toml", cwd=tmp_path)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_draft_passes_what_was_seen_with_headroom_and_no_more(repdiff, judge, tmp_path):
    files = [write(tmp_path / "a.nc"), write(tmp_path / "b.nc", t=0.25, t2=0.01, odd=0.01)]
    draft = tmp_path / "draft.toml"
    assert repdiff(*files, "--write-policy", draft).returncode == 1
    policy = draft.read_text()
    assert repdiff(*files, "--exact", "--write-policy", draft).returncode == 2
    assert draft.read_text() == policy
    assert judge(policy, t=0.5, t2=0.02, odd=0.02) == set()
    assert judge(policy, t=0.5, t2=0.1, q=0.01, peak=0.01) == {"t2", "q", "t@peak"}


@pytest.mark.parametrize("by", [[], ["--by", "level"]])
def test_a_draft_serves_grib_fields(repdiff, root, tmp_path, by):
    files = [root / "testdata" / name for name in ["old.grib", "bug.grib"]]
    repdiff(*files, *by, "--write-policy", tmp_path / "p.toml")
    assert repdiff(*files, *by, "--policy", tmp_path / "p.toml").returncode == 0


def test_a_draft_keeps_what_the_command_line_and_a_policy_say_together(repdiff, tmp_path):
    np.zeros(7, "f4").tofile(tmp_path / "a")
    (tmp_path / "p.toml").write_text("""
        only = "other"
        exclude = "x"
        only-files = "*"
        exclude-files = ["*.log"]
        rename = "p*=q*"
        ignore-lines = '\\d s'
        dtype = "i8"
        shape = [2, 3]
        offset = 4
        atol = 1
        by = 0
        broadcast = true
        allow-extra = false
        fail-on-nan = true
        [[file]]
        files = "*.bin"
        layout = "i32[2],f64"
    """)
    options = "--only data --exclude y --dtype f32be --allow-extra --policy p.toml"
    done = repdiff("a", "a", *options.split(), "--write-policy", "draft.toml", cwd=tmp_path)
    assert done.returncode == 0
    assert (tmp_path / "draft.toml").read_text().splitlines()[1:] == [
        "version = 1",
        "fail-on-nan = true",
        "allow-extra = true",
        'only = ["data"]',
        'exclude = ["y", "x"]',
        'only-files = ["*"]',
        'exclude-files = ["*.log"]',
        'rename = ["p*=q*"]',
        "broadcast = true",
        'dtype = "f32be"',
        "shape = [2, 3]",
        "offset = 4",
        r'ignore-lines = ["\\d s"]',
        "",
        "[[file]]",
        'files = ["*.bin"]',
        'layout = ["i32[2],f64"]',
    ]
