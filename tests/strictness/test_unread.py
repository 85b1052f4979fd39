"""Nothing goes unread, and what was left out is counted."""

import io

import h5py
import numpy as np
import pytest

X = np.linspace(0.1, 0.9, 12)


def hdf5_bytes(values=X, **options):
    with h5py.File(memory := io.BytesIO(), "w", **options) as file:
        file["x"] = values
    return memory.getvalue()


def last_line(run):
    return run.stdout.splitlines()[-1]


@pytest.mark.parametrize("kind", ["classic", "nc4"])
def test_bytes_after_netcdf(repdiff, cdl, saved, kind):
    one, two = (
        path.read_bytes()
        for path in cdl(*(f"variables: int n; data: n = {n};" for n in (1, 2)), kind=kind)
    )
    for a, b, status in [
        (one + one, one + two, 1),
        (one, one + b"x", 1),
        (one + two, one + two, 0),
        (one, one + bytes(99), 0),
    ]:
        assert repdiff("--atol", 255, *saved(a, b, suffix="nc")).returncode == status


@pytest.mark.parametrize("start, status", [(b"run ", 1), (b"MATLAB 7.3 MAT-file, made on ", 0)])
def test_bytes_before_hdf5(repdiff, saved, start, status):
    content = hdf5_bytes(userblock_size=512)[512:]
    files = saved(*((start + day).ljust(512, b"\0") + content for day in (b"1", b"2")), suffix="h5")
    assert repdiff(*files).returncode == status


@pytest.mark.parametrize("kind", ["classic", "nc4"])
def test_a_dimension_that_no_variable_has(repdiff, cdl, kind):
    text = "dimensions: {} = {}; variables: int n; data: n = 1;"
    for other, status in (("cells", 9), 1), (("other", 9), 0):
        files = cdl(text.format("cells", 8), text.format(*other), kind=kind)
        assert repdiff(*files).returncode == status


def test_an_empty_group(repdiff, saved):
    a, b = saved(hdf5_bytes(), hdf5_bytes(), suffix="h5")
    with h5py.File(b, "r+") as file:
        file.create_group("results")
    assert repdiff(a, b).returncode == 1


@pytest.mark.parametrize(
    "name, suffix, write",
    [
        ("FITS", "fits", lambda x: b"SIMPLE  =    T".ljust(2880) + x.tobytes()),
        ("GGUF", "bin", lambda x: b"GGUF\3\0\0\0" + x.tobytes()),
        ("ONNX", "onnx", lambda x: x.tobytes()),
        ("VTK", "vtk", lambda x: f"# vtk DataFile Version 3.0\ndensity 1\n{x[0]!r}\n"),
        ("VTK", "vtu", lambda x: f"<VTKFile>{x[0]!r}</VTKFile>"),
    ],
)
def test_a_format_that_cannot_be_read_is_named(repdiff, saved, name, suffix, write):
    a, b = saved(write(X), write(np.nextafter(X, 1)), suffix=suffix)
    assert repdiff(a, a).returncode == 0
    for options in [], ["--dtype", "f64"]:
        run = repdiff("-q", a, b, *options)
        assert (run.returncode, name in run.stderr, "--dtype" in run.stderr) == (2, True, False)


@pytest.mark.parametrize("kind", ["link", "virtual", "external"])
def test_two_files_that_take_their_data_from_one(repdiff, tmp_path, kind):
    (source := tmp_path / "source.h5").write_bytes(hdf5_bytes())
    for name in "ab":
        with h5py.File(tmp_path / name, "w") as file:
            file["y"] = X
            if kind == "link":
                file["x"] = h5py.ExternalLink(str(source), "x")
            elif kind == "virtual":
                (layout := h5py.VirtualLayout(X.shape, "f8"))[:] = h5py.VirtualSource(
                    source, "x", X.shape
                )
                file.create_virtual_dataset("x", layout)
            else:
                file.create_dataset("x", (4,), "u1", external=[(str(source), 0, 4)])
    a, b = tmp_path / "a", tmp_path / "b"
    assert "both files take it from" in repdiff.variables(a, b)["x"]["reason"]
    assert repdiff(a, b).returncode == 2
    assert repdiff(a, b, "--exclude", "x").returncode == repdiff(a, a).returncode == 0


@pytest.mark.parametrize(
    "target, status",
    [
        ("out.f64", 2),
        ("3f" * 20, 0),
        (f"SHA1E-s80--{'3f' * 20}.f64", 0),
        (f"run-{'3f' * 20}.f64", 2),
        (f"{'3f' * 20}.f64", 2),
    ],
)
def test_two_directories_that_link_to_one_file(repdiff, tmp_path, target, status):
    X.tofile(tmp_path / target)
    for side in "ab":
        (tmp_path / side).mkdir()
        (tmp_path / side / "x.f64").symlink_to(tmp_path / target)
    assert repdiff(tmp_path / "a", tmp_path / "b").returncode == status


@pytest.mark.parametrize(
    "left, status",
    [({".gitkeep": ""}, 2), ({"namelist": "dt = 1.5\n"}, 2), ({"y.f32": "\1\0\0\0"}, 0)],
)
def test_allow_missing_needs_results(repdiff, tmp_path, left, status):
    for side in "ab":
        (tmp_path / side).mkdir()
        for name, text in left.items():
            (tmp_path / side / name).write_text(text)
    np.save(tmp_path / "a/x.npy", X)
    assert repdiff("--allow-missing", tmp_path / "a", tmp_path / "b").returncode == status


@pytest.mark.parametrize(
    "only, text",
    [
        ("energy", "energy = 1.5\n! energy = {}\n"),
        ("loss", "loss 1.5\ntest 1 loss {}\n"),
        ("density", "density 1 2 double\n1.5\n{}\ndone\nand\nover\n"),
        ("Temp", "a\nb\nc\nd\nStep Temp\n1 1.5\nWARNING: it is hot\n2 {}\ne\nf\ng\n"),
        ("y", "x,y,z\n1,2,3\n4,5,6\n7,{}\n"),
    ],
)
def test_only_takes_every_series_of_a_name(repdiff, saved, only, text):
    assert repdiff(*saved(text.format(2.5), text.format(3.5)), "--only", only).returncode == 1


def test_the_last_line_counts_what_was_left_out(repdiff, tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        np.savez(tmp_path / side / "x.npz", t=[1.5, np.nan, np.nan], u=X, v=X)
        (tmp_path / side / "run.log").write_text("took 1\ntook 2\nsum 1.5\n")
        (tmp_path / side / "core").write_text(side)
    np.save(tmp_path / "a/y.npy", X)
    options = "--exclude", "[uv]", "--exclude-files", "core", "--ignore-lines", "took"
    assert (
        "; left out: 2 files, 2 variables, 2 lines; NaN or masked on both sides: 2 values;"
        in last_line(repdiff(tmp_path / "a", tmp_path / "b", "--allow-missing", *options))
    )
    X.tofile(raw := tmp_path / "x.f64")
    assert repdiff.json(raw, raw, "--offset", 16)["files"][0]["bytes_left_out"] == 16


@pytest.mark.parametrize("suffix", ["json", "html", "xml", "md", "csv", "txt"])
@pytest.mark.parametrize("mistake", [["--policy", "absent.toml"], ["--atol", "much"], ["--what"]])
def test_a_run_that_fails_early_leaves_no_older_report(repdiff, saved, tmp_path, suffix, mistake):
    report = tmp_path / f"r.{suffix}"
    arguments = *saved("1", "1", suffix="log"), "--report", report
    assert (repdiff(*arguments).returncode, report.exists()) == (0, True)
    assert (repdiff(*arguments, *mistake).returncode, report.exists()) == (2, False)
    report.write_text("notes of my own")
    assert (repdiff(*arguments, *mistake).returncode, report.exists()) == (2, True)


def test_an_older_report_that_is_an_input_stays(repdiff, saved, tmp_path):
    report = tmp_path / "r.json"
    repdiff(*saved("1", "1"), "--report", report)
    for inputs in (report, report), (tmp_path, tmp_path):
        assert (repdiff(*inputs, "--report", report).returncode, report.exists()) == (2, True)


def test_an_older_report_stays_if_no_comparison_was_asked_for(repdiff, saved, tmp_path):
    report = tmp_path / "r.json"
    a, b = saved("1", "1")
    repdiff(a, b, "--report", report)
    for words in [b], [a, b, "--help"], ["stats", a, b]:
        repdiff(*words, "--report", report)
        assert report.exists()
    assert repdiff(a, b, "--exclude", report, "--report", report, "--what").returncode == 2
    assert not report.exists()


def test_a_report_is_written_through_a_link_each_time(repdiff, saved, tmp_path):
    link = tmp_path / "link.json"
    link.symlink_to("r.json")
    for _ in range(2):
        assert repdiff(*saved("1", "1"), "--report", link).returncode == 0
        assert (link.is_symlink(), (tmp_path / "r.json").exists()) == (True, True)


def test_settings_do_not_stand_in_for_missing_tables(repdiff, tmp_path):
    for side in "ab":
        (tmp_path / side).mkdir()
        (tmp_path / side / "in.nml").write_text("n = 1")
    (tmp_path / "a/results.csv").write_text("x\n1\n")
    assert repdiff("--allow-missing", tmp_path / "a", tmp_path / "b").returncode == 2
