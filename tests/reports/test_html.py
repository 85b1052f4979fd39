"""The HTML report, in a browser."""

import json
import re
import shutil

import h5py
import numpy as np
import pytest
import report_runs as runs
from chromium import Chromium


class Page(Chromium):
    def each(self, selector, expression):
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.map((e) => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def click(self, selector, text=""):
        assert any(self.each(selector, f"e.textContent.includes('{text}') && !e.click()"))

    def column(self, title):
        return self.texts(f".row td:nth-child({self.texts('th').index(title) + 1})")

    def search(self, text):
        self.each("#search", "e.select()")
        self.call("Input.insertText", text=text)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    page = Page(program, tmp_path_factory.mktemp("profile"))
    yield page
    page.close()


@pytest.fixture
def page(browser):
    yield browser
    assert browser.problems() == []
    assert len(browser.seen("Network.requestWillBeSent")) == 1


def test_the_verdict_is_there_without_scripts(any_run):
    assert re.findall("<h1>(.*)</h1>", any_run.text("html")) == [any_run.json()["verdict"]]


def test_a_run_without_files_shows_its_reason(page, run_of):
    page.open(run_of(runs.empty).path("html"))
    assert page.texts(".reason")[0].startswith("nothing to compare")


def test_rows_start_with_the_worst_and_open_on_a_click(page, run_of):
    page.open(run_of(runs.mixed).path("html"))
    standings = list(dict.fromkeys(page.column("verdict")))
    assert standings == ["error", "different", "missing", "extra", "close", "identical"]
    page.click(".row:not([aria-expanded=true])")
    assert len(page.texts(".detail")) == len(page.texts(".row"))
    assert "judged by" in page.texts("th")
    assert "0 ULPs: 19" in page.texts(".detail svg title")
    page.click(".row")
    assert page.texts(".detail") == []


def test_a_long_table_is_paged_sorted_and_filtered(page, run_of):
    page.open(run_of(runs.crowded).path("html"))

    def numbers():
        return [int(name.strip("<").removesuffix(".f64")) for name in page.column("file")]

    assert numbers() == list(range(1199, 899, -3))
    page.click("th button", "file")
    assert numbers() == list(range(100))
    page.click("th button", "file")
    assert numbers() == list(range(1199, 1099, -1))
    page.click("#standings button", "400 close")
    page.click("th button", "max-ulp")
    page.click("#more")
    assert numbers() == list(range(1198, 0, -3))
    page.search("<11 9.F64")
    assert numbers() == [1189, 1159, 1129]
    assert page.texts("#shown") == ["Showing 3 of 3; the filter hides 1,197."]


def test_hostile_names_stay_text(page, run_of):
    page.open(run_of(runs.hostile).path("html"))
    page.click(".row:not([aria-expanded=true])")
    assert set(page.column("variable")) > set(runs.HOSTILE[:-1])
    assert any("</script><b>" in line for line in page.texts(".detail p"))
    assert (len(page.texts("script")), page.texts("img, a")) == (2, [])
    assert page.evaluate("window.hacked") is None


def test_the_map_shows_an_edge_and_a_mismatch(page, run_of):
    page.open(run_of(runs.mixed).path("html"))
    page.search("bug q")
    page.click(".row")

    def reds():
        pixels = "[...e.getContext('2d').getImageData(0, 0, 6, 4).data]"
        return page.each(".detail canvas", pixels)[0][::4]

    mismatch, equal, greatest = 0, 255, 36
    plain = [equal] * 5 + [greatest]
    assert reds() == [mismatch] + plain[1:] + plain * 3
    page.click("#flip")
    assert reds() == plain * 3 + [mismatch] + plain[1:]
    page.click("#gallery button", "close.h5: t")
    assert "close.h5" in page.texts(".row:focus")[0]


def test_a_curve_keeps_its_spike_and_stays_small(page, run_of):
    run = run_of(runs.growing)
    assert run.path("html").stat().st_size < 50_000
    page.open(run.path("html"))
    assert "axis 0 12320 to 12399: 5.00e-01" in page.texts(".detail circle title")
    assert len(page.texts(".onset")) == 1


def test_the_growth_is_drawn_over_the_band_of_a_calibrated_policy(page, repdiff, tmp_path):
    (tmp_path / "p.toml").write_text("""by = 0
        [[rule]]
        slices = [{ at = 0, atol = 1, norm-tol = 1e-3, members = [1e-5, 1e-4] },
                  { at = 1, atol = 1, norm-tol = 1e-2, members = [1e-4, 1e-3] },
                  { at = 2, atol = 9, tested = false, members = [0.1, 1] }]""")
    pair = runs.write_pair(tmp_path, {"x": ([1.0, 1.0, 1.0], [1.0001, 1.5, 2.0])})
    page.open(runs.compare(repdiff, tmp_path, *pair, "--policy=p.toml").path("html"))
    assert page.column("margin") == ["0.05x"]
    assert "first outside at axis 0 1" in "".join(page.texts(".detail p"))
    (band,) = page.each("polygon.band", "[...e.points].map((point) => point.y)")
    heights = page.each("svg:has(.band) circle", "e.cy.baseVal.value")
    assert band[0] < heights[0] < band[-1] and heights[1] < band[1]
    assert page.each("svg:has(.band) circle", "e.classList[0]") == ["dot", "alarm", "dot"]
    assert len(page.texts("rect.untested")) == 1


def test_the_table_fits_a_window_of_1300_pixels(page, repdiff, tmp_path):
    a = np.random.default_rng(0).normal(0, 1, (12, 10, 40, 100)).astype("f4")
    for side, values in {"a": a, "b": a * 1.001, "noise": a * (1 + 1e-6)}.items():
        (tmp_path / side / "atmosphere").mkdir(parents=True)
        with h5py.File(tmp_path / side / "atmosphere/history_2024-01-01_00.h5", "w") as file:
            file["diagnostics/surface_upward_heat_flux"] = values.astype(
                "f8" if side == "b" else "f4"
            )
    assert repdiff("calibrate", "a", "noise", "-o", "p.toml", cwd=tmp_path).returncode == 0
    repdiff("a", "b", "--policy", "p.toml", "--report", "r.html", cwd=tmp_path)
    window = {"width": 1300, "height": 400, "deviceScaleFactor": 1, "mobile": False}
    page.call("Emulation.setDeviceMetricsOverride", **window)
    page.open(tmp_path / "r.html")
    overflow = page.each(".scroller", "e.scrollWidth - e.clientWidth")
    page.call("Emulation.clearDeviceMetricsOverride")
    assert {"file", "margin", "judged by"} <= set(page.texts("th"))
    assert overflow == [0]


def test_the_layer_at_which_error_enters_is_charted_and_opened(page, repdiff, tmp_path):
    a = np.random.default_rng(0).uniform(1, 2, (8, 100)).astype("f4")
    b = np.nextafter(a, np.float32(3))
    b[5:] += np.random.default_rng(1).normal(0, 0.01, b[5:].shape)
    for name, layers in {"a": a, "b": b}.items():
        np.savez(tmp_path / name, **dict(zip("hgfedcba", layers, strict=True)))
    repdiff("a.npz", "b.npz", "--report", "r.html", cwd=tmp_path)
    page.open(tmp_path / "r.html")
    assert page.column("variable") == list("hgfedcba")
    assert page.texts(".row[aria-expanded=true] .name") == ["c"]
    assert "error enters" in page.texts("#layers")[0]
