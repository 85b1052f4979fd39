"""A guess at a type or at the layout of text may refuse, but never pass."""

import numpy as np
import pytest

X = np.float32(280 + np.sin(np.arange(1200)))
LOG = "".join(f"setting {word} is 1\n" for word in "abcdefgh")


@pytest.mark.parametrize("limit", [[], ["--atol", 1], ["--norm-tol", 0.1]])
@pytest.mark.parametrize("at", [0, 600, 1200])
def test_integers_under_a_bare_dtype(repdiff, saved, limit, at):
    contents = (X[:at].tobytes() + np.int32([n, 40]).tobytes() + X[at:].tobytes() for n in (30, 31))
    files = saved(*contents, suffix="bin")
    run = repdiff("-q", "--dtype", "f32", *files, *limit)
    assert (run.returncode, "--layout" in run.stderr) == (2, True)
    assert repdiff("--layout", "f32", *files, *limit).returncode == 0


def test_a_policy_gives_each_path_its_type_and_shape(repdiff, tmp_path):
    for side, last in ("a", 5), ("b", 6):
        (tmp_path / side).mkdir()
        X.tofile(tmp_path / side / "t.bin")
        np.int32([4, last]).tofile(tmp_path / side / "counts.bin")
        (tmp_path / side / "state").write_bytes(b"head" + np.int16(7).tobytes() + X.tobytes())
    (tmp_path / "p.toml").write_text(
        '[[file]]\nfiles = "counts.*"\ndtype = "i32"\n'
        '[[file]]\nfiles = "*.bin"\ndtype = "f32"\nshape = [30, 40]\n'
        '[[file]]\nfiles = "state"\noffset = 4\nlayout = "step:i16,t:f32"\n'
    )
    for options, verdict in [
        (["p.toml", "--write-policy", "draft.toml"], "different"),
        (["draft.toml"], "close"),
    ]:
        files = repdiff.json("a", "b", "--policy", *options, cwd=tmp_path)["files"]
        assert [
            (v["name"], v["dtype"], v["shape"], v["verdict"]) for f in files for v in f["variables"]
        ] == [
            ("data", "i32", [2], verdict),
            ("data.step", "i16", [], "identical"),
            ("data.t", "f32", [1200], "identical"),
            ("data", "f32", [30, 40], "identical"),
        ]


@pytest.mark.parametrize(
    "records, fields, shapes",
    [
        (1, "", {"data": [2, 3]}),
        (2, "'Salt    ' 'GsNm1   '", {"Salt": [2, 3], "GsNm1": [2, 3]}),
        (5, "'Uvel' 'Salt' 'EtaN'", {"Uvel": [2, 2, 3], "Salt": [2, 2, 3], "EtaN": [2, 3]}),
        (4, "'siTICES' 'siAREA'", {f"record{n}": [2, 3] for n in range(1, 5)}),
    ],
)
def test_mitgcm(repdiff, saved, records, fields, shapes):
    meta = (
        "nDims = [ 2 ];\n dimList = [\n 9, 4, 6,\n 2, 1, 2\n ];\n dataprec = [ 'float64' ];\n"
        f" nrecords = [ {records} ];\n timeStepNumber = [ 36 ];\n fldList = {{\n {fields}\n }};\n"
    )
    values = np.arange(6 * records, dtype=">f8")
    files = saved(values.tobytes(), values.tobytes(), suffix="data")
    saved(meta, meta.replace("36", "37"), suffix="meta")
    found = repdiff.json("stats", files[0])["variables"]
    assert {v["name"]: v["shape"] for v in found} == shapes
    assert (found[0]["min"], found[-1]["max"]) == (0, values[-1])
    assert repdiff.json(*files)["files"][0]["first_failing"] == "@timeStepNumber"
    saved(meta, meta.replace(";", "", 1), suffix="meta")
    assert "is damaged" in repdiff(*files).stderr
    files[0].write_bytes(values.tobytes()[8:])
    assert "does not fit" in repdiff("stats", files[0]).stderr


TABLE = "id   rain   snow\n1     1.5    2.5\n{}\n3     1.0    2.0\n"


@pytest.mark.parametrize(
    "suffix, a, b",
    [
        ("txt", "-00 30 15.5\n", "+00 30 15.5\n"),
        ("txt", "-0 30 15.5\n12 30 15.5\n", "0 30 15.5\n12 30 15.5\n"),
        ("log", "layer 0.0-100 m\n", "layer 0.0-200 m\n"),
        ("txt", "x 1.5 ***\n", "x 1.5 **\n"),
        ("csv", "x,y,z\n1,2,3\n4,5,6\n7,8\n", "y,x,z\n2,1,3\n5,4,6\n7,8\n"),
        ("csv", "x,y\n1,2\n#on,off\n4,5\n", "y,x\n2,1\n#on,off\n5,4\n"),
        ("txt", "t x\ns m\n1 2\n3 4\n", "t x\nm s\n2 1\n4 3\n"),
        ("txt", TABLE.format("2     3.5"), TABLE.format("2            3.5")),
        ("log", LOG + TABLE.format("2     3.5"), LOG + TABLE.format("2            3.5")),
        ("txt", "Bern  1.5\nChur  1.0  2.0\n", "Bern       1.5\nChur  1.0  2.0\n"),
        (
            "txt",
            "name  debit   credit\nann    10.5\nbob    20.5\n",
            "name  debit   credit\nann    10.5\nbob            20.5\n",
        ),
        ("txt", "   1.0   5.0\n   4.0   6.0\n", "   1.0   5.0\n   4.0          6.0\n"),
        ("txt", "1.0  2.0  3.0\n1.0  2.0\n1.0\n", "1.0  2.0  3.0\n1.0  2.0\n          1.0\n"),
        ("toml", 's = """\nneeds 1.10\n"""\n', 's = """\nneeds 1.1\n"""\n'),
        ("toml", 's = """\na\n\nb"""\n', 's = """\na\nb"""\n'),
        ("yaml", "s: |\n  a  b\n", "s: |\n  a b\n"),
        ("yaml", "- s: >-\n    x: 1.10\n", "- s: >-\n    x: 1.1\n"),
        ("yaml", "s: needs 1.10\n", "s: needs 1.1\n"),
    ],
)
def test_a_real_difference_in_text_fails_by_default(repdiff, saved, suffix, a, b):
    files = saved(a, b, suffix=suffix)
    assert repdiff(*files).returncode == repdiff(*files[::-1]).returncode == 1


@pytest.mark.parametrize(
    "suffix, a, b",
    [
        ("log", "x = 1.50\n", "x = 0.15D+01\n"),
        ("log", "x = 1.5\n", "x =  1.5\n"),
        ("log", "a -b 1\n", "a- b 1\n"),
        ("txt", "1.5     2\n2.5     3\n", "1.5     2\n2.50000000000 3\n"),
        ("txt", "1.5\t2\n2.5\t3\n", "1.5\t2\n2.50000000000\t3\n"),
        ("txt", "1.5\t2\t3\n2.5\t3\n", "1.5\t2\t3\n2.50000000\t3\n"),
        ("yaml", "gap: 0.3 eV\n", "gap: 0.30 eV\n"),
        ("log", "x = 1.5\n", "x = 1.5\n\n"),
        ("csv", "x,y\n1,2.5\n", "x;y\n1;2,5\n"),
        ("csv", "x,y\n1,2.5\n", '"x",y\n1,2.5\n'),
        ("txt", TABLE.format("2     3.5"), TABLE.format("2    3.50")),
        ("log", "the run begins\n n =          5\n", "the run begins\n n = 5\n"),
        ("toml", 's = """\na"""\nx = 1.0\n', 's = """\na"""\nx = 1.00\n'),
        ("yaml", "s: |\n  a\nx: 1.0 # one\n", "s: |\n  a\nx: 1.00 # one\n"),
    ],
)
def test_spelling_and_spacing_count_only_under_exact(repdiff, saved, suffix, a, b):
    files = saved(a, b, suffix=suffix)
    assert (repdiff(*files).returncode, repdiff(*files, "--exact").returncode) == (0, 1)


def test_exact_heeds_neither_line_endings_nor_what_is_left_out(repdiff, saved):
    files = saved("sum 1.5\ntook 9.5\nat noon\n", "\ufeffsum 1.5\r\ntook 10.25\r\n")
    assert repdiff(*files, "--exact", "--exclude", "took", "--ignore-lines", "^at").returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        "field List<scalar>\n300\n(\n{0}\n)\n",
        "300\n{0}\n",
        "300\n{0}\n300\n{0}\n",
        LOG + "300 {1}\n",
    ],
)
def test_a_count_is_not_pooled_with_its_values(repdiff, saved, text):
    def content(factor):
        cells = [f"{factor * 1e-7 * (1 + n / 7):g}" for n in range(300)]
        return text.format("\n".join(cells), " ".join(cells))

    found = repdiff.variables(*saved(content(1), content(2)), "--norm-tol", 1e-5)
    assert found["count"]["verdict"] == "identical"
    (values,) = (v for v in found.values() if v["verdict"] == "different")
    assert (values["count"] % 300, round(values["rel_diff"], 3)) == (0, 0.333)


@pytest.mark.parametrize("rows", [100, 60_000])
def test_blocks_under_other_headings_are_not_pooled(repdiff, saved, rows):
    def content(noise, last):
        pressure = "".join(f"{1e5 + n / 7 + noise:.12f}\n" for n in range(rows))
        return f"<pressure>\n{pressure}<tracer>\n" + "1.5e-9\n" * rows + f"{last}\n"

    found = repdiff.variables(*saved(content(0, 1.5e-9), content(1e-8, 1.5e-7)))
    assert [(v["count"], v["verdict"]) for name, v in found.items() if name != "words"] == [
        *((rows, "close"), (rows + 1, "different"))
    ]


@pytest.mark.parametrize(
    "heading, names",
    [
        ("  Step  E(tot)  c_1[2]", ["Step", "E(tot)", "c_1[2]"]),
        ("# Step Temp Press\n (fs) (K) (bar)\n---------", ["Step", "Temp", "Press"]),
        ("Forces on atoms", ["numbers", "numbers 2", "numbers 3"]),
    ],
)
def test_a_table_inside_a_log_has_the_names_of_its_header(repdiff, saved, heading, names):
    (path,) = saved(f"{LOG}{heading}\n1 2.5 3.5\n2 2.5 4.5\n{LOG}{heading}\n3 2.5 5.5\n")
    found = repdiff.json("stats", path)["variables"][-3:]
    assert [(v["name"], v["count"]) for v in found] == [(name, 3) for name in names]


@pytest.mark.parametrize("b, status", [("12.457", 0), ("12.455", 0), ("12.45700001", 1)])
def test_atol_is_exact_for_printed_numbers(repdiff, saved, b, status):
    assert repdiff("--atol", 0.001, *saved("x 12.456\n", f"x {b}\n")).returncode == status


@pytest.mark.parametrize(
    "line, status",
    [
        ("Writing restart file", 1),
        ("WARNING: bad dihedral", 1),
        ("Lost some atoms", 1),
        ("Step Vol Dens", 0),
    ],
)
def test_only_follows_a_column_past_a_line_like_a_header(repdiff, saved, line, status):
    texts = (f"{LOG}Step Temp Press\n0 1.0 2.0\n{line}\n1 1.5 {x}\n" for x in (2.5, 99.5))
    assert repdiff("--only", "Press", *saved(*texts)).returncode == status


def test_columns_among_other_lines_can_be_renamed_and_added(repdiff, saved):
    files = saved("# run\nx,y\n1,2\n", "# run\nx,v,z\n1,2,3\n", suffix="csv")
    assert repdiff("--rename", "v=y", "--allow-extra", *files).returncode == 0


def test_a_variable_may_be_called_spacing(repdiff, saved):
    files = saved("spacing = 1.0\n", "spacing  = 9.0\n")
    assert repdiff("--exact", "--exclude", "(spacing)", *files).returncode == 1


def test_no_limit_moves_a_year(repdiff, saved):
    files = saved("year,x\n2020,1.5\n", "year,x\n2021,1.5\n", suffix="csv")
    assert repdiff("--rtol", 0.01, *files).returncode == 1


def test_a_header_is_no_signature(repdiff, saved):
    files = saved("PAR1,PAR2\n1,2.0\n", "PAR1,PAR2\n1,2.00\n", suffix="csv")
    assert repdiff(*files).returncode == 0


def records(*contents):
    return b"".join((size := np.int32(len(c)).tobytes()) + c + size for c in contents)


@pytest.mark.parametrize(
    "dtype, write",
    [
        ("f32", lambda n: records(X.tobytes(), (b"expt%d control run" % n).ljust(256))),
        ("f32", lambda n: X.tobytes() + np.int32(20240301 + n).tobytes() + X.tobytes()),
        ("f64", lambda n: np.int32([12 + n, 1700000000]).tobytes() + np.float64(X).tobytes()),
        ("f64", lambda n: records(np.float32(X + np.tile([0.01 * n, 0], 600)).tobytes())),
    ],
)
def test_another_type_under_a_bare_dtype(repdiff, saved, dtype, write):
    run = repdiff("--dtype", dtype, *saved(write(0), write(1), suffix="bin"))
    assert (run.returncode, "--layout" in run.stderr) == (2, True)


def test_the_offered_layout_keeps_the_byte_order(repdiff, saved):
    files = saved(*(np.array([1, x], ">f4").tobytes() for x in (1e-44, 2e-44)), suffix="bin")
    assert "--layout 'data=f32be'" in repdiff("--dtype", "f32be", *files).stderr


@pytest.mark.parametrize("pattern, status", [("record1", 0), ("record[12]", 0), ("recrod1", 2)])
def test_a_layout_must_match_a_record(repdiff, saved, pattern, status):
    files = saved(*[records(X.tobytes(), X.tobytes())] * 2, suffix="bin")
    assert repdiff("--dtype", "f32", "--layout", f"{pattern}=i32,f32", *files).returncode == status


def test_a_move_is_noticed_in_a_renamed_column(repdiff, saved):
    files = saved("   1.0   5.0\n   4.0   6.0\n", "   1.0   5.0\n   4.0          6.0\n")
    assert repdiff("--rename", "column 1=x", *files).returncode == 1


def test_a_shape_may_mix_its_separators(repdiff, saved):
    (path,) = saved(X.tobytes(), suffix="f32")
    (variable,) = repdiff.json("stats", "--shape", "2x3,200", path)["variables"]
    assert variable["shape"] == [2, 3, 200]


@pytest.mark.parametrize("cell", ["****", "nan", ""])
def test_atol_excuses_no_missing_cell(repdiff, saved, cell):
    files = saved("x,y\n0.0005,1\n12.456,2\n", f"x,y\n{cell},1\n12.457,2\n", suffix="csv")
    for order in files, files[::-1]:
        assert repdiff("--atol", 0.001, *order).returncode == 1
