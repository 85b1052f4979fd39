"""Several runs against one reference, --broadcast and --rename."""

import os
import resource
import subprocess

import h5py
import numpy as np
import pytest


def save(path, chunks=None, **variables):
    path.parent.mkdir(exist_ok=True)
    with h5py.File(path, "w") as file:
        for name, values in variables.items():
            file.create_dataset(name, data=values, chunks=chunks, compression=chunks and "gzip")
    return path


def nudged(values, index):
    copy = values.copy()
    copy[index] = np.nextafter(copy[index], np.inf)
    return copy


FIELD = np.random.default_rng(0).uniform(1, 2, (6, 50, 40))


@pytest.mark.parametrize("options", [[], ["--by", "1"], ["--memory", "10K"]])
def test_each_run_gets_the_result_that_it_would_get_alone(repdiff, tmp_path, options):
    a = save(tmp_path / "a.h5", (1, 50, 40), t=FIELD, u=FIELD)
    others = [
        save(tmp_path / "b.h5", (6, 7, 7), t=nudged(FIELD, 2), u=FIELD),
        save(tmp_path / "c.h5", t=FIELD.astype("f4"), v=FIELD),
        save(tmp_path / "d.h5", (4, 9, 40), t=FIELD + 1, u=FIELD[1:]),
        save(tmp_path / "damaged.h5", (1, 50, 40), t=FIELD + 2, u=FIELD),
        tmp_path / "absent.h5",
    ]
    with h5py.File(others[3], "r+") as file:
        file["t"].id.write_direct_chunk((3, 0, 0), b"no deflate stream")

    report = repdiff.json(a, *others, *options)
    assert report["files"] == [repdiff.json(a, b, *options)["files"][0] for b in others]
    verdicts = [run["verdict"] for run in report["runs"]]
    assert verdicts == ["close", "different", "different", "error", "error"]
    assert repdiff(a, *others).returncode == 2
    assert repdiff(a, *others[:3]).returncode == 1
    assert repdiff(a, others[0], a).returncode == 0


def test_the_reference_is_read_once(repdiff, tmp_path):
    values = np.arange(2**20) + 0.5
    files = [tmp_path / f"{name}.f64" for name in "abcd"]
    for shift, path in enumerate(files):
        (values + shift).tofile(path)
    # A shell's counts include those of the children that it has waited for.
    script = '"$@" >/dev/null; grep rchar /proc/$$/io'
    # With so many threads, nothing is mapped.
    command = ["sh", "-c", script, "sh", repdiff.path, "--threads=9", *files]
    counted = subprocess.run(command, capture_output=True, text=True, check=False)
    if not counted.stdout:
        pytest.skip("this kernel does not count the bytes that a process reads")
    assert 4 <= int(counted.stdout.split()[1]) / values.nbytes < 4.5


def test_there_may_be_more_runs_than_the_soft_limit_on_open_files(repdiff, root):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 512))

    assert repdiff(*[root / "testdata/old.f32"] * 100, preexec_fn=lower_limit).returncode == 0


def test_runs_are_grouped_by_their_bits_and_not_by_their_numbers(repdiff, tmp_path):
    same = np.full((6, 50, 40), 1.5)
    first, second = nudged(same, (0, 0, 1)), nudged(same, (0, 0, 2))
    names = {"a": same, "b": first, "c": second, "d": first, "e": same, "f": second}
    for chunks, (name, values) in zip([None, (1, 5, 5)] * 3, names.items(), strict=True):
        save(tmp_path / f"{name}.h5", chunks, t=values)
        save(tmp_path / name / "one.h5", chunks, t=values)
        save(tmp_path / name / "two.h5", t=second if name == "d" else same)

    report = repdiff.json(*(f"{name}.h5" for name in names), cwd=tmp_path)
    assert report["groups"] == [["a.h5", "e.h5"], ["b.h5", "d.h5"], ["c.h5", "f.h5"]]
    assert repdiff.json(*names, cwd=tmp_path)["groups"] == [["a", "e"], ["b"], ["c", "f"], ["d"]]
    table = repdiff(*names, cwd=tmp_path).stdout
    assert "bit-identical: c, f" in table
    assert table.endswith("(4 close, 1 identical) against A, 4 distinct results; rule: auto\n")


def test_a_run_with_nothing_to_compare_does_not_pass_beside_one_that_does(repdiff, tmp_path):
    save(tmp_path / "a" / "x.h5", t=FIELD)
    save(tmp_path / "b" / "x.h5", t=FIELD)
    (tmp_path / "c").mkdir()
    result = repdiff("a", "b", "c", "--allow-missing", cwd=tmp_path)
    assert result.returncode == 2
    assert "nothing in a and c" in result.stderr


@pytest.mark.parametrize("chunks", [None, (700, 2, 100), (1, 6, 300)])
def test_broadcast_names_the_first_slice_that_differs(repdiff, tmp_path, chunks):
    one = np.random.default_rng(1).uniform(1, 2, (6, 300))
    many = nudged(nudged(np.tile(one, (700, 1, 1)), (416, 5, 250)), (417, 0, 0))
    many[650] += 1e-12
    a = save(tmp_path / "a.h5", t=one, x=one[0])
    b = save(tmp_path / "b.h5", chunks, t=many)
    with h5py.File(b, "r+") as file:
        file["x"] = one[0]
    tiled = save(tmp_path / "tiled.h5", t=np.tile(one, (700, 1, 1)), x=one[0])

    variables = repdiff.variables(a, b, "--broadcast")
    found = variables["t"].pop("broadcast")
    assert variables == repdiff.variables(tiled, b)
    assert (found["slices"], found["first_differing_slice"]) == (700, 416)
    first = found["first_difference"]
    assert first["index"] == [416, 5, 250]
    assert float.fromhex(first["a_hex"]) == one[5, 250]
    assert float.fromhex(first["b_hex"]) == many[416, 5, 250]
    assert "--broadcast" in repdiff(a, b).stdout


@pytest.mark.parametrize(("length", "options"), [(1, []), (6, []), (6, ["--shape", "2,3"])])
def test_broadcast_cuts_a_raw_array_into_slices(repdiff, tmp_path, length, options):
    a, b = tmp_path / "a.f32", tmp_path / "b.f32"
    np.zeros(length, "f4").tofile(a)
    many = np.zeros((50, length), "f4")
    many[16, -1] = -0.0
    many.tofile(b)
    assert "slice 16 is the first to differ" in repdiff(a, b, "--broadcast", *options).stdout
    assert repdiff(a, b, "--broadcast", "--exact", *options).returncode == 1
    os.truncate(b, 4 * (10 * length - 1))
    assert repdiff(a, b, "--broadcast", *options).returncode == (0 if length == 1 else 1)


def test_broadcast_does_not_pass_no_slices_at_all(repdiff, tmp_path):
    a = save(tmp_path / "a.h5", t=np.ones(3))
    b = save(tmp_path / "b.h5", t=np.ones((0, 3)))
    assert repdiff(a, b, "--broadcast").returncode == 1


def test_rename_pairs_variables_whichever_side_has_the_pattern(repdiff, tmp_path):
    torch = save(tmp_path / "a.h5", **{f"module.fc{i}.weight": FIELD + i for i in (2, 10)})
    flax = save(tmp_path / "b.h5", **{f"Dense_{i}/kernel": FIELD + i for i in (2, 10)})
    for path, name in [(torch, "module.fc2.weight"), (flax, "Dense_2/kernel")]:
        with h5py.File(path, "r+") as file:
            file[name].attrs["scale"] = 0.5
    renamings = ["--rename", "module.*=*", "--rename", "Dense_*/kernel=fc*.weight"]
    assert repdiff(torch, flax).returncode == 1
    for files in [(torch, flax), (flax, torch)]:
        assert repdiff(*files, *renamings).returncode == 0
        names = list(repdiff.variables(*files, *renamings))
        assert names == ["fc2.weight", "fc2.weight@scale", "fc10.weight"]

    policy = tmp_path / "policy.toml"
    repdiff(torch, flax, *renamings, "--write-policy", policy)
    assert repdiff(torch, flax, "--policy", policy).returncode == 0


@pytest.mark.parametrize(
    ("renaming", "phrase"),
    [("x", "FROM=TO"), ("x*=y", "as many *"), ("=y", "FROM=TO"), ("u=t", "both t and u into t")],
)
def test_a_renaming_that_loses_a_name_is_refused(repdiff, tmp_path, renaming, phrase):
    a = save(tmp_path / "a.h5", t=FIELD, u=FIELD)
    result = repdiff(a, a, "--rename", renaming)
    assert result.returncode == 2
    assert phrase in result.stderr


def test_a_directory_of_layers_is_one_table_in_natural_order(repdiff, tmp_path):
    for side, prefix in [("a", ""), ("b", "module.")]:
        (tmp_path / side).mkdir()
        for layer in range(1, 13):
            error = 10.0 ** (layer - 12) if side == "b" and layer >= 5 else 0
            (FIELD * (1 + error)).astype("f4").tofile(tmp_path / side / f"{prefix}fc{layer}.f32")
    arguments = ["a", "b", "--rename", "module.*=*"]

    table = repdiff(*arguments, cwd=tmp_path).stdout
    rows = [line.split()[1] for line in table.splitlines() if " f32 " in line]
    assert rows == [f"fc{layer}" for layer in range(5, 13)]
    lines = repdiff(*arguments, "--format", "rows", cwd=tmp_path).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["min-diff", "max-diff", "rel-diff"]
    assert [item.split()[0] for item in lines[2][10:].split(", ")] == [
        f"fc{layer}" for layer in range(1, 13)
    ]


def test_raw_arrays_work_beside_a_file_whose_variable_is_chosen(repdiff, tmp_path):
    same = np.full((6, 50, 40), 1.5)
    save(tmp_path / "a.h5", t=same, u=FIELD)
    for name, column in [("b", 1), ("c", 2), ("d", 1), ("truth", 1)]:
        nudged(same, (0, 0, column)).tofile(tmp_path / f"{name}.f64")
    report = repdiff.json("a.h5", "b.f64", "c.f64", "d.f64", "--only", "t", cwd=tmp_path)
    assert report["groups"] == [["a.h5"], ["b.f64", "d.f64"], ["c.f64"]]
    report = repdiff.json("b.f64", "a.h5", "--only", "t", "--truth", "truth.f64", cwd=tmp_path)
    assert report["files"][0]["variables"][0]["truth"]["closer"] == "a"


def test_runs_that_add_the_same_file_are_identical_to_one_another(repdiff, tmp_path):
    for name, extra in [
        ("a", None),
        ("b", FIELD),
        ("c", FIELD + 1),
        ("d", FIELD),
        ("e", FIELD + 1),
    ]:
        save(tmp_path / name / "one.h5", t=FIELD)
        if extra is not None:
            save(tmp_path / name / "extra.h5", t=extra)
    assert repdiff.json(*"abcde", cwd=tmp_path)["groups"] == [["a"], ["b", "d"], ["c", "e"]]


def test_the_summary_of_directories_keeps_what_options_ask_for(repdiff, tmp_path):
    for name in ("one.h5", "two.h5"):
        save(tmp_path / "a" / name, t=FIELD[0])
        save(tmp_path / "b" / name, t=nudged(np.stack([FIELD[0]] * 4), (2, 0, 0)))
    assert repdiff("a", "b", "--broadcast", cwd=tmp_path).stdout.count("slice 2 is the first") == 2
    table = repdiff("a", "b", "--broadcast", "--histogram", cwd=tmp_path).stdout
    assert table.count("ULPs  values") == 2


def test_layers_are_selected_by_their_new_names_and_get_a_drafted_rule_each(repdiff, tmp_path):
    for side, prefix, errors in [("a", "", (0, 0)), ("b", "module.", (1e-3, 1e-1))]:
        (tmp_path / side).mkdir()
        for layer, error in enumerate(errors):
            (FIELD + error).tofile(tmp_path / side / f"{prefix}fc{layer}.f64")
    arguments = ["a", "b", "--rename", "module.*=*"]
    for option, kept in [("--only-files", "fc0.f64"), ("--exclude-files", "fc1.f64")]:
        files = repdiff.json(*arguments, option, "fc0.f64", cwd=tmp_path)["files"]
        assert [(file["name"], file.get("only_in")) for file in files] == [(kept, None)]

    repdiff(*arguments, "--write-policy", "draft.toml", cwd=tmp_path)
    assert repdiff("a", "b", "--policy", "draft.toml", cwd=tmp_path).returncode == 0
    (FIELD + 1e-2).tofile(tmp_path / "b" / "module.fc0.f64")
    assert repdiff("a", "b", "--policy", "draft.toml", cwd=tmp_path).returncode == 1


def test_runs_with_the_same_numbers_are_still_told_apart(repdiff, tmp_path):
    places = [3, 5, 7, 5, 3, 9, 7, 7]
    files = [
        save(tmp_path / f"{i}.h5", (2, 9, 9) if i % 2 else None, t=nudged(FIELD, (0, 0, place)))
        for i, place in enumerate(places)
    ]
    a = save(tmp_path / "a.h5", t=FIELD)
    groups = [[a], *([files[i] for i in own] for own in [(0, 4), (1, 3), (2, 6, 7), (5,)])]
    assert repdiff.json(a, *files)["groups"] == [list(map(str, group)) for group in groups]
