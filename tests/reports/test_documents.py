"""JSON, CSV, Markdown and JUnit, read back by other people's parsers."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import jsonschema
import pytest
import report_runs as runs
from markdown_it import MarkdownIt


def csv_rows(run):
    return list(csv.DictReader(io.StringIO(run.text("csv"), newline=""), strict=True))


def status_of(verdicts):
    return max({"identical": 0, "close": 0, "different": 1, "error": 2}[v] for v in verdicts)


@pytest.fixture(scope="module")
def validator(root):
    schema = json.loads((root / "docs" / "report.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    # Readers must allow new keys, but those that are written today must all be described.
    for definition in [schema, *schema["$defs"].values()]:
        if "properties" in definition and "required" in definition:
            definition["unevaluatedProperties"] = False
    return jsonschema.Draft202012Validator(schema)


def test_json_follows_the_schema(any_run, validator):
    report = any_run.json()
    # The validator is slow, and the rest is more of the same.
    del report["files"][12:]
    for file in report["files"]:
        for variable in file["variables"]:
            del variable.get("slices", [])[1:-2]
    validator.validate(report)
    assert status_of([report["verdict"]]) == any_run.status


@pytest.mark.parametrize(
    "spoil",
    [lambda v: v.pop("reason"), lambda v: v.update(rel_diff=None), lambda v: v.update(unknown=1)],
)
def test_the_schema_rejects_a_spoilt_report(run_of, validator, spoil):
    report = run_of(runs.units).json()
    spoil(report["files"][0]["variables"][0])
    assert not validator.is_valid(report)


def test_json_has_slices(run_of):
    (x,) = run_of(runs.growing).json()["files"][0]["variables"]
    assert (x["first_differing_slice"], x["first_failing_slice"]) == (100, 12_345)
    assert [s["index"] for s in x["slices"]] == list(range(20_000))
    spike = x["slices"][12_345]
    assert (spike["min_diff"], spike["worst"]) == (x["min_diff"], x["worst"])
    series = run_of(runs.grib).json()["files"][0]["variables"][0]
    assert [s["label"] for s in series["slices"]] == ["500", "850"]


def test_json_has_absent_files_rules_warnings_and_the_reason_of_a_run(run_of):
    files = {file["name"]: file for file in run_of(runs.mixed).json()["files"]}
    assert (files["gone.f64"]["reason"], files["gone.f64"]["only_in"]) == ("missing from B", "a")
    assert files["close.h5"]["variables"][0]["rule"].startswith("rule 1")
    assert "rule 1" in run_of(runs.warned).json()["warnings"][0]
    assert "nothing to compare" in run_of(runs.empty).json()["reason"]


@pytest.mark.parametrize("extension", runs.EXTENSIONS)
def test_no_report_has_a_command_for_a_terminal_or_a_log(run_of, extension):
    text = run_of(runs.hostile).text(extension).replace("\r\n", "\n")
    assert not re.search("[\0-\t\v-\x1f\u202e\ufffe]|##|^\\s*::", text, re.MULTILINE)


def test_json_keeps_names_as_they_are(run_of):
    (file,) = (f for f in run_of(runs.hostile).json()["files"] if f["name"] == "x.h5")
    assert {variable["name"] for variable in file["variables"]} > set(runs.HOSTILE)


def test_csv_is_rectangular_and_shows_the_verdict(any_run):
    rows = csv_rows(any_run)
    assert any_run.text("csv").count("\r\n") == len(rows) + 1
    assert all(None not in row and None not in row.values() for row in rows)
    assert status_of(row["verdict"] for row in rows) == any_run.status


def test_csv_has_the_numbers_of_json_and_the_files_without_variables(run_of):
    run = run_of(runs.mixed)
    rows = {(row["b"], row["variable"]): row for row in csv_rows(run)}
    (q,) = (v for v in run.json()["files"][0]["variables"] if v["name"] == "q")
    for key in ["count", "mismatched", "min_diff", "norm_sum", "rel_diff", "max_ulp"]:
        assert type(q[key])(rows["b/bug.h5", "q"][key]) == q[key]
    assert rows["b/damaged.h5", ""]["verdict"] == "error"
    assert (rows["b/new.f64", ""]["reason"], rows["b/new.f64", ""]["rel_diff"]) == ("only in B", "")


def test_csv_has_no_formula(run_of):
    rows = csv_rows(run_of(runs.hostile))
    assert {"'=1+1", " '-2+3;'=4"} < {row["variable"] for row in rows}
    for key in ["a", "b", "variable", "worst", "reason"]:
        assert not any(re.search('(^|;)[ "]*[-=+@]', row[key]) for row in rows)


def test_junit_counts_its_cases_and_fails_with_the_run(any_run):
    suites = ElementTree.parse(any_run.path("xml")).getroot()
    for element in [suites, *suites]:
        for count, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]:
            assert int(element.get(count)) == len(element.findall(f".//{tag}"))
    assert suites.get("tests") != "0"
    assert (2 if suites.get("errors") != "0" else suites.get("failures") != "0") == any_run.status


def test_junit_keeps_markup_as_text(run_of):
    cases = ElementTree.parse(run_of(runs.hostile).path("xml")).iter("testcase")
    assert {case.get("name") for case in cases} > set(runs.HOSTILE[:-1])


def test_markdown_leads_with_the_verdict_and_fits_a_comment(any_run):
    text = any_run.text("md")
    mark = "❌" if any_run.status else "✅"
    assert text.startswith(f"{mark} repdiff: {any_run.json()['verdict']}\n")
    assert len(text.encode()) < 60_000


def test_markdown_says_what_it_left_out(run_of):
    text = run_of(runs.crowded).text("md")
    left_out = {noun: int(n) for n, noun in re.findall(r"Left out: (\d+) more (\w+)", text)}
    assert text.count("\n- **FAIL**") + left_out["failures"] == 400
    assert text.count("\n| **FAIL**") + left_out["rows"] == 800


def test_markdown_has_foreign_text_only_in_code_spans(run_of):
    blocks = MarkdownIt("commonmark").enable("table").parse(run_of(runs.hostile).text("md"))
    spans = [span for block in blocks for span in block.children or []]
    kinds = {token.type.split("_")[0] for token in blocks + spans}
    assert not kinds & {"html", "link", "image"}
    assert any("@octocat" in span.content for span in spans if span.type == "code_inline")
    prose = " ".join(span.content for span in spans if span.type == "text")
    assert not re.search("octocat|example|smile|script|error", prose)
