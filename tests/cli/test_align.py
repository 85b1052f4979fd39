"""--slice, --transpose, --sort-by, --where, --outliers and --only-lines.

The reference is NumPy: files that it has lined up beforehand must give the same numbers.
"""

import shlex

import h5py
import netCDF4
import numpy as np
import pytest

NUMBERS = ("verdict", "compared", "differing", "failing", "min_diff", "max_diff", "norm_diff")


@pytest.fixture
def nc(tmp_path):
    """Writes NAME.nc from variables given as (dimensions, values)."""

    def write(name, /, chunk=None, **variables):
        path = tmp_path / f"{name}.nc"
        path.parent.mkdir(exist_ok=True)
        with netCDF4.Dataset(path, "w") as file:
            for key, (names, values) in variables.items():
                for dimension, length in zip(names.split(), np.shape(values), strict=True):
                    if dimension not in file.dimensions:
                        file.createDimension(dimension, length)
                chunks = chunk and [min(chunk, length) for length in values.shape]
                options = {"zlib": True, "chunksizes": chunks} if chunk else {}
                file.createVariable(key, values.dtype, names.split(), **options)[:] = values
        return path

    return write


def field(*shape, seed=0):
    return 1 + np.random.default_rng(seed).random(shape)


def noisy(values):
    return values + 1e-3 * (field(*values.shape, seed=1) - 1.5)


def with_bug(values, *index):
    changed = values.copy()
    changed[index] += 5
    return changed


def numbers(variable):
    return {key: variable[key] for key in NUMBERS}


def refusal(repdiff, *arguments):
    run = repdiff(*arguments)
    assert run.returncode == 2, run.stdout
    return run.stderr


def offered(repdiff, *arguments):
    """The options at the end of the first note."""
    note = repdiff.json(*arguments)["files"][0]["notes"][0]
    return shlex.split(note.split(" add ")[1]) if " add " in note else note


@pytest.mark.parametrize("chunk", [None, 7])
@pytest.mark.parametrize("text", ["2:-3", ":9", "-8:", "5:999", "4", "-1"])
def test_a_slice_is_pythons(repdiff, nc, text, chunk):
    bounds = [int(bound) if bound else None for bound in text.split(":")]
    taken = np.atleast_1d(np.arange(20)[slice(*bounds) if ":" in text else bounds[0]])
    a = field(3, 20, 30)
    b = noisy(a)
    files = [nc(name, chunk, t=("z y x", values)) for name, values in (("a", a), ("b", b))]
    cut = [nc(name, t=("z y x", values[:, taken])) for name, values in (("c", a), ("d", b))]
    expected = repdiff.variables(*cut)["t"]
    z, y, x = expected["worst"]["index"]
    for dimension in ("y", "1"):
        found = repdiff.variables("--slice", f"{dimension}={text}", *files)["t"]
        assert numbers(found) == numbers(expected)
        assert found["worst"]["index"] == [z, taken[y], x]


def test_every_index_under_a_slice_is_that_of_as_file(repdiff, nc, tmp_path):
    b = with_bug(field(8, 10), 5, 6)
    files = nc("a", t=("y x", np.pad(field(8, 10), 2, constant_values=9))), nc("b", t=("y x", b))
    options = ["--slice", "A:x=2:-2", "--slice", "A:y=2:-2", "--slice", "y=3:", "--by", "y"]
    report = repdiff.json(*options, *files)["files"][0]
    t = report["variables"][0]
    assert (t["start"], t["shape"], t["worst"]["index"]) == ([5, 2], [5, 10], [7, 8])
    assert [each["index"] for each in t["slices"]] == [5, 6, 7, 8, 9]
    assert t["first_failing_slice"] == 7
    assert report["values_left_out"] == 12 * 14 - 50
    table = repdiff(*options, *files).stdout
    assert "at [y 7, x 8]" in table
    assert "first fails at 7" in table


def test_a_slice_serves_unnamed_arrays_tables_and_the_truth(repdiff, nc, saved, tmp_path):
    a = field(4, 6)
    np.save(tmp_path / "b.npy", np.pad(a, ((0, 0), (1, 1))))
    assert repdiff("--slice", "B:x=1:-1", nc("a", t=("y x", a)), tmp_path / "b.npy").returncode == 0
    truth = nc("truth", t=("y x", with_bug(a, 0, 0)))
    files = nc("a", t=("y x", a)), nc("b", t=("y x", noisy(a)))
    found = repdiff.variables("--slice", "x=1:", "--truth", truth, *files)["t"]["truth"]["a"]
    assert (found["compared"], found["differing"]) == (20, 0)
    tables = saved("n,v\np,1.5\nq,2.5\nr,3.5\n", "n,v\nx,7.5\nq,2.5\nr,4.5\n", suffix="csv")
    assert repdiff("--slice", "0=1:2", *tables).returncode == 0
    assert repdiff.variables("--slice", "0=1:", *tables)["v"]["location"] == "line 4"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--slice x=4:2", "--slice x=4:2 leaves nothing of a length of 6"),
        ("--slice B:x=9:", "b.nc: --slice B:x=9: leaves nothing"),
        ("--slice z=1:", "the dimensions are x, y"),
        ("--by z", "the dimensions are x, y"),
        ("--slice x=0:6:2", "START:STOP"),
        ("--slice x=", "START:STOP"),
        ("--sort-by nothing", "names no variable"),
        ("--sort-by dry", "x 0 and x 1 have duplicate keys"),
        ("--sort-by gap", "no number at x 2"),
        ("--sort-by dry,rows", "do not lie along one dimension"),
        ("--where dry", "leaves nothing to compare"),
        ("--where gap --slice x=2", "leaves nothing to compare"),
        ("--where nothing", "names no variable"),
        ("--only-lines energy", "no file is read as text"),
        ("--outliers 50%", "a share below 50%"),
        ("--outliers 1.5", "a whole number"),
        ("--outliers 1 --exact", "cannot stand beside"),
    ],
)
@pytest.mark.parametrize("in_directories", [False, True])
def test_an_option_that_cannot_apply_is_an_error(repdiff, nc, options, cause, in_directories):
    gap = np.array([1, 2, np.nan, 4, 5, 6])
    variables = {"dry": ("x", np.zeros(6)), "gap": ("x", gap), "rows": ("y", np.arange(4))}
    files = [nc(f"{side}/b", t=("y x", field(4, 6)), **variables) for side in "ab"]
    paths = [file.parent for file in files] if in_directories else files
    assert cause in refusal(repdiff, *options.split(), *paths)


@pytest.mark.parametrize("order", ["x y z", "y one z x", "z x y"])
def test_axes_pair_by_name(repdiff, nc, order):
    a = field(5, 5, 7)
    b = with_bug(noisy(a), 1, 3, 6)
    axes = [("z", "y", "x", "one").index(name) for name in order.split()]
    turned = (b[..., None] if len(axes) == 4 else b).transpose(axes)
    files = nc("a", t=("z y x", a)), nc("b", t=(order, turned))
    assert "--transpose" in offered(repdiff, *files)
    found = repdiff.variables("--transpose", *files)["t"]
    assert numbers(found) == numbers(repdiff.variables(files[0], nc("c", t=("z y x", b)))["t"])
    assert found["worst"]["index"] == [1, 3, 6]


def test_transposing_does_not_exchange_dimensions(repdiff, nc, tmp_path):
    t, other = field(4, 4), ("z", np.arange(4))
    a = nc("a", t=("y x", t), z=other)
    b = nc("b", t=("x z", t.T), z=other, y=("y", np.arange(4)))
    assert "dimensions" in repdiff.variables("--transpose", a, b)["t"]["reason"]
    np.save(tmp_path / "a.npy", field(2, 3, 4))
    np.save(tmp_path / "b.npy", field(2, 3, 4).T.copy())
    assert repdiff("--transpose", tmp_path / "a.npy", tmp_path / "b.npy").returncode == 0


@pytest.mark.parametrize("keys", ["id", "x,y"])
def test_points_pair_by_their_keys(repdiff, nc, keys):
    n = 300
    first, second = (np.random.default_rng(seed).permutation(n) for seed in (1, 2))
    # Beyond 2^53, where doubles cannot tell them apart.
    ids, x, y = 2**60 + np.arange(n), np.arange(n) // 20 - 7.0, np.arange(n) % 20 - 9.5

    def points(name, order, t):
        columns = {"id": ids, "x": x, "y": y}
        own = {key: ("cell", values[order]) for key, values in columns.items()}
        return nc(name, t=("time cell", t[:, order]), level=("level", np.arange(n)), **own)

    a = field(2, n)
    b = with_bug(noisy(a), 1, first[17])
    files = points("a", first, a), points("b", second, b)
    found = repdiff.variables("--sort-by", keys, "--truth", points("truth", second, a), *files)
    expected = repdiff.variables(files[0], points("c", first, b))
    assert numbers(found["t"]) == numbers(expected["t"])
    assert found["t"]["worst"]["index"] == [1, 17]
    assert found["t"]["truth"]["a"]["differing"] == 0
    assert {found[name]["verdict"] for name in ("id", "x", "y", "level")} == {"identical"}
    assert offered(repdiff, *files) == ["--sort-by", "id"]


def test_no_limit_loosens_a_key_or_a_mask(repdiff, nc):
    t = ("cell", field(3))
    files = (
        nc("a", t=t, k=("cell", np.array([1, 2, 3]))),
        nc("b", t=t, k=("cell", np.array([1, 2, 4]))),
    )
    assert repdiff("--atol", 2, *files).returncode == 0
    for option in ("--sort-by", "--where"):
        assert repdiff("--atol", 2, "--outliers", 1, option, "k", *files).returncode == 1


def test_rows_and_lines_pair_by_their_keys(repdiff, saved):
    a, b, c = saved(
        "name,mass\nion,1.50\nelectron,-2.25\nquark,3.0\n",
        "name,mass\nquark,3.0\nion,1.50\nelectron,-2.25\n",
        "name,mass\nquark,3.5\nion,1.50\nelectron,-2.25\n",
        suffix="csv",
    )
    assert offered(repdiff, a, b) == ["--sort-by", "name"]
    assert repdiff("--sort-by", "name", "--exact", a, b).returncode == 0
    assert (
        repdiff.variables("--sort-by", "name", a, c)["mass"]["location"]
        == "line 4 of A, line 2 of B"
    )
    lines = [f"rank {rank} has mass {rank + 0.25}\n" for rank in range(3)]
    steps = "step 1 took 4\nstep 2 took 5\nstep 3 took 6\n"
    logs = saved("".join(lines) + steps, "".join(lines[::-1]) + steps, suffix="log")
    assert repdiff(*offered(repdiff, *logs), *logs).returncode == 0


def test_a_key_without_dimensions_orders_its_own_group(repdiff, tmp_path):
    for name, order in (("a", [0, 1, 2, 3]), ("b", [2, 0, 3, 1])):
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file["gas/id"], file["gas/xyz"] = order, field(4, 3)[order]
            file["stars/mass"] = field(4)
    assert repdiff("--sort-by", "gas/id", tmp_path / "a.h5", tmp_path / "b.h5").returncode == 0


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2"])
def test_only_values_inside_the_mask_count(repdiff, nc, dtype):
    wet = np.ma.masked_equal(np.random.default_rng(3).integers(0, 4, (1, 6, 8)), 3)
    inside = np.broadcast_to(wet.filled(0)[0] != 0, (3, 6, 8))
    a = (1000 * field(3, 6, 8)).astype(dtype)
    b = (1000 * noisy(field(3, 6, 8))).astype(dtype)
    land = np.where(inside, b, 0 if dtype == "i2" else np.nan).astype(dtype)
    mask = ("one x y", wet.transpose(0, 2, 1))
    files = [nc(name, t=("z y x", t), wet=mask) for name, t in (("a", a), ("b", land))]
    picked = [nc(name, t=("i", t[inside])) for name, t in (("c", a), ("d", b))]
    found = repdiff.variables("--where", "wet", *files)["t"]
    assert numbers(found) == numbers(repdiff.variables(*picked)["t"])
    assert inside[tuple(found["worst"]["index"])]


def test_a_mask_hides_no_nan_inside_it_and_no_variable_beside_it(repdiff, nc):
    wet = ("y x", np.array([[1, 0], [0, 0]]))
    t, row = field(2, 2), field(2)
    a = nc("a", t=("y x", t), wet=wet, row=("x", row))
    b = nc("b", t=("y x", t * [[np.nan, 1], [1, 1]]), wet=wet, row=("x", with_bug(row, 1)))
    found = repdiff.variables("--where", "wet", "--slice", "y=0", a, b)
    assert (found["t"]["mismatched"], found["row"]["failing"]) == (1, 1)


@pytest.mark.parametrize("limit", [[], ["--rtol", "1e-6"]])
def test_only_so_many_outliers_pass(repdiff, nc, limit):
    a = field(1000)
    b = a * (1 + 1e-15 * np.sin(np.arange(1000)))
    b[:7] = -1e30
    files = nc("a", t=("i", a)), nc("b", t=("i", b))
    for allowed, status in (("7", 0), ("6", 1), ("0.7%", 0), ("0.69%", 1)):
        assert repdiff(*limit, "--outliers", allowed, *files).returncode == status
    assert "allowed: 7 outliers" in repdiff(*limit, "--outliers", 9, *files).stdout
    assert repdiff.variables(*limit, "--outliers", 9, *files)["t"]["max_diff"] == 1e30
    assert repdiff(*limit, "--outliers", 9, "--norm-tol", 0.1, *files).returncode == 1
    b[0] = np.nan
    assert repdiff(*limit, "--outliers", 9, files[0], nc("c", t=("i", b))).returncode == 1


def test_an_outlier_does_not_hide_a_bias_or_move_a_coordinate(repdiff, nc):
    t, x = field(1000), np.arange(1000.0)
    a = nc("a", t=("x", t), x=("x", x))
    b = nc("b", t=("x", with_bug(t * (1 + 5e-10), 3)), x=("x", with_bug(x, 999)))
    assert {v["verdict"] for v in repdiff.variables("--outliers", 5, a, b).values()} == {
        "different"
    }


def test_a_policy_holds_the_options_and_a_rule_its_own_outliers(repdiff, nc, tmp_path):
    t = field(6, 5)
    both = {"id": ("i", np.arange(6)), "wet": ("i", np.arange(6))}
    a = nc("a", t=("i k", t), u=("i k", t), **both)
    b = with_bug(with_bug(with_bug(t, 0, 2), 3, 0), 4, 4)[::-1].T
    reverse = {name: ("i", values[::-1]) for name, (_, values) in both.items()}
    files = a, nc("b", t=("k i", b), u=("k i", b), **reverse)
    options = ["--slice", "k=1:", "--transpose", "--sort-by", "id", "--where", "wet"]
    policy = tmp_path / "policy.toml"
    repdiff(*options, "--write-policy", policy, *files)
    keys = policy.read_text().split("[[rule]]")[0]
    policy.write_text(keys + 'outliers = "5%"\n[[rule]]\nvariables = "u"\natol = 1\n')
    found = repdiff.variables("--policy", policy, *files)
    assert [(found[v]["verdict"], found[v]["failing"]) for v in "tu"] == [
        ("close", 1),
        ("different", 1),
    ]


def test_only_the_lines_that_match_are_compared(repdiff, saved, tmp_path):
    a, b, c = saved("it 1\n! E = 2.5\n", "it 1\nit 2\n! E = 2.5\n", "it 1\n", suffix="out")
    assert repdiff.json("--only-lines", "^!", a, b)["files"][0]["lines_left_out"] == 2
    assert repdiff("--only-lines", "^!", a, b).returncode == 0
    assert repdiff("--only-lines", "^!", "--only-lines", "^it", a, b).returncode == 1
    assert "c.out: --only-lines leaves none" in refusal(repdiff, "--only-lines", "^!", a, c)
    for run, log in (("x", a), ("y", b), ("z", c)):
        (tmp_path / run).mkdir()
        (tmp_path / run / "pw.out").write_text(log.read_text())
        (tmp_path / run / "table.csv").write_text(f"{run}\n1\n")
    report = repdiff.json("--only-lines", "^!", tmp_path / "x", tmp_path / "y")
    assert [file["verdict"] for file in report["files"]] == ["identical", "different"]
    assert repdiff("--only-lines", "^!", tmp_path / "x", tmp_path / "z").returncode == 1


@pytest.mark.parametrize("has_time", [True, False])
def test_by_time_follows_a_series_of_files(repdiff, nc, tmp_path, has_time):
    t = field(1, 50)
    for step, error in ((0, 0), (6, 1e-15), (12, 1e-3), (120, 1e-2)):
        for run, values in (("a", t), ("b", t * (1 + error))):
            nc(f"{run}/f{step}", t=("time x", values) if has_time else ("x", values[0]))
    arguments = "--by", "time", tmp_path / "a", tmp_path / "b"
    (series,) = repdiff.json(*arguments)["series"]
    assert [each["label"] for each in series["slices"]] == ["f0.nc", "f6.nc", "f12.nc", "f120.nc"]
    assert (series["first_differing_slice"], series["first_failing_slice"]) == (1, 2)
    assert series["slices"][3]["rel_diff"] == pytest.approx(1e-2 / 2.01)
    assert "f0.nc to f120.nc: t: 4 slices" in repdiff(*arguments).stdout


def test_a_halo_is_recognised_and_a_bug_is_not_taken_for_one(repdiff, nc):
    t = field(3, 20, 24)
    halo = ((0, 0), (2, 2), (2, 2))
    a, padded = nc("a", t=("z y x", t)), nc("b", t=("z y x", np.pad(t, halo)))
    assert offered(repdiff, a, padded) == ["--slice", "B:y=2:-2", "--slice", "B:x=2:-2"]
    stale = nc("c", t=("z y x", np.pad(t, halo, constant_values=7)))
    assert offered(repdiff, padded, stale) == ["--slice", "y=2:-2", "--slice", "x=2:-2"]
    others = [with_bug(t, 0, 0, 0), noisy(t), field(3, 24, 28, seed=5), t + [1, -1] * 12]
    for values in others:
        assert repdiff.json(a, nc("d", t=("z y x", values)))["files"][0]["notes"] == []


def test_the_difference_file_has_the_coordinates_of_the_slice(repdiff, nc, tmp_path):
    t, x = field(4, 6), ("x", 10.0 * np.arange(6))
    files = nc("a", t=("y x", t), x=x), nc("b", t=("y x", noisy(t)), x=x)
    repdiff("--only", "t", "--slice", "x=2:5", "--diff", tmp_path / "d.nc", *files)
    with netCDF4.Dataset(tmp_path / "d.nc") as written:
        assert written["x"][:].tolist() == [20, 30, 40]
        assert np.array_equal(written["t"][:], (t - noisy(t))[:, 2:5])


@pytest.fixture
def h5(tmp_path):
    def write(name, arrays):
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file.update(arrays)
        return tmp_path / f"{name}.h5"

    return write


def test_keys_are_compared_even_if_they_are_not_selected(repdiff, saved):
    a, b, c = saved(
        "id,v\n1,5\n2,6\n3,7\n", "id,v\n1,5\n2,6\n30,7\n", "id,v\n3,7\n1,5\n", suffix="csv"
    )
    for selection in ("--only=v", "--exclude=id"):
        assert repdiff.variables("--sort-by", "id", selection, a, b)["id"]["verdict"] == "different"
    assert "only A has the point with id 2" in repdiff("--sort-by", "id", a, c).stdout


def test_each_slice_of_a_broadcast_is_sorted_and_transposed(repdiff, nc):
    t, ids = field(5, 4), np.arange(5)
    a = nc("a", t=("i k", t), id=("i", ids))
    for values, status in ((t[::-1], 0), (t, 1)):
        b = nc("b", t=("m k i", np.stack([values.T] * 3)), id=("i", ids[::-1]))
        assert repdiff("--broadcast", "--transpose", "--sort-by", "id", a, b).returncode == status


def test_groups_have_their_own_keys_and_masks(repdiff, h5, tmp_path):
    for name, orders in (("a", ([0, 1, 2], [0, 1, 2])), ("b", ([2, 0, 1], [1, 0, 2]))):
        with netCDF4.Dataset(tmp_path / f"{name}.nc", "w") as file:
            for group, order in zip(map(file.createGroup, "gh"), orders, strict=True):
                group.createDimension("n", 3)
                group.createVariable("id", "i4", "n")[:] = order
                group.createVariable("t", "f8", "n")[:] = field(3)[order]
    keys = ["--sort-by", "g/id", "--sort-by", "h/id"]
    assert repdiff(*keys, tmp_path / "a.nc", tmp_path / "b.nc").returncode == 0
    m = field(3)
    sides = (("a", m), ("b", with_bug(m, 1)))
    files = [
        h5(name, {"gas/alive": [1, 0, 1], "gas/m": own, "stars/m": own}) for name, own in sides
    ]
    found = repdiff.variables("--where", "gas/alive", *files)
    assert (found["gas/m"]["verdict"], found["stars/m"]["verdict"]) == ("identical", "different")


def test_a_mask_hides_no_moved_coordinate(repdiff, nc):
    x, rest = np.arange(4.0), {"m": ("x", np.array([1, 1, 0, 0])), "t": ("x", field(4))}
    files = nc("a", x=("x", x), **rest), nc("b", x=("x", with_bug(x, 3)), **rest)
    assert repdiff.variables("--where", "m", *files)["x"]["verdict"] == "different"


def test_outliers_are_a_minority_of_any_size(repdiff, nc):
    a = np.zeros(100)
    a[1] = 1e-12
    b = a + np.r_[1e-3, 1e-13, np.zeros(98)]
    files = [
        nc(name, t=("i", t), few=("j", t[:4]), one=("k", t[:1])) for name, t in (("a", a), ("b", b))
    ]
    found = repdiff.variables("--outliers", 10, *files)
    assert [found[name]["verdict"] for name in ("t", "few", "one")] == [
        "close",
        "different",
        "different",
    ]
    assert found["t"]["failing"] == 2


def test_no_numbered_axis_is_offered_that_would_cut_another_array(repdiff, h5):
    a, b = (np.pad(field(20, 30), 1, constant_values=edge) for edge in (0, 7))
    assert offered(repdiff, h5("a", {"f": a}), h5("b", {"f": b})) == [
        "--slice",
        "0=1:-1",
        "--slice",
        "1=1:-1",
    ]
    files = h5("a", {"f": a, "energy": field(9)}), h5("b", {"f": b, "energy": field(9)})
    assert "on its own" in offered(repdiff, *files)


def test_a_series_has_decimal_times_in_order_and_shows_lost_steps(repdiff, nc, tmp_path):
    for time in ("0.0", "0.25", "0.5", "0.75", "1.0"):
        nc(f"a/u_{time}", t=("x", field(4)))
        if time != "0.25":
            nc(f"b/u_{time}", t=("x", field(5 if time == "0.75" else 4)))
    (series,) = repdiff.json("--by", "time", tmp_path / "a", tmp_path / "b")["series"]
    assert [each["mismatched"] for each in series["slices"]] == [0, 4, 0, 4, 0]
    assert series["slices"][series["first_failing_slice"]]["label"] == "u_0.25.nc"


def test_calibrated_slices_count_as_those_of_the_file(repdiff, nc, tmp_path):
    t = field(4, 200)
    runs = [
        nc(f"m{i}", t=("time x", t + i / max(i, 1) * 1e-6 * (field(4, 200, seed=i) - 1.5)))
        for i in range(12)
    ]
    policy = tmp_path / "policy.toml"
    assert repdiff("calibrate", "--slice", "time=2:", *runs, "-o", policy).returncode == 0
    assert "at = 3" in policy.read_text()
    found = repdiff.variables(
        "--policy", policy, runs[0], nc("bug", t=("time x", with_bug(t, 3, 0)))
    )
    assert found["t"]["reason"].startswith("at time 3,")
