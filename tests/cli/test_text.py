"""What passes and what fails in tables and logs, and where a failure is said to be."""

import random
import subprocess
from decimal import Decimal

import numpy as np
import pytest

LOG = """Solver 2.1.0 on grid C48, started 2024-03-01 12:00:00.5
step 1  loss=1.5e3, layer1 norm 0.25
step 2  loss=7.5e2, layer1 norm 0.125
converged after 2 steps
"""
TABLE = "time,depth [m],site\n0,1.5,north\n1,2.25,south\n2,3.125,east\n"


@pytest.fixture
def verdict(repdiff, saved):
    return lambda a, b, *options: repdiff.json(*saved(a, b), *options)["verdict"]


@pytest.fixture
def listing(repdiff, saved):
    return lambda text: {v["name"]: v for v in repdiff.json("stats", *saved(text))["variables"]}


def test_a_table_has_a_variable_per_column_in_order(listing):
    found = listing(TABLE)
    assert [(name, v["dtype"], v["shape"]) for name, v in found.items()] == [
        ("time", "i64", [3]),
        ("depth [m]", "f64", [3]),
        ("site", "text", [3]),
    ]
    assert list(listing("# t y\n1 2.5\n2 3.5\n")) == ["t", "y"]
    assert list(listing("# t y\n# (s) (m)\n1 2.5\n")) == ["words", "t", "y"]
    assert list(listing("1 2.5\n2 3.5\n")) == ["column 1", "column 2"]
    assert list(listing("atom x\n-----\nH 2.5\nO 3.5\n")) == ["words", "atom", "x"]
    assert listing("t,x\ns,m\n1,2.5\n")["t"]["shape"] == [1]
    assert list(listing("x,x,words\n1,2,3\n# end\n")) == ["words (2)", "x", "x (2)", "words"]


def test_a_log_has_a_variable_per_position(listing):
    found = listing(LOG)
    assert list(found)[-4:] == ["step", "loss", "layer1 norm", "converged after"]
    assert (found["loss"]["min"], found["loss"]["max"], found["loss"]["count"]) == (750, 1500, 2)
    assert list(listing("train 1 loss 0.5\ntest 1 loss 0.7\n")) == [
        *("words", "train", "train: loss", "test", "test: loss")
    ]
    assert listing("state: " + " 1.5" * 1000 + "\n")["state"]["shape"] == [1000]


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        *[("1.25D+02", 125.0), ("1.25d2", 125.0), ("1.25Q-02", 0.0125), ("+.5E1", 5.0)],
        *[("1.0-100", 1e-100), ("-0.25+101", -0.25e101), ("\u22121.5", -1.5), ("7.", 7.0)],
        *[
            ("0x1.8p+1", 3.0),
            ("-0X1P-1074", -5e-324),
            ("1.7976931348623157e308", 1.7976931348623157e308),
        ],
    ],
)
def test_numbers_as_programs_print_them(listing, printed, value):
    found = listing(f"x = {printed}, and so on\n")["x"]
    assert (found["dtype"], found["min"]) == ("f64", value)


def test_values_are_those_that_python_reads(repdiff, saved, tmp_path):
    draw = random.Random(1)
    spellings = ["{!r}", "{:.3f}", "{:.18e}", "{:.30e}", "{:g}", "{:+.5E}"]
    cells = [
        draw.choice(spellings).format(draw.gauss(0, 1) * 10 ** draw.randint(-20, 20))
        for _ in range(3000)
    ] + ["NaN", "-Infinity", "inf"]
    np.array([float(cell) for cell in cells]).tofile(tmp_path / "b.bin")
    (text,) = saved("\n".join(["value", *cells]))
    for pair in ([text, tmp_path / "b.bin"], [tmp_path / "b.bin", text]):
        assert repdiff.json(*pair, "--dtype", "f64")["verdict"] == "identical"


# fmt: off
SINGLE_VALUES = [
    # The last place.
    ("1.2345", "1.2346", "close"), ("1.2345", "1.2347", "different"),
    ("1.234", "1.235", "different"), ("0.0012345", "0.0012344", "close"),
    ("0.00012", "0.00013", "different"), ("0.00000", "0.00001", "different"),
    ("1.234567", "1.2346", "different"), ("1.2346", "1.234567", "close"),
    ("0.12345-100", "0.12346-100", "close"), ("1.0-100", "1.0-101", "different"),
    ("123456e7", "123457e7", "different"),
    ("123456.", "123457.", "different"), ("0x1.00001p0", "0x1.00002p0", "different"),
    ("-1.724213441322336", "-1.724213441293091", "close"),
    # Integers.
    ("123456", "123457", "different"), ("9007199254740993", "9007199254740992", "different"),
    ("18446744073709551615", "18446744073709551614", "different"),
    ("1" * 30, "1" * 29 + "2", "different"), ("1" * 50, "1" * 49 + "2", "different"),
    ("1", "1.0", "close"), ("1,05", "1,5", "different"), ("-0,5", "0,5", "different"),
    # Past f64.
    ("0.10000000000000000001", "0.10000000000000000002", "close"),
    ("0.1", "1.000000000000000056e-01", "identical"), ("1.50", "0.15D+01", "identical"),
    ("1e400", "2e400", "different"), ("1e-400", "2e-400", "different"),
    ("1e400", "inf", "different"), ("1e9999", "2e9999", "different"),
    # No number.
    ("1.5", "*****", "different"), ("*****", "1.5", "different"), ("NaN", "*****", "different"),
    ("*****", "*******", "different"), ("1.5", "NaN", "different"), ("nan", "NaN", "identical"),
    ("inf", "-inf", "different"),
    # Numbers that touch something.
    ("1.0-2.0", "1.0 -2.0", "identical"), ("1.0-100.5", "1.0 -100.5", "identical"),
    ("1.0-100", "1.0 -100", "different"), ("12-0.0000", "12 0.0000", "close"),
    ("1.2345ms", "1.2346 ms", "close"), ("1.2345ms", "1.2345s", "different"),
    ("a+1", "a 1", "different"), ("layer1", "layer2", "different"), ("to be", "tobe", "different"),
    ("1.2345.6", "1.2346.6", "different"), ("version 1.10", "version 1.1", "different"),
    ("2024-03-01", "2024-03-02", "different"), ("12:00:01.2345", "12:00:01.2346", "different"),
]
# fmt: on


@pytest.mark.parametrize(("a", "b", "expected"), SINGLE_VALUES)
def test_one_value_in_a_log(verdict, a, b, expected):
    assert verdict(f"result: {a}\n", f"result:   {b}\n") == expected


def test_the_last_place_is_one_unit_exactly(repdiff, saved):
    draw = random.Random(2)
    rows = {"a": [], "one": [], "more": []}
    for _ in range(2000):
        digits, scale = draw.randint(5, 8), draw.randint(-40, 40)
        value = Decimal(draw.randrange(10 ** (digits - 1), 10**digits)).scaleb(scale)
        unit = Decimal(draw.choice([-1, 1])).scaleb(scale)
        for name, units in [("a", 0), ("one", 1), ("more", Decimal("1.001"))]:
            rows[name].append(f"{value + units * unit:e}")
    a, one, more = saved(*("\n".join(cells) for cells in rows.values()))
    (found,) = repdiff.variables(a, one).values()
    assert (found["verdict"], found["differing"], found["failing"]) == ("close", 2000, 0)
    assert repdiff(a, one, "--rtol", "1e-12").returncode == 1
    assert repdiff(a, more).returncode == 1


def test_a_failure_names_what_the_last_place_does_not_excuse(repdiff, saved):
    files = saved("x\n1000.0\n\n1.0000\n", "x\n1000.1\n1.0002\n")
    found = repdiff.variables(*files)["x"]
    assert (found["differing"], found["failing"]) == (2, 1)
    assert found["min_diff"] == 1000.0 - 1000.1
    assert found["worst"] == {"index": [1], "a": 1.0, "b": 1.0002}
    assert found["location"] == "line 4 of A, line 3 of B"
    assert "at line 4 of A, line 3 of B: 1 vs 1.0002" in repdiff(*files).stdout


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("100000000000", "100000000001", "different"),
        ("9007199254740993", "9007199254740992", "different"),
        ("1", "0.99999999999999989", "close"),
        ("-0", "0", "close"),
        ("", "NaN", "close"),
        ("", "1.5", "different"),
        ("NA", "NA", "identical"),
        ("NA", "failed", "different"),
        ("2.5", "failed", "different"),
        ("2.5", "*****", "different"),
    ],
)
def test_one_cell_among_decimals(repdiff, saved, a, b, expected):
    found = repdiff.variables(*saved(*(f"k,v\n1,0.5\n2,{cell}\n3,1.5\n" for cell in (a, b))))
    assert list(found) == ["k", "v"]
    assert found["v"]["verdict"] == expected
    assert found["v"].get("location") == ("line 3" if expected == "different" else None)


def test_exact_heeds_digits(verdict):
    assert verdict("x 1.2345\n", "x 1.2346\n", "--exact") == "different"
    assert verdict(f"x 0.1{'0' * 40}1\n", f"x 0.1{'0' * 40}2\n", "--exact") == "different"


@pytest.mark.parametrize(
    ("a", "b", "line"),
    [
        (LOG, LOG.replace("converged", "diverged"), "line 4"),
        (LOG, LOG.replace("2.1.0", "2.1.1"), "line 1"),
        (LOG, LOG + "done\n", "line 5 of B"),
        ("a 1\nb 2\n", "b 2\na 1\n", "line 1"),
        ("no numbers\nat all\n", "no numbers\nat last\n", "line 2"),
        (TABLE, TABLE[:-9], "line 4"),
        (TABLE, TABLE.replace("south", "south,9"), "line 3"),
        (TABLE, TABLE.replace("south", "west"), "line 3"),
        (TABLE, TABLE + "3,4.5,west\n", "line 5 of B"),
        (TABLE + "# ok\n", TABLE + "# not ok\n", "line 5"),
        ("Run A\n" + TABLE, "Run B\n" + TABLE, "line 1"),
        ("1.5\n2.5\n", "failed\n2.5\n", "line 1"),
        ("1 2.5\n2 3.5\n", "1 2.5\n2\n", "line 2"),
    ],
)
def test_a_difference_leads_to_its_line(repdiff, saved, a, b, line):
    report = repdiff.json(*saved(a, b))
    assert report["verdict"] == "different"
    assert f", {line}: " in report["files"][0]["reason"]


@pytest.mark.parametrize(
    "text", [LOG, TABLE, "# t y\n1 2.5 -3\n2 3.5-4.5\n", "a;b\n0,5;1\n2,25;7\n"]
)
def test_no_changed_byte_passes(repdiff, tmp_path, text):
    for side in "ab":
        (tmp_path / side).mkdir()
    for at, letter in enumerate(text):
        for kind, other in enumerate(["8", "z", "-"]):
            if not letter.isspace() and letter != other:
                (tmp_path / f"a/{at}-{kind}").write_text(text)
                (tmp_path / f"b/{at}-{kind}").write_text(text[:at] + other + text[at + 1 :])
    files = repdiff.json(tmp_path / "a", tmp_path / "b")["files"]
    assert len(files) > 30
    assert [file["name"] for file in files if file["verdict"] != "different"] == []


@pytest.mark.parametrize(
    "variant",
    [
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.strip(),
        "sep=,\n" + TABLE,
        "\ufeff" + TABLE,
        TABLE.encode("utf-16"),
        ("\ufeff" + TABLE).encode("utf-16-be"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", "\t").replace(".", ","),
        TABLE.replace(",", " , "),
        TABLE.replace("\n", ",\n"),
        ",,\n" + TABLE.replace("\n", "\n\n") + ",,\n,,\n",
        "".join(
            '"' + line.replace(",", '","').replace(".", ",") + '"\n' for line in TABLE.splitlines()
        ),
        "site,time,depth [m]\nnorth,0,1.5\nsouth,1,2.25\neast,2,3.125\n",
    ],
)
def test_a_table_as_people_save_it(verdict, variant):
    assert verdict(TABLE, variant) == verdict(variant, TABLE) == "identical"


def test_what_is_ambiguous_is_named(repdiff, saved, verdict):
    titled = "Depths, 2nd run\n\n" + TABLE
    assert verdict(titled, titled.replace("3.125", "3.1250000000001")) == "close"
    result = repdiff(*saved(TABLE, titled))
    assert result.returncode == 2
    assert "above its header" in result.stdout
    assert verdict(TABLE, titled, "--ignore-lines", "^Depths") == "identical"

    result = repdiff(*saved(*["x;y\n1,5;1\n1.234;2\n"] * 2))
    assert result.returncode == 2
    assert 'line 3: "1.234" is ambiguous' in result.stdout + result.stderr
    assert verdict("n\tx\n12,345\t1\n", "n\tx\n12,346\t1\n") == "different"
    assert verdict('n,x\n"12,345",0.5\n', "n,x\n12345,0.5\n") == "identical"
    assert verdict("x;y\n1.234,5;1\n", 'x,y\n"1,234.5",1\n') == "identical"


@pytest.mark.parametrize(
    ("clean", "variant"),
    [
        ("Title\na,b\n1,1.5\n2,2.5\n", "Title;\na;b\n1;1,5\n2;2,5\n"),
        ("a,b\ns,m\n1,1.5\n2,2.5\n", '"a";"b"\n"s";"m"\n1;1,5\n2;2,5\n'),
        ("a,b\n1,1.5\n2,2.5\nsum,of,4.5\n", "a;b\n1;1,5\n2;2,5\nsum;of;4,5\n"),
        ("a,b\n1,1.5\n2,2.5\n", "a,b\n1,1.5,\n2,2.5,\n"),
        ("a,b\n#N/A,1.5\n2.5,2.5\n", "a;b\n#N/A;1,5\n2,5;2,5\n"),
        ('a,b c\n1.5,x y\n2.5,"5"" z"\n', 'a;"b\nc"\r\n1,5;"x\n\ny"\r\n2,5;"5""\nz"\r\n'),
        ("a,b\n" + "1,2\n" * 600 + "1,2.5\n", "a;b\n" + "1;2\n" * 600 + "1;2,500\n"),
        ("a,b\n" + "1,2\n" * 600 + "1,2.5\n", "a|b\n" + "1|2\n" * 600 + "1|2,5\n"),
    ],
    ids=["title", "units", "footer", "delimiter", "N/A", "breaks", "late;", "late|"],
)
def test_no_line_shows_how_a_table_was_saved(verdict, clean, variant):
    assert verdict(clean, variant) == verdict(variant, clean) == "identical"


def test_rows_of_several_lines(repdiff, saved, listing):
    rows = "n,note,v\n" + '1,"a\nlong\nnote",2.5\n' * 40_000
    found = repdiff.variables(*saved(rows + "2,x,3.5\n", rows + "2,x,4.5\n"))
    assert list(found) == ["n", "note", "v"]
    assert (found["v"]["count"], found["v"]["location"]) == (40_001, "line 120002")
    assert listing('size,v\n5",1.5\n6",2.5\n')["v"]["count"] == 2


def test_a_doubtful_mark_excuses_nothing(verdict):
    assert verdict("a;b\n1;12.345\n", "a;b\n1;12.346\n") == "different"
    assert verdict("a;b\n1;12.345\n", "a,b\n1,12.345\n") == "identical"
    assert verdict("ids\tv\n1,10\t0.5\n", "ids\tv\n1,1\t0.5\n") == "different"


def test_units_move_with_their_columns(repdiff, saved, verdict):
    table = "t,x\ns,m\n1,2.5\n"
    assert verdict(table, "x,t\nm,s\n2.5,1\n") == "identical"
    found = repdiff.variables(*saved(table, "x,t\ns,m\n2.5,1\n"))
    assert found["t"]["reason"].startswith('units is "s" in A and "m" in B')


def test_units_above_an_empty_column_are_compared(verdict):
    table = "t,x,\ns,m,{}\nmean,max,\n1,2.5,\n"
    assert verdict(table.format("valid"), table.format("void")) == "different"
    assert verdict(table.format(""), table.format("").replace(",\n", "\n")) == "identical"


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_row_of_empty_cells_keeps_its_place(repdiff, saved, delimiter):
    def files(*orders):
        rows = {"h": "t,x\n", "1": "1,1.5\n", "2": "2,2.5\n", "3": "3,3.5\n", "-": ",\n"}
        return saved(*("".join(map(rows.get, order)).replace(",", delimiter) for order in orders))

    assert repdiff.json(*files("h1-23", "h1-23--"))["verdict"] == "identical"
    (file,) = repdiff.json(*files("h1-23", "h12-3"))["files"]
    assert file["verdict"] == "different"
    assert "line 3: A has a row of empty cells where B has a row of the table" in file["reason"]
    for pair in ("h1-23", "h123-"), ("h123", "h-12-3"):
        (file,) = repdiff.json(*files(*pair))["files"]
        assert file["verdict"] == "error"
        assert file["reason"].endswith(r"--ignore-lines '^\W*$'")
        assert repdiff(*files(*pair), "--ignore-lines", r"^\W*$").returncode == 0


@pytest.mark.parametrize("header", ["", "v\n"])
def test_a_blank_line_is_an_empty_cell_of_a_csv_with_one_column(repdiff, saved, header):
    def status(a, b, suffix="csv"):
        return repdiff(*saved(header + a, header + b, suffix=suffix)).returncode

    assert status("1.5\n\n2.5\n3.5\n", "1.5\n2.5\n\n3.5\n") == 1
    assert status("1.5\n\n2.5\n3.5\n", "1.5\n\n2.5\n3.5\n\n") == 0
    assert status("1.5\n\n2.5\n3.5\n", "1.5\n2.5\n\n3.5\n", "txt") == 0


def test_rows_of_empty_cells_that_fill_a_piece(repdiff, saved):
    rows, gap = "t,x\n" + "1,2\n" * 600, ",\n" * (1 << 19)
    assert repdiff(*saved(rows + gap, rows)).returncode == 0
    assert repdiff(*saved(rows + gap + "1,2\n", rows + "1,2\n")).returncode == 2


@pytest.mark.parametrize("row", ["1\t\t2\n", "a\t\tb\n", "a\t1\t\t2\n"])
def test_each_tab_of_a_tsv_file_ends_a_cell(repdiff, saved, row):
    moved = row.replace("\t\t", "\t").replace("\n", "\t\n")
    assert repdiff(*saved(row * 2, row + moved, suffix="tsv")).returncode == 1
    assert repdiff(*saved(row * 2, row + row.replace("\n", " \r\n"), suffix="tsv")).returncode == 0


def test_a_late_empty_cell_between_tabs_keeps_its_column(verdict):
    rows = "1\t2\t3\n" * 600
    assert verdict(rows + "4\t\t5\n", rows + "4\t5\t\n") == "different"
    assert verdict(rows, rows.replace("\t", "  ")) == "identical"


@pytest.mark.parametrize(
    ("spec", "changed", "expected"),
    [
        *[("", "1234.6", "different"), (".10g", "1234.6", "different")],
        *[(".10g", "1234.500001", "close"), (".10g", "1234.500003", "different")],
        *[(".1f", "1234.6", "close"), (".5g", "1234.6", "close")],
    ],
)
def test_zeros_that_were_left_out_count_as_printed(verdict, spec, changed, expected):
    rows = "".join(f"{n / 7:{spec}}\n" for n in range(1, 7))
    assert verdict(f"{rows}1234.5\n", f"{rows}{changed}\n") == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("0.25", "0.249999", "close"),
        ("0.25", "0.250002", "different"),
        ("0.0", "1e-7", "different"),
    ],
)
def test_zeros_that_were_left_out_count_towards_five_digits(verdict, a, b, expected):
    rows = "".join(f"{n / 7:g}\n" for n in range(1, 7))
    assert verdict(f"{rows}{a}\n", f"{rows}{b}\n") == expected


@pytest.mark.parametrize(("cell", "status"), [("*****", 1), ("failed", 1), ("NA", 0), ('""', 0)])
def test_what_matches_nan_in_an_array(repdiff, saved, tmp_path, cell, status):
    np.savez(archive := tmp_path / "v.npz", n=[1, 2, 3], v=[1.5, np.nan, 2.5])
    (text,) = saved(f"n,v\n1,1.5\n2,{cell}\n3,2.5\n")
    for pair in (text, archive), (archive, text):
        assert repdiff(*pair).returncode == status
        assert repdiff.variables(*pair)["v"]["failing"] == status


def test_units_in_one_file_are_named(repdiff, saved):
    files = saved(TABLE, TABLE.replace("site\n", "site\ns,m,-\n"))
    for pair in files, files[::-1]:
        result = repdiff(*pair)
        assert result.returncode == 2
        assert "may be units" in " ".join(result.stdout.split())
    assert repdiff(*files, "--ignore-lines", "^s,m").returncode == 0


@pytest.mark.parametrize(
    ("suffix", "a", "b", "status"),
    [
        ("json", '{"t": 273.15}', '{"t": 273.16}', 1),
        ("json", '{"t": 0.12345678901234}', '{ "t":0.12345678901235 }', 0),
        ("json", '{"python": "3.10"}', '{"python": "3.1"}', 1),
        ("json", '{"sep": "\\" "}', '{"sep": "\\""}', 1),
        ("nml", "dt = 1800.0, s='a", "dt=1.8d3, s='a", 0),
        ("nml", "dt = 1800.0", "dt = 1800.1", 1),
        ("yaml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n", 1),
        ("ini", "sep=,\nn=1\n", "sep=;\nn=1\n", 1),
        ("f90", "x = 0.1\n", "x = 0.1d0\n", 2),
        ("f90", "x = 0.1\n", "x = 0.1\n", 0),
    ],
)
def test_settings_are_not_rounded_prints(repdiff, saved, suffix, a, b, status):
    # A type that is meant for the arrays beside them changes nothing.
    for options in [], ["--dtype", "f32"]:
        assert repdiff(*saved(a, b, suffix=suffix), *options).returncode == status


def test_words_against_an_array(repdiff, saved, tmp_path):
    np.save(array := tmp_path / "v.npy", [1.5, 2.5])
    assert repdiff(*saved("# made by hand\nv\n---\n1.5\n2.5\n"), array).returncode == 0
    (text,) = saved("1.5\n2.5\nERROR: aborted\n")
    for pair in (text, array), (array, text):
        assert 'line 3 says "ERROR: aborted"' in repdiff.json(*pair)["files"][0]["reason"]
        assert repdiff(*pair, "--ignore-lines", "ERROR").returncode == 0


def test_values_pair_by_name_where_the_wording_changed(repdiff, saved):
    files = saved("loss 1.5\nlr 0.1\n", "loss: 1.5\nrate 0.1\n")
    found = repdiff.variables(*files, "--rename", "rate=lr")
    assert [(name, v["verdict"]) for name, v in found.items()] == [
        *[("words", "different"), ("loss", "identical"), ("lr", "identical")]
    ]


def test_slices_heed_the_last_place(repdiff, saved):
    a, b, c = saved("x\n1.2345\n2.3456\n", "x\n1.2346\n2.3458\n", "x\n1.2346\n2.3457\n")
    for other, failing in (b, [0, 1]), (c, [0, 0]):
        slices = repdiff.variables(a, other, "--by", "0")["x"]["slices"]
        assert [(s["differing"], s["failing"]) for s in slices] == [(1, n) for n in failing]


def test_ignore_lines(repdiff, saved, tmp_path):
    files = saved("x 1.5\ntook 12 s\n", "took 9 s\nx 1.5\n")
    policy = tmp_path / "policy.toml"
    assert repdiff(*files).returncode == 1
    options = ["--ignore-lines", r"^took \d+", "--ignore-lines", "never"]
    assert repdiff(*files, *options, "--write-policy", policy).returncode == 0
    assert repdiff(*files, "--policy", policy).returncode == 0
    for pattern, cause in [("(", "parenthesis"), ("", "needs a value"), (".", "no line")]:
        result = repdiff(*files, "--ignore-lines", pattern)
        assert result.returncode == 2
        assert cause in result.stdout + result.stderr


def test_binary_data_is_not_text(repdiff, saved, tmp_path):
    for a, b in [(b"1 2\n\0", b"1  2\n\0"), (np.float32([1.1] * 9).tobytes(), b"\xcd" * 36)]:
        assert "--dtype" in repdiff.json(*saved(a, b, suffix="dat"))["files"][0]["reason"]
    late = repdiff.json(*saved("x 1\n" * 9000, "x 1\n" * 9000 + "\0"))
    assert "binary data in line 9001" in late["files"][0]["reason"]
    spaced = [b"1 2 3 4 5 6\n", b"1\t2 3 4 5 6\n"]
    assert repdiff(*saved(*spaced, suffix="dat"), "--dtype", "u8").returncode == 1
    assert repdiff(*saved(*spaced, suffix="i32")).returncode == 1
    assert repdiff(*saved(*spaced, suffix="log"), "--dtype", "u8").returncode == 0
    assert repdiff(*saved(b"caf\xe9 costs 1.2345\n", b"caf\xe9 costs 1.2346\n")).returncode == 0


def test_text_stays_text_in_a_directory_of_arrays(repdiff, tmp_path):
    for side, count, empty in [("a", 1, ""), ("b", 2, "oops\n")]:
        (tmp_path / side).mkdir()
        np.ones(4).tofile(tmp_path / side / "state")
        (tmp_path / side / "stdout").write_text(f"{count} errors found.\n")
        (tmp_path / side / "README").write_text("Nothing to see.\n")
        (tmp_path / side / "stderr").write_text(empty)
    a, b = tmp_path / "a", tmp_path / "b"
    files = repdiff.json(a, b, "--dtype", "f64", "--exclude-files", "stderr")["files"]
    assert [file["verdict"] for file in files] == ["identical", "identical", "different"]
    assert repdiff.json(a, b, "--only-files", "stderr")["verdict"] == "different"


def test_large_files_on_any_number_of_threads(repdiff, saved):
    count = 140_000
    lines = [f"{'step' if i % 3 else 'save'} {i} value {i / 7:.12e}\r\n" for i in range(count)]
    changed = list(lines)
    changed[-4] = changed[-4].replace("e+04", "e+05")
    files = saved("".join(lines), "".join(changed))
    assert files[0].stat().st_size > 4 << 20
    report = repdiff.json(*files, "--threads", 1)
    assert report == repdiff.json(*files, "--threads", 3)
    variables = report["files"][0]["variables"]
    assert sum(v["count"] for v in variables) == 3 * count
    assert [v["location"] for v in variables if "location" in v] == [f"line {count - 3}"]


def test_no_line_is_lost_between_pieces(repdiff, tmp_path):
    piece = 1 << 19
    for side in "ab":
        (tmp_path / side).mkdir()
    for length in [*range(piece - 3, piece + 2), 2 * piece - 2, 2 * piece - 1]:
        for side, value in zip("ab", "12", strict=True):
            text = "w" * length + f"\r\nx {value}\r\n"
            (tmp_path / side / str(length)).write_bytes(text.encode())
    for file in repdiff.json(tmp_path / "a", tmp_path / "b")["files"]:
        assert file["reason"].startswith("x, line 2: 1 value differs")
        assert file["variables"][0]["count"] == 2


@pytest.mark.parametrize(
    ("cell", "count", "cause"),
    [("1,", 100_001, "more than 100,000 variables"), ("1 ", (1 << 23) + 1, "more than 16 MiB")],
)
def test_past_a_limit_only_equal_bytes_pass(repdiff, saved, cell, count, cause):
    line = cell * count
    assert repdiff(*saved(line, line)).returncode == 0
    report = repdiff.json(*saved(line, line + "\n"))
    assert report["verdict"] == "error"
    assert cause in report["files"][0]["reason"]


def test_the_example_of_a_log_beside_records(repdiff, root, tmp_path):
    subprocess.run([root / "examples/residues/run.sh"], cwd=tmp_path, check=True)
    report = repdiff.json("--dtype", "f64", "--ignore-lines", "elapsed", "down", "up", cwd=tmp_path)
    assert [(file["name"], file["verdict"]) for file in report["files"]] == [
        ("run.log", "close"),
        ("sums.dat", "close"),
    ]
    for file in report["files"]:
        worst = file["variables"][-1]["worst"]
        assert (worst["a"], worst["b"]) == (-1.724213441322336, -1.724213441293091)
