"""`repdiff calibrate --run` makes its own trusted runs."""

import os
import re
import shutil
import signal
import subprocess
import tarfile
import time
from pathlib import Path

import pytest

MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm_rsh_agent": "false",
}
MODEL = "./model {}/x.f64"
IF_PERTURBED = '[ -z "$REPDIFF_ROUNDING" ] ||'


@pytest.fixture(autouse=True)
def scratch(compiled, tmp_path, monkeypatch):
    """Works beside the model and its reference, ref/x.f64. Returns TMPDIR, which must end empty."""
    monkeypatch.chdir(tmp_path)
    Path("model").symlink_to(compiled("model.c", "-DRATE=0.1"))
    Path("ref").mkdir()
    subprocess.run(["./model", "ref/x.f64"], check=True)
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert list(folder.glob("**/repdiff-*")) == []


@pytest.fixture
def calibrate(repdiff):
    def run(command, *options, reference="ref", **environment):
        words = ["calibrate", reference, "--run", command, "-o", "p.toml", *options]
        return repdiff(*words, env=os.environ | environment, input="not for the command\n")

    return run


def assert_calibrated(result):
    assert result.returncode == 0, result.stderr
    assert Path("p.toml").exists()


def assert_refused(result, *phrases):
    assert result.returncode == 2
    assert [phrase for phrase in phrases if phrase not in result.stderr] == [], result.stderr
    assert not Path("p.toml").exists()


def lines_of(name):
    return Path(name).read_text().splitlines() if Path(name).exists() else []


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_policy_passes_another_build_and_fails_a_bug(repdiff, calibrate, compiled):
    result = calibrate(MODEL)
    assert_calibrated(result)
    progress = re.findall(r"run (\d) of 6 \((\w+)\) took [\d.]+ s", result.stderr)
    assert progress == [("1", "plain"), *[(number, "perturbed") for number in "23456"]]
    Path("new").mkdir()
    for flags, status in [(["-DRATE=0.1", "-mfpmath=387"], 0), (["-DRATE=0.1000000001"], 1)]:
        subprocess.run([compiled("model.c", *flags), "new/x.f64"], check=True)
        assert Path("new/x.f64").read_bytes() != Path("ref/x.f64").read_bytes()
        assert repdiff("--policy", "p.toml", "ref", "new").returncode == status


def test_each_run_has_an_empty_folder_and_no_input(calibrate, scratch):
    awkward = scratch / "it's $here"
    awkward.mkdir()
    command = f'[ -z "$(ls -A {{}})$(cat)" ] && echo {{}} >>folders && echo noise && {MODEL}'
    result = calibrate(command, "--runs", 11, "-q", TMPDIR=str(awkward))
    assert_calibrated(result)
    assert "noise" not in result.stdout + result.stderr
    assert "took" not in result.stderr
    folders = set(lines_of("folders"))
    assert len(folders) == 11
    assert len({len(folder) for folder in folders}) == 1
    assert all(folder.startswith(str(awkward)) for folder in folders)


def test_jobs_run_at_the_same_time(calibrate):
    meet = "{ echo >>started; until [ $(wc -l <started) -ge 3 ]; do sleep 0.01; done; }"
    assert_calibrated(calibrate(f"{IF_PERTURBED} {meet}; {MODEL}", "--jobs", 3))


@pytest.mark.parametrize("command", [f"{MODEL}; echo >{{}}/a.log", "./model {}/other.f64"])
def test_a_file_is_paired_with_its_namesake_or_the_only_file(calibrate, command):
    assert_calibrated(calibrate(command, reference="ref/x.f64"))


def test_an_archive_is_paired_with_the_folder(calibrate):
    with tarfile.open("ref.tar", "w") as archive:
        archive.add("ref")
    assert_calibrated(calibrate(MODEL, reference="ref.tar"))


def test_another_preloaded_library_stays(calibrate):
    command = f'echo "$LD_PRELOAD" >>preloaded; {MODEL}'
    options = {"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert_calibrated(calibrate(command, **options))
    plain, *others = lines_of("preloaded")
    assert plain == "libm.so.6"
    assert all(re.fullmatch(r"libm\.so\.6:/.*rounding.*", line) for line in others)


@pytest.mark.parametrize("host", ["localhost", "elsewhere"])
def test_mpi_ranks_are_perturbed(calibrate, host):
    if not shutil.which("ompi_info"):
        pytest.skip("Open MPI is not installed")
    # Stands in for ssh, which passes on no environment, but stays on this machine.
    agent = Path("agent").resolve()
    agent.write_text('#!/bin/sh\nshift\nexec env -i PATH="$PATH" HOME="$HOME" sh -c "$*"\n')
    agent.chmod(0o755)
    environment = MPI | {
        "OMPI_MCA_plm_rsh_agent": str(agent),
        "OMPI_MCA_if_base_do_not_resolve": "1",
    }
    rank = "sh -c './model $0/$OMPI_COMM_WORLD_RANK.f64' {}"
    shutil.copy("ref/x.f64", "ref/0.f64")
    shutil.move("ref/x.f64", "ref/1.f64")
    command = f"mpiexec --host {host}:2 -n 2 --bind-to none -x HOME {rank}"
    assert_calibrated(calibrate(command, "--runs", 3, **environment))
    assert all(f"{rank}.f64" in Path("p.toml").read_text() for rank in "01")


def test_a_reference_of_another_program_is_refused(calibrate, compiled):
    subprocess.run([compiled("model.c", "-DRATE=0.1000001"), "ref/x.f64"], check=True)
    done = calibrate(MODEL)
    assert done.returncode == 2 and "the plain run does not match the reference" in done.stderr


def test_a_plain_run_with_other_files_is_refused_before_the_rest(calibrate):
    done = calibrate(f"{MODEL}; echo 1 >{{}}/extra.txt")
    assert done.returncode == 2 and "the plain run does not match the reference" in done.stderr
    assert "run 2" not in done.stderr


def test_runs_that_do_not_differ_are_refused(calibrate):
    done = calibrate(f"{MODEL}; cp ref/x.f64 {{}}")
    assert done.returncode == 2 and "no run differs" in done.stderr


@pytest.mark.parametrize(("strays", "status"), [("*2", 0), ("*[2-5]", 2)])
def test_runs_that_take_other_steps_are_not_learnt_from(calibrate, strays, status):
    done = calibrate(f"{MODEL}; case {{}} in {strays}) truncate -s 504 {{}}/x.f64; esac")
    assert done.returncode == status and "other steps" in done.stderr
    assert Path("p.toml").exists() == (status == 0)


def test_a_static_program_is_refused(calibrate, compiled):
    static = compiled("model.c", "-DRATE=0.1", "-static")
    assert_refused(calibrate(f"{static} {{}}/x.f64"), "could not perturb", "statically")


def test_a_cleared_environment_is_refused(calibrate):
    assert_refused(calibrate(f"env -i {MODEL}"), "could not perturb", "LD_PRELOAD")


@pytest.mark.parametrize(
    ("command", "phrases"),
    [
        ("./model out.f64", ["needs {}", "as in --run"]),
        ("true {}", ["the plain run wrote nothing"]),
        ("touch {}/a {}/b", ["wrote a", "but no x.f64"]),
        ("seq 5000; exit 3 # {}", ["| 5000\n", "the plain run ended with status 3"]),
        (f"{MODEL}; {IF_PERTURBED} kill -KILL $$", ["perturbed run 2 was killed", "nothing"]),
    ],
)
def test_a_command_that_fails_is_explained(calibrate, command, phrases):
    result = calibrate(command, reference="ref/x.f64")
    assert_refused(result, *phrases)
    assert len(result.stderr.splitlines()) < 15


def test_mistakes_cost_no_run(repdiff, calibrate):
    command = f"touch ran; {MODEL}"
    assert_refused(calibrate(command, reference="absent"), "absent")
    assert_refused(calibrate(command, "--runs", 1), "--runs needs a number from 2")
    assert_refused(repdiff("calibrate", "ref", "ref", "--jobs", 2, "-o", "p.toml"), "need --run")
    Path("p.toml").touch()
    assert "will not write over" in calibrate(command).stderr
    assert not Path("ran").exists()


def test_a_failure_stops_the_other_runs(calibrate):
    sleep = "{ sleep 100 & echo $! >pid; wait; }"
    fail = "{ until [ -s pid ]; do sleep 0.01; done; exit 1; }"
    command = f"{MODEL}; {IF_PERTURBED} if mkdir first; then {sleep}; else {fail}; fi"
    assert_refused(calibrate(command, "--jobs", 2), "ended with status 1")
    assert not is_running(*lines_of("pid"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_runs_and_removes_them(repdiff, scratch, number):
    command = f"{MODEL}; {IF_PERTURBED} {{ sleep 100 & echo $! >>pids; wait; }}"
    words = [repdiff.path, "calibrate", "ref", "--run", command, "--jobs", "2", "-o", "p.toml"]
    with subprocess.Popen(words, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as job:
        while len(lines_of("pids")) < 2:
            assert job.poll() is None
            time.sleep(0.01)
        written = list(scratch.glob("repdiff-*/*/x.f64"))
        job.send_signal(number)
    assert (job.returncode, len(written)) == (-number, 3)
    assert not any(map(is_running, lines_of("pids")))
