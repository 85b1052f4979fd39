"""Runs the commands of docs/ci.md in the repository that it describes."""

import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
import yaml


@pytest.fixture
def block(root):
    page = (root / "docs/ci.md").read_text()
    return lambda title: re.search(rf"## {title}\n.*?```\w+\n(.*?)```", page, re.DOTALL)[1]


class Project:
    def __init__(self, folder, root, program):
        self.folder, self.samples = folder / "project", root / "testdata"
        self.write("../bin/repdiff", f'#!/bin/sh\nexec "{program}" "$@"\n')
        self.write(
            "extern/repdiff/dev", '#!/bin/sh\n[ "$1" = run ] && shift && exec repdiff "$@"\n'
        )
        self.write("tolerances.toml", 'version = 1\n[[rule]]\nvariables = "t"\natol = 1e-3\n')
        self.write(".gitignore", "out\n")
        shutil.copytree(root / "examples/ci", self.folder / "extern/repdiff/examples/ci")
        (self.folder / "reference").mkdir()
        shutil.copy(self.samples / "old.nc", self.folder / "reference/state.nc")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | {
            "PATH": f"{folder / 'bin'}:{os.environ['PATH']}",
            "TMPDIR": str(folder),
            "LC_ALL": "C",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_SYSTEM": os.devnull,
            "GITHUB_STEP_SUMMARY": str(self.folder / "job-summary"),
        }
        self.check("git init -q && git config user.name test && git config user.email test@invalid")

    def write(self, name, text):
        path = (self.folder / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def read(self, name):
        return (self.folder / name).read_text()

    def model_writes(self, sample):
        self.write(
            "run-model", f'#!/bin/sh\nmkdir "$1" && cp "{self.samples / sample}" "$1/state.nc"'
        )

    def run(self, script):
        options = {"cwd": self.folder, "env": self.environment, "timeout": 120}
        return subprocess.run(["bash", "-ec", script], capture_output=True, text=True, **options)

    def check(self, script):
        result = self.run(script)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def commit(self, subject):
        self.check(f"git add -A && git commit -q --allow-empty -m '{subject}'")


@pytest.fixture
def project(tmp_path, root, repdiff):
    return Project(tmp_path, root, repdiff.path)


OUTCOMES = [("new.nc", 0, "close"), ("bug.nc", 1, "different")]


@pytest.mark.parametrize(("sample", "status", "verdict"), OUTCOMES)
def test_github_actions(block, project, sample, status, verdict):
    project.model_writes(sample)
    steps = yaml.safe_load(block("GitHub Actions"))["jobs"]["compare"]["steps"]
    job = 0
    for step in steps:
        if "run" in step and (not job or step.get("if") == "always()"):
            job = max(job, project.run(step["run"]).returncode)
    assert job == status
    assert verdict in project.read("job-summary").lower()
    assert "<html" in project.read(steps[-1]["with"]["path"])


def run_action(root, project, inputs):
    """The action's last step, with the program under test where the wheel's would be."""
    step = yaml.safe_load((root / "action.yml").read_text())["runs"]["steps"][-1]
    project.write("../repdiff/bin/repdiff", '#!/bin/sh\nexec repdiff "$@"\n')
    project.environment["RUNNER_TEMP"] = str(project.folder.parent)
    for name, expression in step["env"].items():
        project.environment[name] = inputs.get(re.search(r"inputs\.(\w+)", expression)[1], "")
    return project.run(step["run"]).returncode


@pytest.mark.parametrize(("sample", "status", "verdict"), OUTCOMES)
def test_the_action(root, block, project, sample, status, verdict):
    project.model_writes(sample)
    project.check("./run-model out")
    [step] = yaml.safe_load(block("The action"))
    assert run_action(root, project, step["with"]) == status
    assert verdict in project.read("job-summary").lower()
    assert "<html" in project.read("report.html")


def test_the_actions_inputs_stay_text(root, project):
    inputs = {"a": "reference", "b": "-$(touch x) *"}
    shutil.copytree(project.folder / "reference", project.folder / inputs["b"])
    assert run_action(root, project, inputs) == 0
    assert run_action(root, project, inputs | {"options": "--help"}) == 2
    assert not (project.folder / "x").exists()


@pytest.mark.parametrize(("sample", "status", "verdict"), OUTCOMES)
def test_gitlab_ci(block, project, sample, status, verdict):
    project.model_writes(sample)
    job = yaml.safe_load(block("GitLab CI"))["compare"]
    result = project.run("\n".join(job["script"]))
    assert result.returncode == status
    assert f"\n{verdict}: " in result.stdout
    junit = ElementTree.fromstring(project.read(job["artifacts"]["reports"]["junit"]))
    assert junit.findall(".//testcase")
    assert len(junit.findall(".//failure")) == status
    assert "<html" in project.read(job["artifacts"]["paths"][0])


def test_the_cmake_lines_are_those_of_the_tested_example(block, root):
    example = (root / "examples/ci/CMakeLists.txt").read_text()
    assert set(block("CTest").splitlines()) <= set(example.splitlines())


def test_git_diff_goes_on_after_every_kind_of_change(block, project):
    for name in ["-a b.nc", "damaged.nc", "deleted.nc"]:
        shutil.copy(project.samples / "old.nc", project.folder / name)
    project.commit("Start")
    shutil.copy(project.samples / "bug.nc", project.folder / "-a b.nc")
    shutil.copy(project.samples / "new.nc", project.folder / "reference/state.nc")
    shutil.copy(project.samples / "new.h5", project.folder / "added.h5")
    project.check("echo text > damaged.nc && rm deleted.nc && git add -N added.h5")
    output = project.check(block("git diff"))
    parts = dict(re.findall(r"^repdiff (.*)\n((?:(?!repdiff ).*\n)*)", output, re.MULTILINE))
    assert "FAIL  q" in parts["-a b.nc"]
    assert "NetCDF" in parts["damaged.nc"]
    assert (parts["added.h5"], parts["deleted.nc"]) == ("added\n", "deleted\n")
    assert "\nclose: " in parts["reference/state.nc"]


@pytest.mark.parametrize("broken", ["make.sh", "absent"], ids=["damaged output", "failed run"])
def test_git_bisect_skips_what_it_cannot_compare(block, project, broken):
    history = ["old.nc", "new.nc", broken, broken, broken, "new.nc", "bug.nc", "bug.nc"]
    for number, sample in enumerate(history):
        project.model_writes(sample)
        project.commit(f"Change {number}")
    project.check("git tag v1.0 HEAD~7")
    culprit = project.check("git rev-parse HEAD~1").strip()
    output = project.check(block("git bisect").replace("git bisect reset", "git bisect log"))
    assert re.search(rf"{culprit} is the first '?bad'? commit", output)
    assert "git bisect skip" in output
