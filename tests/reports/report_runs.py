"""Runs of every kind, each written in every format at once."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

HOSTILE = [
    "<script>window.hacked=1<img src=x onerror=window.hacked=1>",
    "<!--<script> ]]> &amp; {{data}} \"'",
    "=1+1",
    " -2+3;=4",
    "@octocat #1 www.example.com [a](b) `c` | \\| **d** :smile:",
    "::error::\x1b[2J\r\n\u202e\ufffe\x01 ##[group] ###vso[x]",
]
EXTENSIONS = ["txt", "json", "csv", "md", "xml", "html"]


@dataclass
class Run:
    folder: Path
    status: int
    arguments: tuple

    def path(self, extension):
        return self.folder / f"report.{extension}"

    def text(self, extension):
        return self.path(extension).read_bytes().decode("utf-8")

    def json(self):
        return json.loads(self.text("json"))


def compare(repdiff, folder, *arguments):
    reports = [f"--report=report.{extension}" for extension in EXTENSIONS]
    return Run(folder, repdiff(*arguments, *reports, "-q", cwd=folder).returncode, arguments)


def write_pair(folder, pairs, name="x.h5"):
    for side, directory in enumerate(["a", "b"]):
        (folder / directory).mkdir(exist_ok=True)
        with h5py.File(folder / directory / name, "w") as file:
            file.update({key: pair[side] for key, pair in pairs.items()})
    return f"a/{name}", f"b/{name}"


def write_raw(folder, name, a, b):
    for directory, values in [("a", a), ("b", b)]:
        (folder / directory).mkdir(exist_ok=True)
        if values is not None:
            np.asarray(values, "f8").tofile(folder / directory / name)


def noisy(values, ulps=1):
    return (values.view("i8") + ulps).view("f8")


FIELD = np.linspace(1.1, 2, 24).reshape(4, 6)


def passing(folder):
    return write_pair(folder, {"t": (FIELD, noisy(FIELD)), "same": (FIELD, FIELD)})


def mixed(folder):
    """Two directories with a file of every standing, and a policy."""
    edge = FIELD.copy()
    edge[:, 5] += 0.5
    edge[0, 0] = np.nan
    pairs = {"q": (FIELD, edge), "t": (FIELD, noisy(FIELD)), "n": ([2**63 - 1], [2**63 - 2])}
    write_pair(folder, pairs | {"s": (["a"], ["b"]), "huge": ([1.7e308], [-1.7e308])}, "bug.h5")
    write_pair(folder, {"t": (FIELD, noisy(FIELD, 3))}, "close.h5")
    write_pair(folder, {"t": (FIELD, FIELD)}, "damaged.h5")
    os.truncate(folder / "b" / "damaged.h5", 100)
    write_raw(folder, "same.f64", FIELD, FIELD)
    write_raw(folder, "run.log", [1], [2])
    write_raw(folder, "gone.f64", FIELD, None)
    write_raw(folder, "new.f64", None, FIELD)
    rules = '[[rule]]\nvariables = "t"\natol = 1e-3\n[[rule]]\nvariables = "idle"\natol = 1\n'
    (folder / "policy.toml").write_text("version = 1\n" + rules)
    return "a", "b", "--policy", "policy.toml"


def warned(folder):
    (folder / "policy.toml").write_text('version = 1\n[[rule]]\nvariables = "idle"\natol = 1\n')
    return *passing(folder), "--policy", "policy.toml"


def hostile(folder):
    pairs = {name: (FIELD, FIELD + 1) for name in HOSTILE}
    texts = {"text": (["</script><b>"], ["x"]), "bytes": (np.bytes_(b"\xff\xe2"), np.bytes_(b"a"))}
    write_pair(folder, pairs | texts)
    for name in [*HOSTILE, os.fsdecode(b"\xff\xed\xa0\x80\xf0\x9f")]:
        write_raw(folder, name + ".f64", [1.5], [2.5])
    return "a", "b", "--by", "0"


def growing(folder):
    """Equal up to slice 100, rounding noise up to a spike at 12,345, and wrong from 15,000 on."""
    a = np.linspace(1.1, 2, 20_000)
    b = np.concatenate([a[:100], noisy(a[100:15_000]), a[15_000:] + 1e-3])
    b[12_345] *= 3
    return *write_pair(folder, {"x": (a, b)}), "--by", "0"


def crowded(folder):
    """1,200 files with long names, of which every third fails."""
    for i in range(1200):
        b = [FIELD, noisy(FIELD, i), FIELD + i][i % 3]
        write_raw(folder, f"{'<' * 40}{i}.f64", FIELD, b)
    return "a", "b"


def empty(folder):
    write_raw(folder, "none", None, None)
    return "a", "b"


def unreadable(folder):
    return "absent.nc", "absent.nc"


def units(folder):
    """A failure in which no value differs."""
    files = write_pair(folder, {"t": (FIELD, FIELD.astype(">f8"))})
    for name, unit in zip(files, ["K", "degC"], strict=True):
        with h5py.File(folder / name, "a") as file:
            file["t"].attrs["units"] = unit
    return files


def grib(folder):
    samples = Path(__file__).resolve().parents[2] / "testdata"
    return samples / "old.grib", samples / "bug.grib", "--by", "level"


STATUSES = {
    passing: 0,
    warned: 0,
    hostile: 1,
    growing: 1,
    crowded: 1,
    units: 1,
    grib: 1,
    mixed: 2,
    empty: 2,
    unreadable: 2,
}
