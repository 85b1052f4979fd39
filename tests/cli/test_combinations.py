"""Options and formats that must work together."""

import netCDF4
import numpy as np
import pytest

MATRIX = np.random.default_rng(3).uniform(1, 2, (5, 3))


@pytest.fixture
def run(repdiff, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return repdiff


def test_a_name_gives_the_type_and_dtype_serves_the_rest(run, tmp_path):
    for side, path in ("a", "a/x.f32"), ("b", "b/x.f32"):
        (tmp_path / side).mkdir()
        MATRIX.astype(">f4").tofile(path)
    MATRIX.astype("f4").tofile("x.f32")
    MATRIX.tofile("x.bin")
    assert run("x.f32", "x.bin", "--dtype", "f64").returncode == 0
    for path in "a", "a/x.f32":
        (found,) = run.json("stats", path, "--dtype", "f32be")["variables"]
        assert found["max"] == MATRIX.astype("f4").max()
    assert run.variables("a/x.f32", "b/x.f32", "--dtype", "i32")["data"]["dtype"] == "i32"
    np.array([1.5], ">f4").tofile(tmp_path / "x.f32be")
    listed = run.json("stats", tmp_path / "x.f32be", "--dtype", "f32")
    assert listed["variables"][0]["max"] == 1.5


@pytest.mark.parametrize("header", ["", "x y z", "made by hand"])
@pytest.mark.parametrize("name", ["c.npy", "fortran.npy", "raw.f64"])
def test_a_table_meets_a_matrix(run, header, name):
    np.savetxt("a.txt", MATRIX, header=header)
    changed = MATRIX.copy()
    changed[3, 1] += 0.5
    np.save("c.npy", changed)
    np.save("fortran.npy", np.asfortranarray(changed))
    changed.tofile("raw.f64")
    for files in ("a.txt", name), (name, "a.txt"):
        found = list(run.variables(*files).values())
        assert [v["verdict"] for v in found] == ["identical", "different", "identical"]
        assert (found[1]["differing"], found[1]["worst"]["index"]) == (1, [3])


def test_a_table_and_a_matrix_that_do_not_fit(run, tmp_path):
    np.savetxt("a.txt", MATRIX)
    np.save("short.npy", MATRIX[:4])
    np.save("turned.npy", MATRIX.T)
    np.save("same.npy", MATRIX)
    assert run("a.txt", "short.npy").returncode == 1
    result = run("a.txt", "turned.npy")
    assert result.returncode == 2 and "5x3" in result.stderr and "3x5" in result.stderr
    (tmp_path / "b.txt").write_text((tmp_path / "a.txt").read_text() + "ERROR stopped\n")
    assert "ERROR stopped" in run("b.txt", "same.npy").stderr
    verdicts = [file["verdict"] for file in run.json("a.txt", "same.npy", "b.txt")["files"]]
    assert verdicts == ["identical", "different"]


def test_a_row_of_text_meets_a_vector(run):
    np.savetxt("a.txt", MATRIX[:1])
    np.save("b.npy", MATRIX[0] + [0, 0, 1])
    assert [v.get("min_diff") for v in run.variables("a.txt", "b.npy").values()] == [
        None,
        None,
        pytest.approx(-1),
    ]


def test_a_raw_reference_takes_the_shape_of_each_run(run):
    MATRIX.tofile("a.f64")
    np.save("b.npy", MATRIX)
    np.save("c.npy", MATRIX.reshape(3, 5))
    files = run.json("a.f64", "b.npy", "c.npy", "a.f64")["files"]
    assert [file["variables"][0]["shape"] for file in files] == [[5, 3], [3, 5], [15]]
    assert {file["verdict"] for file in files} == {"identical"}


def test_a_table_or_a_shaped_array_as_the_truth(run):
    np.savetxt("truth.txt", MATRIX, "%.60f")
    np.save("truth.npy", MATRIX)
    (MATRIX + 0.5 * (MATRIX == MATRIX[3, 1])).tofile("a.f64")
    np.save("b.npy", MATRIX)
    for b, truth in ("b.npy", "truth.txt"), ("a.f64", "truth.txt"), ("a.f64", "truth.npy"):
        found = run.variables("a.f64", b, "--truth", truth)["data"]["truth"]["a"]
        assert (found["compared"], found["differing"], found["max_diff"]) == (15, 1, 0.5)


def test_messages_name_the_option_that_is_in_the_way(run):
    MATRIX.tofile("plain.f64")
    np.append(0, MATRIX).tofile("headed.f64")
    for rest in ["plain.f64"], ["headed.f64", "--truth", "plain.f64"]:
        assert "--offset applies" in run("-q", "headed.f64", *rest, "--offset", 8).stderr
    np.savez("a.npz", old=MATRIX)
    assert "after --rename" in run("a.npz", "a.npz", "--rename", "old=new", "--only", "old").stderr


def test_stats_of_a_directory(run, tmp_path):
    (tmp_path / "d" / "sub").mkdir(parents=True)
    np.savez("d/sub/x.npz", u=MATRIX, v=-MATRIX)
    (tmp_path / "d" / "core").write_bytes(bytes(range(8)))
    found = run.json("stats", "d")["variables"]
    assert [(v["file"], v["name"], v["max"]) for v in found] == [
        ("d/core", "bytes", 7),
        ("d/sub/x.npz", "u", MATRIX.max()),
        ("d/sub/x.npz", "v", -MATRIX.min()),
    ]
    assert run.json("stats", "d", "--only", "v")["variables"] == found[2:]
    assert run.json("stats", "d", "--exclude-files", "sub")["variables"] == found[:1]
    (tmp_path / "d" / "bad.nc").write_text("not found")
    for paths in ["d"], ["d/bad.nc", "d/sub/x.npz"]:
        result = run("stats", *paths)
        assert result.returncode == 2 and "d/bad.nc" in result.stderr
        assert "d/sub/x.npz: u" in result.stdout


def test_integers_with_a_fractional_offset_are_no_integers(run):
    def shifted(offset):
        with netCDF4.Dataset(name := f"{offset}.nc", "w") as file:
            file.createDimension("x", 4)
            file.createVariable("t", "i2", ["x"])[:] = range(4)
            file["t"].add_offset = offset
        return name

    assert run(shifted(273.15), shifted(273.15 + 1e-12)).returncode == 0
    assert run(shifted(273.15), shifted(273.55), "--ulps", 1).returncode == 1
    assert run.variables(shifted(1e12), shifted(1e12 + 1))["t"]["verdict"] == "different"
