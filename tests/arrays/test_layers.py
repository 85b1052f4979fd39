"""Layers are listed as they were computed, and the report names the one at which error enters."""

import json

import jsonschema
import numpy as np
import pytest
from array_files import write_safetensors

# Neither the alphabet's order nor that of the numbers.
NAMES = [f"h.{i}.{part}" for i in range(6) for part in ("norm", "mlp", "act")]
CULPRIT = "h.3.mlp"


def activations(seed=0, bug=0.0, noise=1e-7, culprit=CULPRIT):
    """Each layer adds noise to what it is given, and one adds an error."""
    weights, random = np.random.default_rng(0), np.random.default_rng(seed)
    x, layers = weights.standard_normal((8, 32)), {}
    for name in NAMES:
        x = x @ np.linalg.qr(weights.standard_normal((32, 32)))[0]
        error = (seed > 0) * noise + (name == culprit) * bug
        x = x + error * random.standard_normal(x.shape)
        layers[name] = x.astype("f4")
    return layers


def as_npz(path, layers):
    np.savez(path.with_suffix(".npz"), **layers)
    return path.with_suffix(".npz")


def as_safetensors(path, layers, order=None):
    tensors = dict(sorted(layers.items()))
    return write_safetensors(path.with_suffix(".safetensors"), tensors, order and {"order": order})


def as_directory(path, layers):
    path.mkdir()
    for name, values in layers.items():
        np.save(path / f"{name}.npy", values)
    return path


@pytest.fixture
def pair(tmp_path):
    def write(save=as_npz, b=None, **options):
        b = b or activations(1, 1e-3)
        return save(tmp_path / "a", activations(), **options), save(tmp_path / "b", b, **options)

    return write


@pytest.fixture
def order(tmp_path):
    (tmp_path / "order.txt").write_text("\n".join(NAMES))
    return "--order", tmp_path / "order.txt"


def names_and_entry(repdiff, *arguments):
    (file,) = repdiff.json(*arguments)["files"]
    return [variable["name"] for variable in file["variables"]], file.get("enters")


def test_an_npz_is_in_its_stored_order(repdiff, pair, root):
    files = pair()
    assert names_and_entry(repdiff, *files) == (NAMES, CULPRIT)
    schema = json.loads((root / "docs/report.schema.json").read_text())
    jsonschema.validate(repdiff.json(*files), schema)


@pytest.mark.parametrize("stated", [json.dumps(NAMES), ", ".join(NAMES), "\n".join(NAMES)])
def test_safetensors_may_state_an_order(repdiff, pair, stated):
    assert names_and_entry(repdiff, *pair(as_safetensors, order=stated)) == (NAMES, CULPRIT)


def test_one_side_is_enough_to_state_it(repdiff, tmp_path):
    plain = as_safetensors(tmp_path / "plain", activations())
    ordered = as_safetensors(tmp_path / "ordered", activations(), json.dumps(NAMES))
    for files in (plain, ordered), (ordered, plain):
        assert names_and_entry(repdiff, *files) == (NAMES, None)
        assert repdiff("--exact", *files).returncode == 0


def test_an_order_that_names_no_tensor_must_match(repdiff, tmp_path):
    files = [as_safetensors(tmp_path / order, activations(), order) for order in "CF"]
    assert repdiff.variables(*files)["@order"]["verdict"] == "different"


def test_without_an_order_nothing_is_first(repdiff, pair):
    files = pair(as_safetensors)
    assert names_and_entry(repdiff, *files) == (sorted(NAMES), None)
    assert "first" not in repdiff(*files).stdout + repdiff("-q", *files).stderr


@pytest.mark.parametrize("spelling", ["{}\n", "\ufeff{}\r\n", " {}\t\n\n"])
def test_an_order_file_as_editors_save_it(repdiff, pair, tmp_path, spelling):
    text = spelling.format(NAMES[0]) + "".join(
        spelling.strip("\ufeff").format(n) for n in NAMES[1:]
    )
    (tmp_path / "order.txt").write_bytes(text.encode())
    found = names_and_entry(repdiff, "--order", tmp_path / "order.txt", *pair(as_safetensors))
    assert found == (NAMES, CULPRIT)


def test_variables_that_it_does_not_list_are_still_compared(repdiff, pair, tmp_path):
    (tmp_path / "order.txt").write_text("h.0.norm\nh.0.mlp\nelsewhere\n")
    arguments = "--order", tmp_path / "order.txt", *pair(as_safetensors)
    names, entry = names_and_entry(repdiff, *arguments)
    assert (names[:2], sorted(names), entry) == (NAMES[:2], sorted(NAMES), None)
    assert repdiff(*arguments).returncode == 1


@pytest.mark.parametrize(
    ("text", "cause"), [(b"\n", "it has none"), ("h.0".encode("utf-16"), "UTF-8"), (None, "open")]
)
def test_an_unusable_order_file_is_named(repdiff, pair, tmp_path, text, cause):
    if text:
        (tmp_path / "order.txt").write_bytes(text)
    done = repdiff("--order", tmp_path / "order.txt", *pair())
    assert done.returncode == 2 and "order.txt" in done.stderr and cause in done.stderr


def test_an_order_of_other_names_earns_a_warning(repdiff, pair, tmp_path):
    (tmp_path / "order.txt").write_text("conv1\n")
    assert "names none of" in repdiff("--order", tmp_path / "order.txt", *pair()).stdout


def test_a_directory_of_layers_follows_the_order_file(repdiff, pair, order):
    arguments = *order, *pair(as_directory)
    report = repdiff.json(*arguments)
    assert [file["name"] for file in report["files"]] == [f"{name}.npy" for name in NAMES]
    assert report["enters"] == CULPRIT
    assert f"error enters at {CULPRIT}" in repdiff(*arguments).stdout


def test_every_report_for_people_leads_with_it(repdiff, pair):
    files = pair()
    for form in "table", "markdown", "html":
        assert f"error enters at {CULPRIT}: rel-diff" in repdiff(*files, "--format", form).stdout
    assert repdiff("-q", *files).stderr.startswith(f"repdiff: error enters at {CULPRIT}")


def test_later_layers_fold_into_a_line(repdiff, pair):
    files = pair()
    table = repdiff(*files).stdout
    rows = [line.split()[1] for line in table.splitlines() if " f32 " in line]
    assert rows == NAMES[4:11] and "7 later layers: 7 failing" in table and " scale " in table
    bars, mark = table.splitlines()[4:6]
    assert bars.index("█") == mark.index("^") == len("rel-diff by layer  ") + 10
    assert repdiff("-v", *files).stdout.count(" f32 ") == len(NAMES)


def test_a_second_fault_is_not_folded_away(repdiff, pair):
    b = activations(1, 1e-3)
    b["h.5.mlp"] = -b["h.5.mlp"]
    files = pair(b=b)
    assert names_and_entry(repdiff, *files)[1] == CULPRIT
    assert "FAIL  h.5.mlp\n" in repdiff(*files).stdout


@pytest.mark.parametrize("fault", [lambda x: x * np.nan, lambda x: x[:4]], ids=["nan", "shape"])
def test_a_nan_or_another_shape_is_an_entry(repdiff, pair, fault):
    b = activations(1)
    b[CULPRIT] = fault(b[CULPRIT])
    assert names_and_entry(repdiff, *pair(b=b))[1] == CULPRIT


def test_error_that_only_piles_up_enters_nowhere(repdiff, pair):
    files = pair(b=activations(1))
    assert names_and_entry(repdiff, *files)[1] is None
    table = repdiff("--norm-tol", "1.5e-7", *files).stdout
    assert "first beyond tolerance: h." in table and "enters" not in table


def test_a_trusted_run_tells_a_noisy_layer_from_a_wrong_one(repdiff, pair, tmp_path):
    def run(seed, bug):
        """With a first layer that is noisy in all runs, as a cast to a 16-bit type is."""
        layers = activations(seed, bug)
        noise = activations(seed, 1e-4, 0, NAMES[1])
        return {name: layers[name] + noise[name] - base for name, base in activations().items()}

    files = pair(b=run(1, 2e-3))
    trusted = as_npz(tmp_path / "trusted", run(2, 0))
    assert names_and_entry(repdiff, *files)[1] == NAMES[1]
    assert names_and_entry(repdiff, "--noise", trusted, *files)[1] == CULPRIT


def test_only_takes_dotted_children(repdiff, pair):
    files = pair()
    assert names_and_entry(repdiff, "--only", "h.3", *files) == (NAMES[9:12], CULPRIT)
    assert names_and_entry(repdiff, "--only", "h.4", *files) == (NAMES[12:15], None)
    assert names_and_entry(repdiff, "--exclude", "h.3", *files)[0] == NAMES
