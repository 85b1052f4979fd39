"""A mistake on the command line gets a message that says what to do next."""

import shutil

import numpy as np
import pytest


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    for name in "ab":
        (folder / name).mkdir()
        np.float32([1.5, 2.5]).tofile(folder / f"{name}.f32")
        for layer in (1, 2):
            np.float32([layer + 0.5]).tofile(folder / name / f"layer{layer}.f32")
    np.float32([1.5, 2.5] * 3).tofile(folder / "many.f32")
    np.float32([1.5] * 5).tofile(folder / "cut.f32")
    (folder / "link").symlink_to("a")
    for name in ("old.nc", "bug.nc"):
        shutil.copy(root / "testdata" / name, folder)
    return folder


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("--atoll 1 a b", "did you mean --atol?"),
        ("-atol 1 a b", "did you mean --atol?"),
        ("--normtol=1 a b", "did you mean --norm-tol?"),
        ("--fail_on_nan a b", "did you mean --fail-on-nan?"),
        ("--allow a b", "did you mean --allow-missing or --allow-extra?"),
        ("--ploicy p.toml a b", "did you mean --policy?"),
        ("--tolerance 1 a b", "try --atol X, --rtol X or --ulps N"),
        ("-o diff.json a b", "try --report FILE"),
        ("--zebra a b", "`repdiff --help` lists"),
        ("stats --atol 1 a.f32", "`repdiff stats` has no option --atol"),
        ("-q stats a.f32", "`repdiff stats` has no option -q"),
        ("a b --atol", "--atol needs a value: --atol X"),
        ("a b --exclude --exact", "--exclude needs a value"),
        ("a b --exact=no", "--exact takes no value"),
        ("a b --atol 1 --atol=2", "--atol is given twice"),
        ("a b --format yaml", "one of table, rows, json"),
        ("stat a.f32", "did you mean `repdiff stats`?"),
        ("calibration a b", "did you mean `repdiff calibrate`?"),
        ("a.f32 stats", "put stats first"),
        ("diff a b", "leave it out"),
        ("help", "did you mean --help?"),
        ("a.f32", "a.f32 is the only path"),
        ("run*.f32", "run*.f32 came as a pattern"),
        ("a.f32 run*.f32", "run*.f32 came as a pattern"),
        ("calibrate a.f32 run*.f32 -o p.toml", "run*.f32 came as a pattern"),
        ("a b --only layer1", "--only-files selects"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(repdiff, folder, command, advice):
    done = repdiff(*command.split(), cwd=folder)
    assert done.returncode == 2
    assert advice in done.stderr


@pytest.mark.parametrize(
    ("command", "status", "advice"),
    [
        ("a/layer1.f32 a/layer2.f32 b/layer1.f32 b/layer2.f32", 1, "give the directories a and b"),
        ("a link/", 2, "a link makes it the same file"),
        ("--broadcast many.f32 a.f32", 1, "give the single slice first"),
        ("--broadcast a.f32 cut.f32", 1, "no whole number of slices"),
    ],
)
def test_a_comparison_that_was_not_meant_says_so(repdiff, folder, command, status, advice):
    done = repdiff(*command.split(), cwd=folder)
    assert done.returncode == status
    assert advice in " ".join(done.stdout.split())


def test_an_empty_path_is_named_as_such(repdiff, folder):
    assert "shell variable" in repdiff("", "a.f32", cwd=folder).stderr


def test_a_command_may_follow_options_unless_a_file_has_its_name(repdiff, folder, tmp_path):
    a = folder / "a.f32"
    assert repdiff("-v", "--only", "data", "stats", a).stdout == repdiff("stats", "-v", a).stdout
    shutil.copy(folder / "many.f32", tmp_path / "stats")
    assert repdiff("--dtype", "f32", "stats", a, cwd=tmp_path).returncode == 1


def test_brackets_and_dashes_in_words_stay_as_they_are(repdiff, folder, tmp_path):
    files = folder / "old.nc", folder / "bug.nc"
    assert set(repdiff.variables(*files, "--only", "[t,u]", "--only=lat")) == {"t", "u", "lat"}
    for name in ("[1,2]", "-q"):
        shutil.copy(files[0], tmp_path / name)
    assert repdiff("-qv", "[1,2]", "--", "-q", cwd=tmp_path).returncode == 0


def test_a_reference_that_cannot_be_opened_is_named_once(repdiff, folder):
    done = repdiff("absent.f32", "a.f32", "b.f32", cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "repdiff: absent.f32: cannot open: No such file or directory\n"


@pytest.mark.parametrize(
    ("first", "second", "renaming"),
    [
        ("l{}.w", "module.l{}.w", "module.*=*"),
        ("module.l{}.w", "l{}.w", "module.*=*"),
        ("layers.{}.weight", "Dense_{}_kernel", "layers.*.weight=Dense_*_kernel"),
    ],
)
def test_a_forgotten_renaming_is_offered(repdiff, tmp_path, first, second, renaming):
    for side, pattern in [("a", first), ("b", second)]:
        layers = {pattern.format(i): np.full(2, i + 0.5) for i in (1, 2, 10)}
        np.savez(tmp_path / side, **layers)
        (tmp_path / side).mkdir()
        for name, values in layers.items():
            np.save(tmp_path / side / name, values)
    for paths in (["a.npz", "b.npz"], ["a", "b"]):
        offered = repdiff(*paths, cwd=tmp_path).stdout.split("--rename '")[1].split("'")[0]
        assert offered.replace(".npy", "") == renaming
        assert repdiff(*paths, "--rename", offered, cwd=tmp_path).returncode == 0
