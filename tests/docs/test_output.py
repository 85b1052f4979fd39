"""The output that the docs show is what the program prints."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", re.MULTILINE)
PAGES = [
    page for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")] if "\n$ " in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_output_in_the_docs_is_real(repdiff, tmp_path, page):
    folder = ROOT
    for command, output in COMMAND.findall(page.read_text()):
        words = shlex.split(command.replace("./dev run", "repdiff"))
        if words[0].startswith("examples/"):
            folder = tmp_path / Path(words[0]).parent
            folder.mkdir(parents=True)
            script = [ROOT / words[0], *words[1:]]
            environment = os.environ | {"REPDIFF": repdiff.path}
            printed = subprocess.check_output(script, cwd=folder, env=environment, text=True)
            assert printed == output or not output, command
        else:
            assert words[0] == "repdiff"
            result = repdiff(*words[1:], cwd=folder, env=os.environ | {"COLUMNS": "100"})
            assert result.stdout + result.stderr == output, command
