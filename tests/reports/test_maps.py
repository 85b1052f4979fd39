"""The maps in the HTML report's data, against NumPy."""

import json
import re

import h5py
import numpy as np
import pytest


def maps(repdiff, *arguments, **options):
    page = repdiff(*arguments, "--format", "html", **options).stdout
    rows = json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])["rows"]
    return {(row.get("file"), row["name"]): row["map"] for row in rows if "map" in row}


def cells_of(a, b, size):
    gaps = np.where(np.isnan(a) != np.isnan(b), np.inf, abs(a.astype("f8") - b))
    gaps = np.nan_to_num(gaps, nan=-1, posinf=np.inf)
    for axis in (0, 1):
        gaps = np.maximum.reduceat(gaps, range(0, gaps.shape[axis], size), axis)
    greatest = gaps[np.isfinite(gaps)].max()
    special = {-1: " ", 0: ".", np.inf: "!"}
    codes = {
        gap: special.get(gap) or chr(63 + round(-3 * np.log2(gap / greatest)))
        for gap in np.unique(gaps)
    }
    return "".join(map(codes.get, gaps.flat))


@pytest.mark.parametrize(("dtype", "chunks"), [("f4", None), (">f8", (2, 701, 333)), ("f2", None)])
def test_a_cell_has_the_greatest_difference_of_its_points(repdiff, tmp_path, dtype, chunks):
    random = np.random.default_rng(0)
    a = random.integers(0, 100, (2, 730, 1001)).astype(dtype)
    b = (a + random.integers(1, 60, a.shape) * (random.random(a.shape) < 0.1)).astype(dtype)
    b[0] = a[0]
    a[1, 300:320] = b[1, 300:320] = b[1, 729, 1000] = np.nan
    for name, values in {"a.h5": a, "b.h5": b}.items():
        with h5py.File(tmp_path / name, "w") as file:
            file.create_dataset("t", data=values, chunks=chunks)
    (found,) = maps(repdiff, "a.h5", "b.h5", cwd=tmp_path).values()
    assert [found[key] for key in ("plane", "cellSize", "rows", "columns")] == [[1], 3, 244, 334]
    assert found["cells"] == cells_of(a[1], b[1], 3)


def test_the_three_worst_files_of_each_run_get_their_own_maps(repdiff, tmp_path):
    a = np.linspace(1, 2, 20).reshape(4, 5)
    runs = {"a": a, "b": a + np.eye(4, 5), "c": a + np.tri(4, 5)}
    for run, values in runs.items():
        (tmp_path / run).mkdir()
        for step in range(5):
            np.save(tmp_path / run / str(step), a + (values - a) * 2**step)
    (tmp_path / "b" / "4.npy").write_text("damaged")
    found = maps(repdiff, *runs, cwd=tmp_path)
    assert {file: each["cells"] for (file, _), each in found.items()} == {
        file: cells_of(a, runs[file[0]], 1)
        for file in ["b/2.npy", "b/3.npy", "c/2.npy", "c/3.npy", "c/4.npy"]
    }


@pytest.mark.parametrize("options", [[], ["--by", "0"]])
def test_the_map_shows_the_first_step_that_fails(repdiff, tmp_path, options):
    a = np.random.default_rng(0).uniform(1, 2, (6, 3, 20, 30))
    b = np.nextafter(a, 3)
    b[2, 1, 5, 5] += 1e-3
    b[3:] += 0.1
    np.save(tmp_path / "a", a)
    np.save(tmp_path / "b", b)
    (found,) = maps(repdiff, "a.npy", "b.npy", *options, cwd=tmp_path).values()
    assert found["plane"] == [2, 1]
    assert found["cells"][5 * 30 + 5] == "?"
