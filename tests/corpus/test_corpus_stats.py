"""`repdiff stats` against the numbers that ecCodes, netCDF4-python and h5py give."""

import json

from corpus_files import EXPECTED, FOLDER, for_each, name_of


def numbers(variable):
    return [variable[key] for key in ("count", "valid", "min", "max", "norm")]


@for_each([FOLDER / name for name in EXPECTED if not name.startswith("arrays/")])
def test_stats_are_right_to_the_bit(repdiff, path):
    expected = EXPECTED[name_of(path)]
    run = repdiff("stats", "--format", "json", path)
    if expected.get("must_refuse"):
        assert run.returncode == 2
        return
    assert run.returncode in ((0, 2) if expected["may_refuse"] else (0,)), run.stderr

    wanted = expected["variables"]
    listed = json.loads(run.stdout)["variables"] if run.stdout else []
    in_order = isinstance(wanted, list)
    found = {i if in_order else v["name"]: numbers(v) for i, v in enumerate(listed) if "norm" in v}
    if in_order:
        wanted = dict(enumerate(wanted))
        assert found.keys() <= wanted.keys()
    if run.returncode == 2:
        wanted = {key: wanted[key] for key in wanted.keys() & found.keys()}
    assert {key: found.get(key) for key in wanted} == wanted
