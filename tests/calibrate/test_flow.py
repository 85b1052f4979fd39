"""A quick version of bench/calibration.py, on the real model in examples/flow."""

import os
import shutil
import subprocess

import eccodes
import numpy as np
import pytest


@pytest.fixture(scope="module")
def study(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "bench")
        import calibration

        yield calibration


@pytest.fixture(scope="module")
def flow(study, tmp_path_factory):
    compiler = shutil.which("c++")
    if not compiler:
        pytest.skip("there is no c++ to build the model with")
    reference = study.Build(compiler, f"-O2 {study.NO_FMA}")
    return study.Flow(tmp_path_factory.mktemp("flow"), "float", reference, [".nc", ".grib"])


@pytest.mark.parametrize("suffix", [".nc", ".grib"])
def test_another_build_passes_and_bugs_do_not(repdiff, study, flow, suffix):
    def run(flags="", bug="", **options):
        build = study.Build(flow.reference.compiler, flags or flow.reference.flags, bug)
        return flow.run(build, outputs=10, **options).with_suffix(suffix)

    members = [run(seed=seed) for seed in range(1, 41)]
    good = [run("-O3 -ffast-math"), *members[20:]]
    bad = [run(bug="drag dropped in one cell"), run(bug="halo off by one"), run(forcing=1e-3)]
    gate = study.Repdiff(repdiff.path)
    assert gate.verdicts(run(), good[:1]) == [False]
    assert gate.passes(run(), members[:20], good + bad) == [True] * 21 + [False] * 3


def test_the_peer_reads_grib_as_eccodes_does(study, flow):
    with flow.run(outputs=10).with_suffix(".grib").open("rb") as file:
        while message := eccodes.codes_grib_new_from_file(file):
            _, step, values = study.probtest_rule.unpacked(eccodes.codes_get_message(message))
            assert step == eccodes.codes_get(message, "forecastTime")
            assert np.array_equal(values, eccodes.codes_get_values(message))
            eccodes.codes_release(message)


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no c++ to build the model with")
@pytest.mark.skipif("REPDIFF_SANITIZED" in os.environ, reason="once is enough for a script")
def test_the_example_passes_new_flags_and_catches_a_viscosity(repdiff, root, tmp_path):
    command = ["env", f"REPDIFF={repdiff.path}", root / "examples/flow/gate.sh", tmp_path / "gate"]
    lines = subprocess.check_output(command, text=True).splitlines()
    verdicts = [line.split(":")[0] for line in lines if "rule: flow.toml" in line]
    assert verdicts == ["close", "different"]
