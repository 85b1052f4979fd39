"""VTK's legacy and XML files, and lists of pieces. vtk/make.py wrote the samples with VTK."""

import base64
import gzip
import json
import random
import re
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from array_files import numbers_of, refusal, stats, verdicts, verdicts_of_copies

SAMPLES = Path(__file__).with_name("vtk")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
ASCII = (SAMPLES / "unstructured_ascii.vtu").read_text()
LEGACY = (SAMPLES / "unstructured_ascii42.vtk").read_text()


def image(values, array):
    """An image of z, y, x around the attributes and text of one array of doubles."""
    extent = " ".join(f"0 {length - 1}" for length in values.shape[::-1])
    compressor = 'compressor="vtkZLibDataCompressor"' * ("zlib" in array[0])
    return (
        f'<VTKFile type="ImageData" {compressor}><ImageData><Piece Extent="{extent}"><PointData>'
        f'<DataArray Name="t" type="Float64" format="{array[0].split()[0]}">{array[1]}</DataArray>'
        "</PointData></Piece></ImageData></VTKFile>"
    )


def printed(values, form="{!r}"):
    return image(values, ("ascii", " ".join(map(form.format, values.ravel().tolist()))))


def encoded(values, block=None):
    """With the header encoded on its own."""
    data = values.tobytes()
    header = [len(data)]
    if block:
        blocks = [zlib.compress(data[at : at + block], 1) for at in range(0, len(data), block)]
        header, data = [len(blocks), block, len(data) % block, *map(len, blocks)], b"".join(blocks)
    text = base64.b64encode(np.array(header, "<u4")) + base64.b64encode(data)
    return image(values, ("binary zlib" if block else "binary", text.decode()))


def collection(*entries):
    listed = "".join(f'<DataSet timestep="{time}" file="{name}"/>' for time, name in entries)
    return f'<VTKFile type="Collection"><Collection>{listed}</Collection></VTKFile>'


def failing(repdiff, *arguments):
    found = verdicts(repdiff, *arguments)
    return {name for name, verdict in found.items() if verdict not in ("identical", "close")}


@pytest.mark.parametrize("kind", EXPECTED)
def test_every_encoding_holds_what_vtk_wrote(repdiff, kind):
    first, *others = sorted(SAMPLES.glob(f"{kind}_*"))
    found = stats(repdiff, first)
    for name, values in EXPECTED[kind].items():
        assert found[name][1:] == numbers_of(np.array(values))[1:], name
    assert len(others) >= 3
    for other in others:
        assert repdiff(first, other, "--exact").returncode == 0, other.name


def test_names_and_dimensions(repdiff):
    def shapes(name, *ranges):
        options = [f"--slice={each}" for each in ranges]
        listed = repdiff.variables(SAMPLES / name, SAMPLES / name, *options)
        return {name: each["shape"] for name, each in listed.items()}

    assert shapes("unstructured_raw.vtu", "point=:4", "cell=:2", "component=:1", "tuple=:1") == {
        "points": [4, 1],
        "connectivity": [9],
        "offsets": [2],
        "types": [2],
        "point/p": [4],
        "cell/p": [2],
        "wind speed": [4, 1],
        "wet": [4],
        "colour": [2, 1],
        "notes": [1],
        "TimeValue": [1],
    }
    found = shapes("rectilinear_ascii42.vtk", "x=1:", "z=:1")
    assert [found[name] for name in ("x", "point/p", "cell/p")] == [[3], [1, 3, 3], [1, 2, 2]]


@pytest.mark.parametrize(
    "content, old, new, names",
    [
        (ASCII, "5 5 0", "5 5 1", {"connectivity"}),
        (ASCII, "10 5 3", "10 5 4", {"types"}),
        (ASCII, "to north", "to south", {"wind speed@ComponentName1"}),
        (ASCII, "m / s", "knots", {"wind speed@UNITS_LABEL"}),
        (ASCII, "<Piece ", '<Piece Level="2" ', {"@Piece.Level"}),
        (ASCII, "<Cells>", "<Cells><Ghosts/>", {"@Cells.Ghosts"}),
        (ASCII, 'RangeMax="4"', 'RangeMax="4.1"', set()),
        (ASCII, "4.9371044145", "4.9", set()),
        (ASCII, "<Cells>", "<Cells><!-- on Monday -->", set()),
        (ASCII, "\n", "\r\n", set()),
        (LEGACY, "\n", "\r\n", set()),
        (LEGACY, "vtk output", "Monday", set()),
        (
            LEGACY,
            "float\n-1.25 0.5 2.25 4 0 1.75 3.5 -0.5 1.25 \n",
            "float\n-1 0.5 2.25 4 0 1.75 3.5 -0.5 1.25 \n",
            {"points"},
        ),
        (LEGACY, "double\n-1.25", "double\n-1.5", {"TimeValue"}),
        (LEGACY, "default\n-1.25", "default\n-1.5", set()),
    ],
    ids=range(15),
)
def test_what_a_loose_limit_does_not_excuse(repdiff, saved, content, old, new, names):
    assert old in content
    files = saved(content, content.replace(old, new), suffix="vtk")
    assert failing(repdiff, *files, "--atol", "10") == names


def test_point_data_is_not_cell_data(repdiff, saved):
    content = printed(np.ones((1, 1, 1)))
    assert failing(repdiff, *saved(content, content.replace("PointData", "CellData"))) == {"t"}


def test_the_last_printed_digit_may_differ(repdiff, saved):
    values = np.linspace(1, 2, 24).reshape(2, 3, 4)
    a = printed(values, "{:.5e}")
    assert failing(repdiff, *saved(a, encoded(values))) == set()
    noise = 4e-6 * (-1) ** np.arange(24).reshape(values.shape)
    assert failing(repdiff, *saved(a, printed(values + noise, "{:.5e}"))) == set()
    assert failing(repdiff, *saved(a, printed(values + 3e-5, "{:.5e}"))) == {"t"}


def test_a_float_without_a_point_is_no_count(repdiff, saved):
    pressures = np.array([[[101325, 99999.5]]]), np.array([[[101326, 99999.5]]])
    files = [printed(each, "{:g}").replace("64", "32") for each in pressures]
    assert verdicts(repdiff, *saved(*files))["t"] == "close"


@pytest.mark.parametrize("block", [None, 1000, 1 << 21])
def test_any_part_of_a_large_array_is_found(repdiff, saved, block):
    values = np.random.default_rng(1).integers(0, 999, (30, 70, 71)) / 4
    changed = values.copy()
    changed[17, 33, 5] += 1
    files = saved(printed(values), encoded(changed, block), suffix="vti")
    for options in [], ["--slice", "x=5"], ["--slice", "y=30:40", "--by", "x"]:
        found = repdiff.variables(*files, *options)["t"]
        assert (found["differing"], found["max_diff"] - found["min_diff"]) == (1, 1)


def test_a_long_list_of_cells_is_split(repdiff, saved):
    rng = np.random.default_rng(2)
    cells = [rng.integers(0, 99, length).tolist() for length in rng.integers(0, 5, 40_000)]
    flat = [point for cell in cells for point in cell]
    old = np.array([n for cell in cells for n in (len(cell), *cell)], ">i4")
    offsets = np.cumsum([0, *map(len, cells)]).astype(">i8")
    start = b"# vtk DataFile Version 3.0\n\nBINARY\nDATASET POLYDATA\nPOLYGONS "
    files = saved(
        start + b"%d %d\n%b" % (len(cells), len(old), old.tobytes()),
        start
        + b"%d %d\nOFFSETS vtktypeint64\n%b" % (len(offsets), len(flat), offsets.tobytes())
        + b"\nCONNECTIVITY int\n%b" % np.array(flat, ">i4").tobytes(),
    )
    for options in [], ["--slice", "0=33333:"]:
        found = verdicts(repdiff, *files, *options)
        assert found == {"polys/connectivity": "identical", "polys/offsets": "identical"}


def test_an_empty_mesh_agrees_with_its_copy(repdiff, saved):
    empty = '<VTKFile type="PolyData"><PolyData><Piece NumberOfPoints="0"/></PolyData></VTKFile>'
    assert repdiff(*saved(empty, empty, suffix="vtp")).returncode == 0


def test_what_cannot_be_decoded_passes_only_if_equal(repdiff, saved):
    content = (SAMPLES / "image_raw_zlib.vti").read_bytes().replace(b"ZLib", b"Zstd")
    a, copy, b = saved(content, content, content.replace(b"1 2 3", b"1 2 4"), suffix="vti")
    assert repdiff(a, copy).returncode == 0
    assert "the compressor vtkZstdDataCompressor is not known" in refusal(repdiff, a, b)


@pytest.mark.parametrize("name", ["raw.vtu", "base64.vtu", "binary51.vtk"])
def test_a_cut_file_is_refused(repdiff, saved, name):
    content = (SAMPLES / f"unstructured_{name}").read_bytes()
    cut = content[: content.index(b"CONNECTIVITY") + 40] if name.endswith("k") else content[:-60]
    assert "truncated" in refusal(repdiff, *saved(cut, cut))


@pytest.mark.parametrize("name", ["raw.vtu", "base64.vtu", "appended.vtu", "binary42.vtk"])
def test_a_changed_byte_passes_only_if_it_says_nothing(repdiff, tmp_path, name):
    content = (SAMPLES / f"unstructured_{name}").read_bytes()
    silent = re.finditer(
        rb'version="[^"]*"|Range\w+="[^"]*"|(?s:<InformationKey name="L2.*?</InformationKey>)'
        rb'|Name="Points"|Version.*\n.*|FieldData \d|INFORMATION \d|NAME L2.*\n.*|.=+(?!")'
        rb"|(?<=wet 1 6 bit\n).|\xb0",
        content,
    )
    free = {at for match in silent for at in range(*match.span())}
    places = [at for at, byte in enumerate(content) if at not in free and byte not in b" \n"]
    places = sorted(random.Random(3).sample(places, 300))
    copies = [content[:at] + bytes([content[at] ^ 0x10]) + content[at + 1 :] for at in places]
    found = verdicts_of_copies(repdiff, tmp_path, content, copies, name[-4:], "--exact")
    passed = [at for at, verdict in zip(places, found, strict=True) if verdict == "identical"]
    assert [content[at - 20 : at + 1] for at in passed] == []
    assert "close" not in found


@pytest.fixture
def runs(tmp_path):
    """Two runs, each a .pvd that lists a .pvtp and a serial file."""
    for side in "ab":
        (folder := tmp_path / side / "steps").mkdir(parents=True)
        for path in SAMPLES.glob("sphere*"):
            shutil.copy(path, folder)
        (folder / "end.vtu").write_text(ASCII)
        listed = collection((0, "./steps/sphere.pvtp"), (0.5, "steps/end.vtu"))
        (tmp_path / side / "run.pvd").write_text(listed)
    return tmp_path / "a", tmp_path / "b"


def test_pieces_are_compared_once_through_their_list(repdiff, runs):
    (runs[1] / "steps/end.vtu").write_text(ASCII.replace("-5 2 9", "-5 2 8"))
    assert len(repdiff.json(*runs)["files"]) == 1
    assert failing(repdiff, *runs) == {"step1/cell/p"}
    assert set(verdicts(repdiff, *runs, "--only", "Normals")) == {
        "step0/piece0/Normals",
        "step0/piece1/Normals",
    }


def test_times_must_match_and_file_names_need_not(repdiff, runs):
    (runs[1] / "steps/end.vtu").rename(runs[1] / "last.vtu")
    (runs[1] / "run.pvd").write_text(collection((0, "steps/sphere.pvtp"), (0.6, "last.vtu")))
    assert failing(repdiff, *runs, "--atol", "1") == {"timestep"}


def test_a_missing_piece_is_an_error(repdiff, runs):
    for run in runs:
        (run / "steps/sphere_1.vtp").unlink()
    assert "piece sphere_1.vtp: cannot open" in refusal(repdiff, *(run / "run.pvd" for run in runs))
    assert repdiff(*runs).returncode == 2


def test_a_piece_does_not_meet_itself(repdiff, runs):
    for run in runs:
        (run / "run.pvd").write_text(collection((0, runs[0] / "steps/end.vtu")))
    assert "would meet only itself" in refusal(repdiff, *(run / "run.pvd" for run in runs))


def test_a_list_that_names_itself_is_refused(repdiff, saved):
    files = saved(collection((0, "a.pvd")), collection((0, "b.pvd")), suffix="pvd")
    assert "nested more than 4 deep" in refusal(repdiff, *files)


@pytest.mark.parametrize("dtype", ["float", "double"])
def test_printed_coordinates_may_differ_in_their_last_digit_only(repdiff, saved, dtype):
    def grid(x):
        axes = f"X_COORDINATES 3 {dtype}\n1.1111 {x} 3.3333\n"
        axes += "".join(f"{axis}_COORDINATES 1 {dtype}\n0\n" for axis in "YZ")
        header = "# vtk DataFile Version 3.0\nt\nASCII\nDATASET RECTILINEAR_GRID\n"
        return f"{header}DIMENSIONS 3 1 1\n{axes}"

    a, b, c = saved(grid("2.2222"), grid("2.2223"), grid("2.2225"), suffix="vtk")
    assert failing(repdiff, a, b) == set()
    assert failing(repdiff, "--atol", "1", a, c) == {"x"}


def test_a_number_that_may_be_cut_has_no_allowance(repdiff, saved):
    start = "# vtk DataFile Version 3.0\nt\nASCII\nFIELD FieldData 1\nt 1 2 double\n"
    whole = start + "1.123456 -4.12345678e1\n"
    for cut, status in [
        ("1.123456 -41.2345", 1),
        ("1.123456 -41.2345\n", 0),
        ("1.123457 -4.12345678e1", 0),
    ]:
        assert repdiff(*saved(start + cut, whole, suffix="vtk")).returncode == status, cut


def cloud(**fields):
    """Points that have only data."""
    arrays = "".join(
        f'<DataArray Name="{name}" type="Float64">{" ".join(map(str, values))}</DataArray>'
        for name, values in fields.items()
    )
    piece = f'<Piece NumberOfPoints="3"><PointData>{arrays}</PointData></Piece>'
    return f'<VTKFile type="PolyData"><PolyData>{piece}</PolyData></VTKFile>'


def series(folder, *steps):
    (folder / "s").mkdir(parents=True)
    for number, step in enumerate(steps):
        (folder / f"s/{number}.vtp").write_text(step)
    (folder / "run.pvd").write_text(collection(*((n, f"s/{n}.vtp") for n in range(len(steps)))))
    return folder


def policy(folder, text):
    (folder / "p.toml").write_text(text)
    return "--policy", folder / "p.toml"


@pytest.mark.parametrize("name", ["p", "cell/p", "cell/*"])
def test_rules_and_exclusions_know_a_field_by_its_own_name(repdiff, runs, tmp_path, name):
    (runs[1] / "steps/end.vtu").write_text(ASCII.replace("-5 2 9", "-5 2 8"))
    strict = policy(tmp_path, f'atol = 10\n[[rule]]\nvariables = "{name}"\nrtol = 1e-6\n')
    for pair in runs, [run / "steps/end.vtu" for run in runs]:
        assert repdiff(*pair, *strict).returncode == 1
        assert repdiff(*pair, "--exclude", name).returncode == 0


def test_a_wildcard_does_not_stand_for_the_association(repdiff, tmp_path):
    a, b = (series(tmp_path / str(t), cloud(p=[1, 2, 3], t=[1, 2, t])) for t in (3, 4))
    assert failing(repdiff, a, b, "--exclude", "p*") == {"step0/t"}


def test_attributes_follow_a_field_that_is_chosen_by_its_own_name(repdiff, runs):
    (runs[1] / "steps/end.vtu").write_text(ASCII.replace("m / s", "knots"))
    assert repdiff(*runs, "--only", "wind speed").returncode == 1
    assert repdiff(*runs, "--exclude", "wind speed").returncode == 0


def test_a_rule_gives_the_points_of_each_piece_a_limit(repdiff, runs, tmp_path):
    head, tail = ASCII.split("<Points>")
    (runs[1] / "steps/end.vtu").write_text(f"{head}<Points>{tail.replace(' 0.5 ', ' 0.6 ', 1)}")
    assert failing(repdiff, *runs, "--atol", "1") == {"step1/points"}
    moving = policy(tmp_path, '[[rule]]\nvariables = "points"\natol = 1\n')
    assert repdiff(*runs, *moving).returncode == 0


@pytest.mark.parametrize("files, status", [("*.vtu", 1), ("steps/end.vtu", 1), ("*.vtp", 0)])
def test_a_rule_matches_the_path_of_a_piece(repdiff, runs, tmp_path, files, status):
    (runs[1] / "steps/end.vtu").write_text(ASCII.replace("-5 2 9", "-5 2 8"))
    strict = policy(tmp_path, f'atol = 10\n[[rule]]\nfiles = "{files}"\nexact = true\n')
    for pair in runs, [run / "run.pvd" for run in runs]:
        assert repdiff(*pair, *strict).returncode == status


def test_each_piece_is_sorted_by_its_own_key(repdiff, tmp_path):
    a = series(tmp_path / "a", *[cloud(id=[1, 2, 3], t=[4, 5, 6])] * 3)
    steps = cloud(id=[3, 2, 1], t=[6, 5, 4]), cloud(id=[2, 1, 3], t=[5, 4, 6])
    b = series(tmp_path / "b", *steps, cloud(id=[1, 2, 3], t=[6, 5, 4]))
    assert failing(repdiff, a, b, "--sort-by", "id") == {"step2/t"}


def test_each_piece_has_its_own_mask(repdiff, tmp_path):
    masks = [1, 1, 0], [0, 0, 0], [0, 1, 1]
    a, b = (
        series(tmp_path / str(t), *(cloud(wet=wet, t=[1, 2, t]) for wet in masks)) for t in (3, 4)
    )
    assert failing(repdiff, a, b, "--where", "wet") == {"step2/t"}


def test_a_field_is_renamed_in_each_piece(repdiff, tmp_path):
    a = series(tmp_path / "a", *[cloud(t=[1, 2, 3])] * 2)
    b = series(tmp_path / "b", cloud(temp=[1, 2, 3]), cloud(temp=[1, 2, 4]))
    strict = policy(tmp_path, 'atol = 10\n[[rule]]\nvariables = "temp"\nexact = true\n')
    assert failing(repdiff, a, b, "--rename", "t=temp", *strict) == {"step1/temp"}


@pytest.mark.parametrize("pattern", ["*.pvd", "*.vt?", "*.*"])
def test_lists_and_pieces_may_be_compressed(repdiff, runs, pattern):
    for path in list(runs[0].rglob(pattern)):
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert [file["verdict"] for file in repdiff.json(*runs)["files"]] == ["identical"]


def test_a_renamed_list_takes_the_place_of_its_pieces(repdiff, runs):
    (runs[1] / "run.pvd").rename(runs[1] / "new.pvd")
    assert len(repdiff.json(*runs, "--rename", "run.pvd=new.pvd")["files"]) == 1


def test_pieces_that_are_compared_are_not_counted_as_left_out(repdiff, runs):
    assert "files_left_out" not in repdiff.json(*runs, "--only-files", "run.pvd")
    report = repdiff.json(*runs, "--exclude-files", "*.vtu")
    assert "files_left_out" not in report
    assert "does not leave out steps/end.vtu" in report["warnings"][0]


def test_an_archived_list_reads_nothing_outside(repdiff, runs, tmp_path):
    (runs[0] / "run.pvd").write_text(collection((0, runs[0] / "steps/end.vtu")))
    (runs[1] / "run.pvd").write_text(collection((0, "steps/end.vtu")))
    archive = shutil.make_archive(tmp_path / "old", "tar", runs[0])
    assert "end.vtu: it is not in the archive" in refusal(repdiff, archive, runs[1])


@pytest.mark.parametrize("option", ["--by=time", "--slice=time=0"])
def test_the_steps_of_a_list_are_no_dimension(repdiff, runs, option):
    assert "--only step0" in refusal(repdiff, *runs, option)
