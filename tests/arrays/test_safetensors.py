"""Safetensors files, their 8-bit floats, and sharded checkpoints."""

import json
import os
import subprocess

import numpy as np
import pytest
from array_files import (
    FLOAT8,
    TENSOR_TYPES,
    bf16_values,
    cut_short,
    expected_stats,
    flipped,
    float8_values,
    refusal,
    safetensors_bytes,
    stats,
    verdicts,
    verdicts_of_copies,
    write_safetensors,
)

INDEX = "model.safetensors.index.json"
LAYERS = {f"layer{i}.weight": np.linspace(i, 20, 12, dtype="f4").reshape(3, 4) for i in range(12)}


def test_every_type_has_its_values(repdiff, tmp_path):
    values = np.random.default_rng(1).uniform(0, 100, (3, 5))
    arrays = {
        kind: (values - 50 * (kind[0] in "FI")).astype(code) for kind, code in TENSOR_TYPES.items()
    }
    arrays |= {"scalar": np.array(2.5), "empty": np.zeros((0, 3), "f4")}
    arrays["C64"] += 1j * values[::-1]
    bits = np.arange(0x3F00, 0x3F0F, dtype="<u2")
    path = write_safetensors(tmp_path / "t", arrays | {"BF16": ("BF16", [15], bits.tobytes())})
    assert stats(repdiff, path) == expected_stats(arrays | {"BF16": bf16_values(bits)})


@pytest.mark.parametrize("name", FLOAT8)
def test_every_8_bit_float_has_its_value(repdiff, tmp_path, name):
    tensor = ("F8_" + name[2:].upper(), [256], bytes(range(256)))
    a = write_safetensors(tmp_path / "a.safetensors", {"w": tensor})
    b = write_safetensors(tmp_path / "b.safetensors", {"w": float8_values(name)})
    (tmp_path / "raw").write_bytes(tensor[2])
    for arguments in ([a], ["--dtype", name, tmp_path / "raw"]):
        w = repdiff.variables(*arguments, b)["w"]
        assert (w["dtype"], w["verdict"], w["differing"]) == (name, "close", 0)
        assert w["compared"] == 256 - len(FLOAT8[name][3])


@pytest.mark.parametrize("name", FLOAT8)
def test_ulps_are_those_of_the_8_bit_type(repdiff, tmp_path, name):
    table = float8_values(name)
    ladder = np.unique(table[np.isfinite(table)])
    random = np.random.default_rng(2)
    bits = random.choice(np.flatnonzero(np.isfinite(table)), (2, 3000)).astype("u1")
    bits[0].tofile(tmp_path / f"a.{name}")
    bits[1].tofile(tmp_path / f"b.{name}")
    # Nearer to that value than to its neighbours.
    for wide in ("f4", "f8"):
        nudged = table[bits[1]] * random.uniform(0.98, 1.02, 3000)
        nudged.astype(wide).tofile(tmp_path / f"b.f{8 * int(wide[1])}")
    apart = abs(np.diff(np.searchsorted(ladder, table[bits]), axis=0)[0])
    histogram = np.bincount([int(steps).bit_length() for steps in apart]).tolist()
    for target in repdiff("--simd", "list").stdout.split():
        for other in (name, "f32", "f64"):
            files = tmp_path / f"a.{name}", tmp_path / f"b.{other}"
            data = repdiff.variables("--simd", target, *files)["data"]
            assert (data["max_ulp"], data["ulp_histogram"]) == (apart.max(), histogram)


@pytest.mark.parametrize("name", FLOAT8)
def test_all_beyond_the_greatest_8_bit_float_is_one_step_from_it(repdiff, tmp_path, name):
    table = np.nan_to_num(float8_values(name), posinf=0)
    (tmp_path / f"a.{name}").write_bytes(bytes([table.argmax()] * 2))
    np.array([table.max() * 1.9, 3.3e38], "f4").tofile(tmp_path / "b.f32")
    for target in repdiff("--simd", "list").stdout.split():
        data = repdiff.variables("--simd", target, tmp_path / f"a.{name}", tmp_path / "b.f32")[
            "data"
        ]
        assert data["ulp_histogram"] == [0, 2]


def test_8_bit_floats_must_be_equal_unless_a_limit_is_given(repdiff, tmp_path):
    a, b = tmp_path / "a.f8e4m3", tmp_path / "b.f8e4m3"
    a.write_bytes(b"\x7e" * 9999 + b"\x01")
    b.write_bytes(b"\x7e" * 9999 + b"\x02")
    assert "8-bit floats must be equal" in repdiff("-q", a, b).stderr
    assert repdiff("--ulps", 1, a, b).returncode == 0


def test_packed_types_must_be_equal_in_bytes_type_and_shape(repdiff, tmp_path):
    tensor = ("F6_E2M3", [2, 2], b"abc")
    changed = {
        "same": tensor,
        "bytes": ("F6_E2M3", [2, 2], b"abd"),
        "type": ("F6_E3M2", [2, 2], b"abc"),
        "shape": ("F6_E2M3", [4], b"abc"),
    }
    a = write_safetensors(tmp_path / "a", dict.fromkeys(changed, tensor))
    b = write_safetensors(tmp_path / "b", changed)
    assert verdicts(repdiff, "--atol", 9, a, b) == dict.fromkeys(changed, "different") | {
        "same": "identical"
    }


def test_metadata_gets_a_note_and_layers_come_in_natural_order(repdiff, tmp_path):
    a = write_safetensors(tmp_path / "a", dict(sorted(LAYERS.items())), {"format": "pt"})
    b = write_safetensors(tmp_path / "b", LAYERS, {"format": "np"})
    (file,) = repdiff.json(a, b)["files"]
    assert file["verdict"] == "identical"
    assert file["notes"] == ['@format is "pt" in A and "np" in B']
    assert [variable["name"] for variable in file["variables"]] == list(LAYERS)


def entry(start, end, shape=None, dtype="U8"):
    return {"dtype": dtype, "shape": shape or [end - start], "data_offsets": [start, end]}


@pytest.mark.parametrize(
    "header, cause",
    [
        ({"a": entry(0, 3), "b": entry(4, 8)}, "no tensor holds the 1 byte before b"),
        ({"a": entry(0, 5), "b": entry(4, 8)}, "b overlaps"),
        ({"a": entry(0, 7)}, "1 byte after its last tensor"),
        ({"a": entry(0, 9)}, "truncated"),
        ({"a": entry(0, 8, [3], "F32")}, "does not fit 3 values of F32"),
        ({"a": entry(0, 8, [15], "F4")}, "does not fit"),
        ({"a": entry(0, 8, [2**32, 2**32])}, "more than 2^60"),
        ({"a": entry(0, 8, [-8])}, '"-8" is not a count'),
        ({"a": entry(0, 8, dtype="Q4")}, "the type Q4 is not known"),
        ({"a": {"dtype": "U8"}}, '"data_offsets" is missing'),
        ({"a": entry(0, 8, [1], "C64"), "a.r": entry(8, 8)}, "two arrays named a.r"),
        ('{"a": %s, "a": %s}' % ((json.dumps(entry(0, 8)),) * 2), '"a" stands twice'),  # noqa: UP031
        (json.dumps({"a": entry(0, 8)}) + "x", "not valid JSON"),
        ('{"a": ' + "[" * 9999, "nested more than 64 deep"),
    ],
)
def test_a_wrong_header_is_an_error_even_on_both_sides(repdiff, tmp_path, header, cause):
    path = tmp_path / "a.safetensors"
    path.write_bytes(safetensors_bytes(header, bytes(8)))
    assert cause in refusal(repdiff, path, path)


def test_a_file_cut_anywhere_is_an_error(repdiff, tmp_path):
    content = write_safetensors(tmp_path / "t", {"w": np.arange(4.0)}).read_bytes()
    found = verdicts_of_copies(repdiff, tmp_path, content, cut_short(content), ".safetensors")
    assert found == ["error"] * len(content)


def test_no_changed_byte_goes_unseen(repdiff, tmp_path):
    content = write_safetensors(tmp_path / "t", {"w": np.arange(4.0)}).read_bytes()
    found = verdicts_of_copies(
        repdiff, tmp_path, content, flipped(content), ".safetensors", "--exact"
    )
    assert set(found) == {"different", "error"}


def checkpoint(folder, tensors, shards):
    """Its index, or without shards its one file."""
    folder.mkdir()
    (folder / "config.json").write_text("{}")
    if shards == 0:
        return write_safetensors(folder / "model.safetensors", tensors, {"format": "pt"})
    places = {
        name: f"model-{i % shards + 1}-of-{shards}.safetensors" for i, name in enumerate(tensors)
    }
    for shard in set(places.values()):
        held = {name: tensor for name, tensor in tensors.items() if places[name] == shard}
        write_safetensors(folder / shard, held, {"format": "pt"})
    (folder / INDEX).write_text(json.dumps({"metadata": {"total_size": 0}, "weight_map": places}))
    return folder / INDEX


@pytest.mark.parametrize("shards", [(2, 3), (3, 0), (0, 2), (2, 2)])
def test_tensors_pair_by_name_however_they_are_sharded(repdiff, tmp_path, shards):
    a = checkpoint(tmp_path / "a", LAYERS, shards[0])
    b = checkpoint(tmp_path / "b", LAYERS | {"layer10.weight": LAYERS["layer9.weight"]}, shards[1])
    (by_name,) = repdiff.json(a, b)["files"]
    found = {variable["name"]: variable["verdict"] for variable in by_name["variables"]}
    assert found == dict.fromkeys(LAYERS, "identical") | {"layer10.weight": "different"}
    assert by_name["notes"] == []

    config, model = repdiff.json(a.parent, b.parent, "--report", tmp_path / "r.html")["files"]
    assert (config["verdict"], model["a"], model["b"]) == ("identical", str(a), str(b))
    assert model["variables"] == by_name["variables"]
    assert repdiff.json(a.parent, b.parent, "--only-files", "*.safetensors")["files"] == [model]


@pytest.mark.parametrize(
    ("extra", "status"),
    [
        ({"metadata": {"total_size": 8, "total_parameters": 2}}, 0),
        ({"metadata": {"torch_version": "2.1"}}, 0),
        ({"metadata": {"step": 2000}}, 1),
        ({"metadata": {"quantization": {"bits": [4]}}}, 1),
        ({"step": 2000}, 1),
    ],
)
def test_the_index_is_compared_too(repdiff, tmp_path, extra, status):
    a, b = (checkpoint(tmp_path / side, LAYERS, 2) for side in "ab")
    b.write_text(json.dumps(json.loads(b.read_text()) | extra))
    assert repdiff(a, b).returncode == status


def test_shards_are_compared_as_files_where_the_index_has_no_partner(repdiff, tmp_path):
    checkpoint(tmp_path / "a", LAYERS, 2)
    checkpoint(tmp_path / "b", LAYERS | {"layer1.weight": LAYERS["layer2.weight"]}, 2).unlink()
    run = repdiff("--allow-missing", "--allow-extra", tmp_path / "a", tmp_path / "b")
    assert run.returncode == 1
    assert "layer1.weight" in run.stdout


def test_a_file_that_the_index_does_not_name_is_still_compared(repdiff, tmp_path):
    for side, layer in zip("ab", LAYERS.values(), strict=False):
        checkpoint(tmp_path / side, LAYERS, 2)
        write_safetensors(tmp_path / side / "model.safetensors", {"w": layer})
    found = [file["verdict"] for file in repdiff.json(tmp_path / "a", tmp_path / "b")["files"]]
    assert found == ["identical", "different", "identical"]


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"layer0.weight": None}, "it holds layer0.weight, but the index does not say so"),
        ({"layer0.weight": "model-2-of-2.safetensors"}, "it holds layer0.weight, but"),
        ({"other": "model-1-of-2.safetensors"}, "it lacks other"),
        ({"other": "gone.safetensors"}, "shard gone.safetensors: cannot open"),
        ({"other": "config.json"}, "shard config.json: it is not a safetensors file"),
        ({"other": "../a/model-1-of-2.safetensors"}, "lies outside its folder"),
        ({"other": "/model.safetensors"}, "lies outside its folder"),
    ],
)
def test_index_and_shards_must_agree(repdiff, tmp_path, change, cause):
    index = checkpoint(tmp_path / "a", LAYERS, 2)
    places = json.loads(index.read_text())["weight_map"] | change
    index.write_text(json.dumps({"weight_map": {k: v for k, v in places.items() if v}}))
    assert cause in refusal(repdiff, index, index)
    assert cause in refusal(repdiff, index.parent, index.parent)


def test_shards_are_found_beside_a_link_to_the_index(repdiff, tmp_path):
    index = checkpoint(tmp_path / "a", LAYERS, 2)
    (tmp_path / "blobs").mkdir()
    for number, path in enumerate(list(index.parent.iterdir())):
        path.symlink_to(path.rename(tmp_path / "blobs" / str(number)))
    assert stats(repdiff, index) == expected_stats(LAYERS)


def test_a_shard_that_is_written_to_meanwhile_is_an_error(repdiff, tmp_path):
    index = checkpoint(tmp_path / "a", LAYERS, 2)
    whole = checkpoint(tmp_path / "b", LAYERS, 0).read_bytes()
    os.mkfifo(tmp_path / "pipe")
    command = [repdiff.path, "-q", "--threads", "1", index, tmp_path / "pipe"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        # On one thread, B is opened only after A and its shards.
        with open(tmp_path / "pipe", "wb") as pipe:
            os.utime(index.with_name("model-2-of-2.safetensors"), (0, 0))
            pipe.write(whole)
        assert "model-2-of-2.safetensors: the file was written to" in run.stderr.read()
    assert run.returncode == 2


def test_an_index_and_its_shards_may_be_compressed(repdiff, tmp_path):
    a, b, c = (checkpoint(tmp_path / str(n), LAYERS, n).parent for n in (3, 2, 0))
    subprocess.run(["gzip", "-r", a], check=True)
    assert repdiff(a, b, c).returncode == 0


def test_a_rule_matches_the_path_of_a_shard(repdiff, tmp_path):
    a = checkpoint(tmp_path / "a", LAYERS, 2)
    b = checkpoint(tmp_path / "b", LAYERS | {"layer1.weight": LAYERS["layer2.weight"]}, 2)
    policy = tmp_path / "p.toml"
    policy.write_text('atol = 1e9\n[[rule]]\nfiles = "*.safetensors"\nexact = true\n')
    assert repdiff(a, b, "--policy", policy).returncode == 1
