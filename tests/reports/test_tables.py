"""The table and the rows for directories, policies and slices."""

import os
import re

import report_runs as runs


def shown(repdiff, run, *options):
    result = repdiff(*run.arguments, *options, cwd=run.folder, env=os.environ | {"COLUMNS": "100"})
    return result.stdout.splitlines()


def test_directories_lead_with_errors_then_differences_then_absent_files(repdiff, run_of):
    lines = shown(repdiff, run_of(runs.mixed))
    assert [line for line in lines if line.startswith(("ERROR", "FAIL"))][:5] == [
        "ERROR damaged.h5",
        "FAIL  bug.h5: huge",
        "FAIL  run.log",
        "FAIL  1 file missing from B (--allow-missing tolerates that)",
        "FAIL  1 file only in B (--allow-extra tolerates that)",
    ]
    assert lines[-1] == (
        "error: 7 files (1 unreadable, 2 different, 1 missing, 1 extra, 1 close, 1 identical), "
        "7 variables; rule: policy.toml, else auto"
    )
    assert any(re.fullmatch(r"ok +close.h5: t .* rule 1 \(line 2\)", line) for line in lines)


def test_many_files_take_a_few_dozen_lines(repdiff, run_of):
    lines = shown(repdiff, run_of(runs.crowded))
    assert len(lines) < 60
    assert max(map(len, lines[:-1])) <= 100
    assert any(line.startswith("FAIL  397 more files failed") for line in lines)
    assert "<1198.f64" in next(line for line in lines if line.startswith("ok"))


def test_verbose_has_a_section_for_every_file(repdiff, run_of):
    run = run_of(runs.mixed)
    paths = [line[3:] for line in shown(repdiff, run, "-v") if line.startswith("B  ")]
    assert paths == [file["b"] for file in run.json()["files"]] + ["b"]


def test_a_warning_comes_just_before_the_verdict(run_of):
    *_, warning, _, verdict = run_of(runs.warned).text("txt").splitlines()
    assert warning.startswith("warning: ")
    assert verdict.startswith("close: ")


def test_an_empty_run_ends_with_its_reason(run_of):
    assert run_of(runs.empty).text("txt").splitlines()[-1].startswith("error: nothing to compare")


def test_slices_are_binned_without_losing_a_spike(repdiff, run_of):
    lines = shown(repdiff, run_of(runs.growing))
    assert len(lines) < 40
    assert "      by axis 0: first differs at 100, first fails at 12345" in lines
    (spike,) = (line for line in lines if line.lstrip().startswith("11669 to 13335"))
    assert "5.00e-01" in spike
    assert spike.endswith("█" * 30)


def test_rows_name_each_file_and_its_standing(repdiff, run_of):
    lines = shown(repdiff, run_of(runs.mixed), "--format", "rows")
    assert [line for line in lines if "-diff: " not in line] == [
        "bug.h5: different",
        "close.h5: close",
        "damaged.h5: error",
        "gone.f64: missing",
        "new.f64: extra",
        "run.log: different",
        "same.f64: identical",
    ]


def test_rows_do_not_show_a_failure_as_zeros(repdiff, run_of):
    assert (
        shown(repdiff, run_of(runs.units), "--format", "rows")[0] == "min-diff: t ->    different"
    )


def test_the_quiet_reason_names_the_worst_file_and_counts_the_rest(repdiff, run_of):
    run = run_of(runs.mixed)
    reason = repdiff(*run.arguments, "-q", cwd=run.folder).stderr
    assert re.fullmatch(r"repdiff: b/damaged.h5.*; 4 more files did not pass\n", reason)
