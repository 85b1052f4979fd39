"""examples/layers, run as docs/layers.md says."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest


@pytest.mark.skipif("avx2" not in Path("/proc/cpuinfo").read_text(), reason="it needs AVX2")
def test_the_gradients_drift_apart_towards_the_first_layer(repdiff, root, tmp_path):
    page = (root / "docs/layers.md").read_text()
    section = page.split("\n## When error only accumulates\n")[1].split("\n## ")[0]
    script, command = map(
        shlex.split, re.findall(r"^    ((?:examples|repdiff).*)", section, re.MULTILINE)
    )
    environment = os.environ | {"PYTHON": sys.executable}
    subprocess.run(root / script[0], cwd=tmp_path, env=environment, check=True)

    a, b = (np.load(tmp_path / name) for name in command[-2:])
    layers = repdiff.json(*command[1:], cwd=tmp_path)["files"][0]["variables"]
    assert [layer["name"] for layer in layers] == [f"layer{i}" for i in range(24, 0, -1)]
    for layer in layers:
        x, y = a[layer["name"]].astype("f8"), b[layer["name"]].astype("f8")
        assert layer["rel_diff"] == pytest.approx(
            np.linalg.norm(x - y) / np.linalg.norm(x + y), 1e-9, 0
        )
    assert layers[-1]["rel_diff"] > 2 * layers[0]["rel_diff"]
    assert (layers[0]["verdict"], layers[-1]["verdict"]) == ("close", "different")
    table = repdiff(*command[1:], cwd=tmp_path).stdout
    assert "first beyond tolerance: layer" in table and "enters" not in table
