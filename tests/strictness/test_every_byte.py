"""Change any byte, and --exact passes only if the format's own library reads the same."""

import io
import json
import random
import struct

import h5py
import netCDF4
import numpy as np
import pytest
from grib_messages import message, sections

X = np.linspace(0.1, 9, 12).reshape(3, 4)


@pytest.fixture
def passing(repdiff, tmp_path):
    """The changed copies that pass, each as the place of its change and its path."""

    def copies(content, suffix, *options, count=400):
        draw = random.Random(len(content))
        places = [*range(len(content))] * 2
        places = draw.sample(places, min(count, len(places)))
        for side in "ab":
            (tmp_path / side).mkdir()
        for number, at in enumerate(places):
            changed = bytearray(content)
            changed[at] ^= draw.choice([1 << draw.randrange(8), draw.randrange(1, 256)])
            (tmp_path / f"a/{number}.{suffix}").write_bytes(content)
            (tmp_path / f"b/{number}.{suffix}").write_bytes(changed)
        # Only the HDF5 library may crash on a damaged file, which is then an error.
        arguments = tmp_path / "a", tmp_path / "b", "--exact", *options
        files = repdiff.json(*arguments, may_crash=content.startswith(b"\x89HDF"))["files"]
        assert len(files) == len(places)
        assert sum(file["verdict"] == "identical" for file in files) < len(files) * 0.9
        return [
            (places[int(file["name"].partition(".")[0])], tmp_path / "b" / file["name"])
            for file in files
            if file["verdict"] not in ("different", "error")
        ]

    return copies


def described(array):
    array = np.asarray(array)
    return array.shape, array.dtype.newbyteorder("=").str, array.tolist()


def read_npy(file):
    return described(np.load(file))


def read_npz(file):
    return {name: described(array) for name, array in np.load(file).items()}


def read_hdf5(file):
    found = {}

    def visit(name, item):
        values = described(item[()]) if isinstance(item, h5py.Dataset) else None
        found[name] = values, {key: described(value) for key, value in item.attrs.items()}

    with h5py.File(file) as opened:
        visit("", opened)
        opened.visititems(visit)
    return found


def read_netcdf(path):
    with netCDF4.Dataset(path) as file:
        found = {name: (described(v[:]), vars(v)) for name, v in file.variables.items()}
        return repr((found, vars(file)))


@pytest.mark.parametrize(
    "suffix, save, read",
    [
        ("npy", lambda file: np.save(file, X), read_npy),
        ("npz", lambda file: np.savez(file, x=X, n=[1, 2]), read_npz),
        ("npz", lambda file: np.savez_compressed(file, x=X), read_npz),
    ],
)
def test_numpy(passing, suffix, save, read):
    save(memory := io.BytesIO())
    content = memory.getvalue()
    for at, path in passing(content, suffix):
        try:
            found = read(path)
        except (ValueError, SyntaxError):
            # NumPy is stricter about a header's padding.
            assert content[at : at + 1].isspace(), at
        except RuntimeError:
            # And zipfile about the version and flags that start an entry of its directory.
            assert 4 <= at - content.rindex(b"PK\1\2", 0, at) < 10, at
        else:
            assert found == read(io.BytesIO(content)), at


def test_hdf5(passing):
    with h5py.File(memory := io.BytesIO(), "w", libver="latest", userblock_size=512) as file:
        file["x"] = X
        file.create_dataset("g/packed", data=X, compression=1)
        file["x"].attrs.update(state=np.bytes_("converged"), gain=1.5)
    content = b"head".ljust(512) + memory.getvalue()[512:] + b"tail"
    for at, path in passing(content, "h5", count=1200):
        assert 512 <= at < len(content) - 4
        assert read_hdf5(path) == read_hdf5(io.BytesIO(content)), at


@pytest.mark.parametrize("kind", ["classic", "cdf5", "nc4"])
def test_netcdf(passing, cdl, kind):
    (path,) = cdl(
        """dimensions: time = UNLIMITED; n = 4; variables: double time(time); float t(time);
        t:units = "K"; t:valid_max = 9.f; t:state = "fine"; char s(n); :stage = "done";
        data: time = 0.5, 1.5; t = 1.25, 2.5; s = "abcd";""",
        kind=kind,
    )
    content = path.read_bytes()
    held = [b"valid_max", b"state", b"fine", b"stage", b"done", b"abcd"]
    order = "<" if kind == "nc4" else ">"
    held += [
        np.array(x, order + type).tobytes() for x, type in [(1.5, "f8"), (2.5, "f4"), (9, "f4")]
    ]
    for at, copy in passing(content, "nc", count=600):
        try:
            assert read_netcdf(copy) == read_netcdf(path), at
        except (OSError, UnicodeDecodeError):
            # NetCDF-C refuses more than repdiff needs to: the name of a dimension, a size that
            # follows from the shape, or the checksum of what neither needs.
            assert not any(0 <= at - content.index(x) < len(x) for x in held), at


# By section: the octets that are provenance, encoding or unused in these messages.
HARMLESS = {
    1: {
        1: {6, 7, 20, 21, 22, 23, 24, 41, 42, 43, 44, 45, 46, 47, 48, 49},
        2: {5, 17, 29, 30, 31, 32},
        4: {4, 36},
    },
    2: {
        0: {5, 6},
        1: {10, 11, 12, 20, 21},
        2: set(range(6, 18)),
        3: {11, 12, *range(16, 31), *range(39, 47), 55},
        4: {12, 13, 14, 15, 16, 17, *range(30, 35)},
        5: {21},
    },
}


@pytest.mark.parametrize("edition", [1, 2])
def test_grib(passing, edition):
    content = message(edition, step=6)
    spans = sections(content) | {0: range(8 * edition)}
    for at, _ in passing(content, "grib"):
        (number,) = (number for number, span in spans.items() if at in span)
        assert at - spans[number].start + 1 in HARMLESS[edition].get(number, ()), (number, at)


def test_safetensors(passing):
    tensor = {"dtype": "F64", "shape": [3, 4], "data_offsets": [0, X.nbytes]}
    header = json.dumps({"x": tensor, "__metadata__": {"alpha": "16"}}).encode()
    for at, path in passing(struct.pack("<Q", len(header)) + header + X.tobytes(), "safetensors"):
        assert 8 <= at < 8 + len(header)
        assert json.loads(path.read_bytes()[8 : 8 + len(header)]) == json.loads(header)


MARKER = struct.pack("<i", 8)


@pytest.mark.parametrize(
    "content, suffix, options",
    [
        (X.tobytes(), "f64", []),
        (X.tobytes(), "bin", ["--layout", "i32[2],char[8],f64"]),
        (
            MARKER + b"pressure" + MARKER + MARKER + X.tobytes()[:8] + MARKER,
            "dat",
            ["--dtype", "f32"],
        ),
        (b"step 1  loss=1.50e3, -0 ***\n\n  Step Temp\n  1    2.5\n  2\n", "log", []),
        (b'Title\nt,"x y"\ns,m\n1,2.50\n,NaN\n# end\n', "csv", []),
        (b"a;b\n0,5;1\n2,25;007\n", "csv", []),
        (b"s: |\n  a  b\nx: [1.0, 2]\n", "yaml", []),
    ],
)
def test_raw_fortran_and_text(passing, content, suffix, options):
    for at, path in passing(content, suffix, *options):
        assert path.read_bytes().splitlines() == content.splitlines(), at
